// java.lang.String, and the boxes of primitive values.
#pragma once

#include "common/text.h"
#include "vm/runtime/access.h"

// Text is either kind of UTF-8, and must not lie in the Java heap.
Object *string_new(Thread *t, const char *text);
Object *string_from_utf8(Thread *t, const char *text, size_t length);
Object *string_from_utf16(Thread *t, const uint16_t *units, size_t count);

// Leaf. Returns the one string with these contents, which may be this one.
Object *string_intern(Object *string);
Object *string_intern_symbol(Thread *t, const Symbol *symbol);

// Leaves.
static inline bool string_is_latin1(const Object *string) {
  return field_byte(string, OFFSET(String, coder)) == 0;
}
static inline Object *string_value(const Object *string) { return field_ref(string, OFFSET(String, value)); }
static inline int32_t string_length(const Object *string) {
  return array_length(string_value(string)) >> !string_is_latin1(string);
}
static inline bool strings_equal(const Object *a, const Object *b) {
  const Object *a_value = string_value(a), *b_value = string_value(b);
  return string_is_latin1(a) == string_is_latin1(b) && array_length(a_value) == array_length(b_value) &&
         memcmp(array_data(a_value), array_data(b_value), array_length(a_value)) == 0;
}
void string_get_utf16(const Object *string, size_t start, size_t count, uint16_t *units);
void string_append(Buffer *out, const Object *string, Utf8Kind kind);
// Modified UTF-8, for the caller to free.
char *string_to_utf8(const Object *string);
const Symbol *string_to_symbol(const Object *string);

// Integer, Long and so on, initialised.
Class *box_class(Thread *t, BasicType type);
// A new Integer, Long and so on; not one of the library's cached boxes.
Object *box_new(Thread *t, BasicType type, Value value);
// Leaf. Returns TYPE_REF, and leaves `value` alone, for null or anything but a box.
BasicType box_read(const Object *box, Value *value);
