// The class's header, fields and methods (JVMS 4.1, 4.5 and 4.6).
#include "common/format/checker.h"
#include "common/map.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { VISIBILITY_FLAGS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED };

bool checker_fail(Checker *c, const char *format, ...) {
  char message[sizeof c->error->message / 2];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  return error_set(c->error, "%s in class file %s", message, c->name);
}

// Adds a pair of Utf8 entries to a set that compares their texts. Returns false if it is there already.
static bool add_unique(const Checker *c, Map *seen, uint16_t first, uint16_t second) {
  Utf8 a = constant_utf8(c->constants, first), b = constant_utf8(c->constants, second);
  for (uint64_t key = hash_bytes(a.text, a.length) * 31 + hash_bytes(b.text, b.length);; key++) {
    uintptr_t other = (uintptr_t)map_get(seen, key);
    if (!other) return map_put(seen, key, (void *)((uintptr_t)first << 16 | second)), true;
    if (utf8_equals(a, constant_utf8(c->constants, other >> 16)) &&
        utf8_equals(b, constant_utf8(c->constants, other & 0xffff)))
      return false;
  }
}

static bool is_interface(const Checker *c) { return c->file->access & ACC_INTERFACE; }
static bool has_one_visibility(uint32_t access) { return __builtin_popcount(access & VISIBILITY_FLAGS) <= 1; }

bool check_class_flags(Checker *c, uint32_t access) {
  bool interface = access & ACC_INTERFACE;
  if (interface && !checker_since(c, 6)) access |= ACC_ABSTRACT;
  bool legal = (access & (ACC_ABSTRACT | ACC_FINAL)) != (ACC_ABSTRACT | ACC_FINAL) &&
               (!interface || (access & ACC_ABSTRACT));
  if (checker_since(c, 5) && (access & (interface ? ACC_SUPER | ACC_ENUM : ACC_ANNOTATION))) legal = false;
  return legal || error_set(c->error, "Illegal class modifiers in class %s: 0x%X", c->name, access);
}

static bool names_array(const Checker *c, uint32_t index) {
  return constant_class_name(c->constants, index).text[0] == '[';
}

static bool check_header(Checker *c) {
  const ClassFile *file = c->file;
  if (!check_class_flags(c, file->access & CLASS_ACCESS_FLAGS)) return false;
  if (!checker_has(c, file->this_class, CONSTANT_Class))
    return checker_fail(c, "Invalid this class index %u in constant pool", file->this_class);
  if (names_array(c, file->this_class)) return checker_fail(c, "Bad class name");
  if (!file->super_class && !is_interface(c) &&
      utf8_is(constant_class_name(c->constants, file->this_class), "java/lang/Object"))
    return !file->interface_count || checker_fail(c, "java.lang.Object cannot implement an interface");
  if (!checker_has(c, file->super_class, CONSTANT_Class))
    return checker_fail(c, "Invalid superclass index %u", file->super_class);
  if (names_array(c, file->super_class)) return checker_fail(c, "Bad superclass name");
  return !is_interface(c) ||
         utf8_is(constant_class_name(c->constants, file->super_class), "java/lang/Object") ||
         checker_fail(c, "Interfaces must have java.lang.Object as superclass");
}

static bool check_interfaces(Checker *c, Map *seen) {
  for (size_t i = 0; i < c->file->interface_count; i++) {
    uint32_t index = load_be16(c->file->interfaces + 2 * i);
    if (!checker_has(c, index, CONSTANT_Class))
      return checker_fail(c, "Interface name has bad constant pool index %u", index);
    if (names_array(c, index)) return checker_fail(c, "Bad interface name");
    uint16_t name = constant_first(c->constants, index);
    if (!add_unique(c, seen, name, name))
      return checker_fail(c, "Duplicate interface name \"%.*s\"",
                          UTF8_FORMAT(constant_utf8(c->constants, name)));
  }
  return true;
}

static bool check_unique_member(Checker *c, Map *seen, const MemberInfo *member, const char *kind) {
  return add_unique(c, seen, member->name, member->descriptor) ||
         checker_fail(c, "Duplicate %s name \"%.*s\" with signature \"%.*s\"", kind,
                      UTF8_FORMAT(constant_utf8(c->constants, member->name)),
                      UTF8_FORMAT(constant_utf8(c->constants, member->descriptor)));
}

