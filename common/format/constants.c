// The constant pool (JVMS 4.4).
#include "common/format/checker.h"

static bool check_index(Checker *c, uint32_t index, uint8_t tag) {
  return checker_has(c, index, tag) || checker_fail(c, "Invalid constant pool index %u", index);
}

static bool check_tag_since(Checker *c, uint8_t tag, uint32_t release) {
  return checker_since(c, release) ||
         checker_fail(c, "Class file version does not support constant tag %u", tag);
}

static bool check_handle_target(Checker *c, uint32_t index) {
  ReferenceKind kind = constant_handle_kind(c->constants, index);
  uint32_t member = constant_handle_member(c->constants, index);
  if (kind < REF_getField || kind > REF_invokeInterface)
    return checker_fail(c, "Bad method handle kind at constant pool index %u", index);
  uint8_t tag = kind <= REF_putStatic         ? CONSTANT_Fieldref
                : kind == REF_invokeInterface ? CONSTANT_InterfaceMethodref
                                              : CONSTANT_Methodref;
  bool allows_interface = (kind == REF_invokeStatic || kind == REF_invokeSpecial) && checker_since(c, 8);
  return (allows_interface && checker_has(c, member, CONSTANT_InterfaceMethodref)) ||
         check_index(c, member, tag);
}

// That the entry refers to entries of the right kinds.
static bool check_links(Checker *c, uint32_t index) {
  const Constants *constants = c->constants;
  uint8_t tag = constant_tag(constants, index);
  switch (tag) {
  case CONSTANT_Utf8: return check_utf8(c, index);
  case CONSTANT_Long:
  case CONSTANT_Double:
    return index + 1 < constants->count || checker_fail(c, "Invalid constant pool entry %u", index);
  case CONSTANT_Class:
  case CONSTANT_String: return check_index(c, constant_first(constants, index), CONSTANT_Utf8);
  case CONSTANT_Fieldref:
  case CONSTANT_Methodref:
  case CONSTANT_InterfaceMethodref:
    return check_index(c, constant_first(constants, index), CONSTANT_Class) &&
           check_index(c, constant_second(constants, index), CONSTANT_NameAndType);
  case CONSTANT_NameAndType:
    return check_index(c, constant_first(constants, index), CONSTANT_Utf8) &&
           check_index(c, constant_second(constants, index), CONSTANT_Utf8);
  case CONSTANT_MethodHandle: return check_tag_since(c, tag, 7) && check_handle_target(c, index);
  case CONSTANT_MethodType:
    return check_tag_since(c, tag, 7) && check_index(c, constant_first(constants, index), CONSTANT_Utf8);
  case CONSTANT_Dynamic:
  case CONSTANT_InvokeDynamic:
    c->bootstrap_methods_needed = MAX(c->bootstrap_methods_needed, constant_first(constants, index) + 1U);
    return check_tag_since(c, tag, tag == CONSTANT_Dynamic ? 11 : 7) &&
           check_index(c, constant_second(constants, index), CONSTANT_NameAndType);
  case CONSTANT_Module:
  case CONSTANT_Package: return checker_fail(c, "Unknown constant tag %u", tag);
  default: return true;
  }
}

static bool check_name_and_type(Checker *c, uint32_t index) {
  uint32_t name = constant_first(c->constants, index), descriptor = constant_second(c->constants, index);
  for (int i = 0; i < 2; i++)
    if (!constant_first(c->constants, i ? name : descriptor))
      return error_set(c->error, "Illegal zero length constant pool entry at %u in class %s",
                       i ? name : descriptor, c->name);
  bool is_method = constant_utf8(c->constants, descriptor).text[0] == '(';
  return (is_method ? check_method_name_and_type : check_field_name_and_type)(c, name, descriptor);
}

static bool check_method_reference(Checker *c, uint32_t index) {
  uint32_t name_index = constant_member_name(c->constants, index);
  if (!check_method_name_and_type(c, name_index, constant_member_descriptor(c->constants, index)))
    return false;
  return !checker_has(c, index, CONSTANT_Methodref) ||
         !utf8_is(constant_utf8(c->constants, name_index), "<clinit>") ||
         checker_fail(c, "Bad method name at constant pool index %u", name_index);
}

static bool check_handle_name(Checker *c, uint32_t index) {
  ReferenceKind kind = constant_handle_kind(c->constants, index);
  uint32_t name = constant_member_name(c->constants, constant_handle_member(c->constants, index));
  bool constructs = kind == REF_newInvokeSpecial;
  return kind <= REF_putStatic || constructs == utf8_is(constant_utf8(c->constants, name), "<init>") ||
         checker_fail(c, "Bad %s name at constant pool index %u", constructs ? "constructor" : "method",
                      name);
}

// That the texts that the entry refers to suit it.
static bool check_texts(Checker *c, uint32_t index) {
  const Constants *constants = c->constants;
  switch (constant_tag(constants, index)) {
  case CONSTANT_Class: return check_class_name(c, constant_first(constants, index));
  case CONSTANT_NameAndType: return check_name_and_type(c, index);
  case CONSTANT_Fieldref:
  case CONSTANT_Dynamic:
    return check_field_name_and_type(c, constant_member_name(constants, index),
                                     constant_member_descriptor(constants, index));
  case CONSTANT_Methodref:
  case CONSTANT_InterfaceMethodref:
  case CONSTANT_InvokeDynamic: return check_method_reference(c, index);
  case CONSTANT_MethodHandle: return check_handle_name(c, index);
  case CONSTANT_MethodType: return check_method_name_and_type(c, 0, constant_first(constants, index));
  default: return true;
  }
}

bool check_constants(Checker *c) {
  for (uint32_t i = 1; i < c->constants->count; i++)
    if (!check_links(c, i)) return false;
  for (uint32_t i = 1; i < c->constants->count; i++)
    if (!check_texts(c, i)) return false;
  return true;
}
