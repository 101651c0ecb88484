// Reading and writing objects, arrays and static fields. What is read stays cached until the program runs or
// is changed. Reading is one round trip at a time unless objects_prefetch has asked for many objects
// together.
//
// A value that cannot be read has tag 0, and reading through such a value or through null gives another.
#pragma once

#include "debugger/target/types.h"

typedef LIST(Value) ValueList;

typedef struct FieldValue {
  Field *field;
  Value value;
} FieldValue;

typedef LIST(FieldValue) FieldValues;

// Caches the class and fields of each object, the text of each string that is not huge, and the length of
// each array.
void objects_prefetch(Target *target, const Value *values, size_t count);

// The run-time class; NULL for primitives, null and collected objects.
Type *object_type(Target *target, Value object);
// All instance fields, those of superclasses first.
FieldValues object_fields(Target *target, Value object);
// The instance field of that name, looking from the run-time class upwards.
Value object_get(Target *target, Value object, const char *name);
// Follows names separated by dots.
Value object_get_path(Target *target, Value object, const char *path);
// The text of a string, or NULL.
const char *object_text(Target *target, Value string);
// Whether it is a string so long that only the part which is needed should be read, with string_append_start.
bool string_is_huge(Target *target, Value string);
// Appends up to `limit` characters of a huge string, a StringBuilder or a StringBuffer. Returns how many it
// has.
size_t string_append_start(Target *target, Value string, size_t limit, Buffer *out);
// The type that a java.lang.Class stands for, or NULL.
Type *object_reflected_type(Target *target, Value class_object);
Value type_class_object(Type *type);

// For a static field `object` is ignored.
Value field_read(Field *field, Value object);
bool field_write(Field *field, Value object, Value value);
// Reads the same fields of many objects without asking for their classes, which must have those fields.
// Returns a row of `field_count` values for each object.
Value *objects_read_rows(Target *target, const Value *objects, size_t count, Field *const *fields,
                         size_t field_count);

// Returns 0 for what is no array.
uint32_t array_length(Target *target, Value array);
// Returns fewer elements than asked for if the array ends first.
ValueList array_read(Target *target, Value array, size_t first, size_t count);
bool array_write(Target *target, Value array, uint32_t first, const Value *values, size_t count);
// The array is pinned until the program is resumed.
bool array_create(Type *array_type, uint32_t length, Value *array);

// Gives the VM a string that the debugger made, pinned like a new array. Leaves other values alone.
bool value_materialize(Target *target, Value *value);
// Up to `limit` live instances of exactly that class, or all for 0.
bool type_instances(Type *type, uint32_t limit, ValueList *instances);
// Returns a count for each type, or NULL.
uint64_t *types_count_instances(Target *target, Type *const *types, size_t count);
