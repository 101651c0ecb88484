// Reaching the class library's classes by name, for those that classes/known.h does not load at
// start-up. Each use remembers its answer, so only the first pays for the search.
#pragma once

#include "vm/classes/loader.h"
#include "vm/runtime/named_fields.h"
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