static bool are_field_flags_legal(const Checker *c, uint32_t access) {
  if (!is_interface(c))
    return has_one_visibility(access) && (access & (ACC_FINAL | ACC_VOLATILE)) != (ACC_FINAL | ACC_VOLATILE);
  uint32_t ignored = ACC_SYNTHETIC | (checker_since(c, 5) ? 0 : ACC_ENUM);
  return (access & ~ignored) == (ACC_PUBLIC | ACC_STATIC | ACC_FINAL);
}

static bool check_field(Checker *c, const MemberInfo *field) {
  uint32_t access = field->access & FIELD_ACCESS_FLAGS;
  if (!are_field_flags_legal(c, access))
    return error_set(c->error, "Illegal field modifiers in class %s: 0x%X", c->name, access);
  if (!checker_has(c, field->name, CONSTANT_Utf8))
    return checker_fail(c, "Invalid constant pool index %u for field name", field->name);
  if (!checker_has(c, field->descriptor, CONSTANT_Utf8))
    return checker_fail(c, "Invalid constant pool index %u for field signature", field->descriptor);
  return check_field_name_and_type(c, field->name, field->descriptor) && check_field_attributes(c, field);
}

// The flags that an abstract method must not have.
static uint32_t flags_of_concrete_methods(const Checker *c) {
  uint32_t flags = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC;
  return !checker_since(c, 5) ? flags : flags | ACC_SYNCHRONIZED | (checker_since(c, 17) ? 0 : ACC_STRICT);
}

static bool are_method_flags_legal(const Checker *c, uint32_t access, bool is_constructor) {
  if ((access & ACC_ABSTRACT) && (access & flags_of_concrete_methods(c))) return false;
  if (!has_one_visibility(access)) return false;
  if (is_constructor)
    return !(access & (ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                       (checker_since(c, 5) ? ACC_BRIDGE : 0)));
  if (!is_interface(c)) return true;
  if (!checker_since(c, 8)) return (access & ACC_PUBLIC) && (access & ACC_ABSTRACT);
  return (access & (ACC_PUBLIC | ACC_PRIVATE)) && !(access & (ACC_NATIVE | ACC_FINAL | ACC_SYNCHRONIZED));
}

static bool check_method(Checker *c, const MemberInfo *method) {
  if (!checker_has(c, method->name, CONSTANT_Utf8))
    return checker_fail(c, "Illegal constant pool index %u for method name", method->name);
  if (!checker_has(c, method->descriptor, CONSTANT_Utf8))
    return checker_fail(c, "Illegal constant pool index %u for method signature", method->descriptor);
  if (!check_method_name_and_type(c, method->name, method->descriptor)) return false;
  Utf8 name = constant_utf8(c->constants, method->name);
  uint32_t access = method->access & METHOD_ACCESS_FLAGS;
  if (utf8_is(name, "<clinit>")) {
    if (checker_since(c, 7) && !(access & ACC_STATIC))
      return checker_fail(c, "Method <clinit> is not static");
    access = ACC_STATIC;
  } else if (name.text[0] == '<' && is_interface(c)) {
    return checker_fail(c, "Interface cannot have a method named <init>");
  } else if (!are_method_flags_legal(c, access, name.text[0] == '<')) {
    return error_set(c->error, "Method %.*s in class %s has illegal modifiers: 0x%X", UTF8_FORMAT(name),
                     c->name, access);
  }
  uint32_t slots =
      !(access & ACC_STATIC) + descriptor_parameter_slots(constant_utf8(c->constants, method->descriptor));
  if (slots > MAX_PARAMETER_SLOTS) return checker_fail(c, "Too many arguments in method signature");
  return check_method_attributes(c, method, slots, !(access & (ACC_NATIVE | ACC_ABSTRACT)));
}

static bool check_members(Checker *c, Map *seen, Cursor in, bool (*check)(Checker *, const MemberInfo *),
                          const char *kind) {
  while (cursor_left(&in)) {
    MemberInfo member = member_info_read(&in);
    if (!check(c, &member) || !check_unique_member(c, seen, &member, kind)) return false;
  }
  return true;
}

bool classfile_check(const ClassFile *file, const char *name, Error *error) {
  Checker c = {file, &file->constants, name, error, .syntax = xcalloc(file->constants.count, 1)};
  Map interfaces = {0}, members = {0};
  bool valid = check_constants(&c) && check_header(&c) && check_interfaces(&c, &interfaces) &&
               check_members(&c, &members, file->fields, check_field, "field") &&
               check_members(&c, &members, file->methods, check_method, "method") &&
               check_class_attributes(&c);
  map_destroy(&interfaces);
  map_destroy(&members);
  free(c.syntax);
  return valid;
}
