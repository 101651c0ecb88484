// What the parts of classfile_check share. Each check returns false with the error set.
#pragma once

#include "common/classfile_check.h"

typedef struct Checker {
  const ClassFile *file;
  const Constants *constants;
  const char *name;
  Error *error;
  // For each Utf8 entry, the Syntax bits that it is known to meet.
  uint8_t *syntax;
  uint32_t bootstrap_methods_needed;
} Checker;

// Adds " in class file NAME" to the message.
bool checker_fail(Checker *c, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

static inline bool checker_has(const Checker *c, uint32_t index, uint8_t tag) {
  return constant_tag(c->constants, index) == tag;
}
static inline bool checker_since(const Checker *c, uint32_t release) {
  return c->file->major_version >= CLASSFILE_VERSION(release);
}

// syntax.c. These take Utf8 entries.
bool check_utf8(Checker *c, uint32_t index);
bool check_class_name(Checker *c, uint32_t index);
bool check_field_name_and_type(Checker *c, uint32_t name, uint32_t descriptor);
// `name` is 0 for a method type.
bool check_method_name_and_type(Checker *c, uint32_t name, uint32_t descriptor);
// The slots that the parameters of a well-formed method descriptor take.
uint32_t descriptor_parameter_slots(Utf8 descriptor);

// class.c. Also for the flags of an inner class.
bool check_class_flags(Checker *c, uint32_t access);

// constants.c
bool check_constants(Checker *c);

// attributes.c
bool check_class_attributes(Checker *c);
bool check_field_attributes(Checker *c, const MemberInfo *field);
bool check_method_attributes(Checker *c, const MemberInfo *method, uint32_t argument_slots, bool needs_code);
