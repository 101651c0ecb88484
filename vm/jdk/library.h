// Reaching the class library's classes and fields by name, for those that classes/known.h does not load at
// start-up. Each use remembers its answer, so only the first pays for the search.
#pragma once

#include "vm/classes/loader.h"
#include "vm/runtime/access.h"
#include "vm/runtime/thread.h"

static inline Class *library_class(Thread *t, Class **cache, const char *name) {
  Class *cls = load_acquire(cache);
  if (LIKELY(cls)) return cls;
  cls = class_load_boot(t, name);
  if (cls && class_is_initialized(cls)) store_release(cache, cls);
  return cls;
}

// The initialised boot class of this name, or NULL with an exception pending.
#define BOOT_CLASS(t, name)               \
  ({                                      \
    static Class *boot_class_;            \
    library_class(t, &boot_class_, name); \
  })

static inline uint32_t library_offset(const Field **cache, const Object *object, const char *name) {
  const Field *field = load_acquire(cache);
  if (UNLIKELY(!field || !class_is_subtype(object_class(object), field->holder)))
    store_release(cache, field = known_field(object_class(object), name));
  return field->offset;
}

// Leaves, for instances of boot classes. They evaluate `object` twice.
#define OFFSET_IN(object, name)                   \
  ({                                              \
    static const Field *named_field_;             \
    library_offset(&named_field_, object, #name); \
  })
#define GET_REF(object, name) field_ref(object, OFFSET_IN(object, name))
#define GET_INT(object, name) field_int(object, OFFSET_IN(object, name))
#define SET_REF(object, name, value) field_set_ref(object, OFFSET_IN(object, name), value)
#define SET_INT(object, name, value) field_set_int(object, OFFSET_IN(object, name), value)
#define SET_BOOLEAN(object, name, value) field_set_byte(object, OFFSET_IN(object, name), value)

// Evaluates `value`, which may safepoint or throw, and then stores it in the handle's object. Yields whether
// it went well, so that a series is joined by &&.
#define PUT_REF(t, handle, name, value)                  \
  ({                                                     \
    Object *put_ = (value);                              \
    if (!(t)->exception) SET_REF(*(handle), name, put_); \
    !(t)->exception;                                     \
  })

// The same for an element of an array.
#define PUT_ELEMENT(t, handle, index, value)                        \
  ({                                                                \
    Object *element_ = (value);                                     \
    if (!(t)->exception) array_set_ref(*(handle), index, element_); \
    !(t)->exception;                                                \
  })

// These pass on a failure: each returns NULL for a NULL class.
static inline Object *library_mirror(const Class *cls) { return cls ? class_mirror(cls) : NULL; }
// An instance whose constructor has not run. Unlike most handles, the result is NULL on failure.
Handle library_new(Thread *t, Class *cls);
Handle library_new_array(Thread *t, Class *component, size_t length);

// The interned string, or null for a NULL symbol.
Object *library_string(Thread *t, const Symbol *symbol);
// An array of the objects in the thread's handles from `first` to the newest.
Object *library_array_of_handles(Thread *t, Class *component, Handle first);

static inline bool is_boot_class(const Class *cls, const Symbol *name) {
  return cls->name == name && cls->loader == boot_loader;
}
// Leaf. Whether the class is, or extends, the boot class of this name, which need not be loaded.
bool extends_boot_class(const Class *cls, const Symbol *name);
