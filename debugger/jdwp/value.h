// Java values as the debugger holds them, and their form on the wire.
#pragma once

#include "debugger/jdwp/link.h"

typedef struct Value {
  uint8_t tag; // A JdwpTag, or 0 for a value that could not be read.
  union {
    int64_t integer; // Booleans and characters too.
    double real;     // Floats too, exactly.
    uint64_t object; // 0 for null.
  };
  // The contents of a string that the debugger made and the VM has not seen, whose `object` is 0.
  const char *text;
} Value;

static inline Value value_integer(JdwpTag tag, int64_t integer) {
  return (Value){.tag = tag, .integer = integer};
}
static inline Value value_real(JdwpTag tag, double real) { return (Value){.tag = tag, .real = real}; }
static inline Value value_boolean(bool truth) { return value_integer(JDWP_TAG_BOOLEAN, truth); }
static inline Value value_object(uint64_t object) {
  return (Value){.tag = JDWP_TAG_OBJECT, .object = object};
}
static inline Value value_text(const char *text) { return (Value){.tag = JDWP_TAG_STRING, .text = text}; }

static inline bool value_is_reference(Value value) { return jdwp_tag_is_reference(value.tag); }
static inline bool value_is_null(Value value) {
  return value_is_reference(value) && !value.object && !value.text;
}
// Whether it refers to an object in the VM.
static inline bool value_is_object(Value value) { return value_is_reference(value) && value.object; }
static inline bool value_is_string(Value value) {
  return value.tag == JDWP_TAG_STRING && !value_is_null(value);
}
static inline bool tag_is_real(uint8_t tag) { return tag == JDWP_TAG_FLOAT || tag == JDWP_TAG_DOUBLE; }

// Makes a primitive from its bits, dropping those that do not fit.
Value value_from_bits(uint8_t tag, uint64_t bits);
// A primitive's bits as the VM stores them, or an object's identifier.
uint64_t value_bits(Value value);

Value reply_value(Reply *reply);
Value reply_untagged_value(Reply *reply, uint8_t tag);
void link_put_value(Link *link, Value value);
void link_put_untagged_value(Link *link, Value value);
