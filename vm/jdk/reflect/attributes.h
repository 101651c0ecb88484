// The class-file attributes that reflection hands to the library, which the VM keeps unparsed. The parser has
// checked their lengths and the tags of the constants that they name, except where a reader says otherwise.
#pragma once

#include "vm/classes/pool.h"

// Array classes and primitive types have none.
static inline Attribute class_attribute(const Class *cls, const char *name) {
  return cls->attributes.data ? attribute_find(cls->pool, cls->attributes, name) : (Attribute){0};
}

// Both take an attributes table, and return null if it lacks the attribute. The first returns its contents as
// a byte[], the second the Signature as a String.
Object *attribute_bytes(Thread *t, const ConstantPool *pool, Attribute table, const char *name);
Object *attribute_signature(Thread *t, const ConstantPool *pool, Attribute table);

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

// Throws IllegalArgumentException unless the pool has such an entry.
bool constant_is_tagged(Thread *t, const ConstantPool *pool, int32_t index, uint8_t tag);
// Stores the two strings of a NameAndType entry in an array, from `position` on.
bool constant_put_name_and_type(Thread *t, const ConstantPool *pool, uint32_t index, Handle array,
                                size_t position);
