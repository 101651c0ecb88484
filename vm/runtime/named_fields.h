// The fields of the library's classes by name, for those that classes/known.h does not list. Each use
// remembers its field, so only the first pays for the search.
#pragma once

#include "vm/runtime/access.h"

static inline uint32_t named_offset(const Field **cache, const Object *object, const char *name) {
  const Field *field = load_acquire(cache);
  if (UNLIKELY(!field || !class_is_subtype(object_class(object), field->holder)))
    store_release(cache, field = known_field(object_class(object), name));
  return field->offset;
}

// Leaves, for instances of boot classes. They evaluate `object` twice.
#define OFFSET_IN(object, name)                 \
  ({                                            \
    static const Field *named_field_;           \
    named_offset(&named_field_, object, #name); \
  })
#define GET_REF(object, name) field_ref(object, OFFSET_IN(object, name))
#define GET_INT(object, name) field_int(object, OFFSET_IN(object, name))
#define SET_REF(object, name, value) field_set_ref(object, OFFSET_IN(object, name), value)
#define SET_INT(object, name, value) field_set_int(object, OFFSET_IN(object, name), value)
#define SET_BOOLEAN(object, name, value) field_set_byte(object, OFFSET_IN(object, name), value)
