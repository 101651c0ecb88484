// The predefined attributes (JVMS 4.7).
#include "common/format/checker.h"
#include "common/map.h"

typedef enum Place { IN_CLASS = 1, IN_FIELD = 2, IN_METHOD = 4, IN_CODE = 8, IN_COMPONENT = 16 } Place;
enum { IN_DECLARATIONS = IN_CLASS | IN_FIELD | IN_METHOD | IN_COMPONENT };

// What has the attributes table.
typedef struct Owner {
  Place place;
  const MemberInfo *member;
  uint32_t argument_slots;
  CodeInfo code;
  Map variables; // Those of all LocalVariableTables.
  uint32_t seen; // A bit for each rule.
} Owner;

// A check reads the attribute's contents. Its caller notices if it reads too much or too little.
typedef struct Rule {
  Utf8 name;
  uint8_t places, since_release;
  bool repeats;
  bool (*check)(Checker *c, Owner *owner, Cursor *in); // NULL if any contents will do.
} Rule;

static bool check_table(Checker *c, Owner *owner, Attribute table);

// Reads an index that may be 0 if `optional`. Past the end of the attribute it passes.
static bool read_index(Checker *c, Cursor *in, uint8_t tag, bool optional, const char *what) {
  uint32_t index = cursor_u16(in);
  return checker_has(c, index, tag) || (!index && optional) || in->overrun ||
         checker_fail(c, "Invalid constant pool index %u for %s", index, what);
}

static bool check_empty(Checker *c UNUSED, Owner *owner UNUSED, Cursor *in UNUSED) { return true; }

static bool check_text(Checker *c, Owner *owner UNUSED, Cursor *in) {
  return read_index(c, in, CONSTANT_Utf8, false, "the text of an attribute");
}

static bool check_nest_host(Checker *c, Owner *owner UNUSED, Cursor *in) {
  return read_index(c, in, CONSTANT_Class, false, "the nest host");
}

static bool check_class_list(Checker *c, Owner *owner UNUSED, Cursor *in) {
  for (uint32_t left = cursor_u16(in); left && !in->overrun; left--)
    if (!read_index(c, in, CONSTANT_Class, false, "a class in an attribute")) return false;
  return true;
}

static bool check_permitted_subclasses(Checker *c, Owner *owner, Cursor *in) {
  if (c->file->access & ACC_FINAL) return checker_fail(c, "PermittedSubclasses attribute in final class");
  return check_class_list(c, owner, in);
}

static uint8_t tag_for_constant_value(Utf8 descriptor) {
  switch (descriptor.text[0]) {
  case 'J': return CONSTANT_Long;
  case 'F': return CONSTANT_Float;
  case 'D': return CONSTANT_Double;
  case 'L':
  case '[': return utf8_is(descriptor, "Ljava/lang/String;") ? CONSTANT_String : CONSTANT_Unusable;
  default: return CONSTANT_Integer;
  }
}

static bool check_constant_value(Checker *c, Owner *owner, Cursor *in) {
  if (!(owner->member->access & ACC_STATIC)) return cursor_take(in, cursor_left(in)), true;
  uint32_t index = cursor_u16(in);
  uint8_t tag = constant_tag(c->constants, index);
  if (in->overrun) return true;
  if (!tag) return checker_fail(c, "Bad initial value index %u in ConstantValue attribute", index);
  return tag == tag_for_constant_value(constant_utf8(c->constants, owner->member->descriptor)) ||
         checker_fail(c, "Inconsistent constant value type");
}

static bool check_method_parameters(Checker *c UNUSED, Owner *owner UNUSED, Cursor *in) {
  // Reflection reports bad names and flags itself.
  cursor_take(in, (size_t)cursor_u8(in) * 4);
  return true;
}

static bool check_line_numbers(Checker *c, Owner *owner, Cursor *in) {
  for (uint32_t left = cursor_u16(in); left && !in->overrun; left--)
    if (cursor_u32(in) >> 16 >= owner->code.code_length)
      return checker_fail(c, "Invalid pc in LineNumberTable");
  return true;
}

// An entry of a variable table is its start, length, name, type and slot.
enum { VARIABLE_BYTES = 10 };

static uint64_t variable_key(const uint8_t *entry) {
  return load_be64(entry) >> 16 << 16 | load_be16(entry + 8);
}

static bool check_variable(Checker *c, const CodeInfo *code, const uint8_t *entry, bool is_generic) {
  const char *table = is_generic ? "LocalVariableTypeTable" : "LocalVariableTable";
  uint32_t start = load_be16(entry), length = load_be16(entry + 2), name = load_be16(entry + 4);
  uint32_t type = load_be16(entry + 6), slot = load_be16(entry + 8);
  if (start >= code->code_length) return checker_fail(c, "Invalid pc %u in %s", start, table);
  if (start + length > code->code_length) return checker_fail(c, "Invalid length %u in %s", length, table);
  if (!checker_has(c, name, CONSTANT_Utf8))
    return checker_fail(c, "Name index %u in %s has bad constant type", name, table);
  if (!checker_has(c, type, CONSTANT_Utf8))
    return checker_fail(c, "Signature index %u in %s has bad constant type", type, table);
  if (!is_generic && !check_field_name_and_type(c, name, type)) return false;
  bool is_wide = !is_generic && strchr("JD", constant_utf8(c->constants, type).text[0]);
  return slot + is_wide < code->max_locals || checker_fail(c, "Invalid index %u in %s", slot, table);
}

static bool check_variables(Checker *c, Owner *owner, Cursor *in) {
  const uint8_t *entry;
  for (uint32_t left = cursor_u16(in); left && (entry = cursor_take(in, VARIABLE_BYTES)); left--) {
    if (!check_variable(c, &owner->code, entry, false)) return false;
    size_t count = owner->variables.count;
    map_put(&owner->variables, variable_key(entry), owner);
    if (owner->variables.count == count && checker_since(c, 5))
      return checker_fail(c, "Duplicated LocalVariableTable attribute entry '%.*s'",
                          UTF8_FORMAT(constant_utf8(c->constants, load_be16(entry + 4))));
  }
  return true;
}

static bool check_variable_types(Checker *c, Owner *owner, Cursor *in) {
  const uint8_t *entry;
  for (uint32_t left = cursor_u16(in); left && (entry = cursor_take(in, VARIABLE_BYTES)); left--)
    if (!check_variable(c, &owner->code, entry, true)) return false;
  return true;
}

static bool check_variable_types_match(Checker *c, const Owner *owner) {
  for (AttributeReader reader = attributes_open(owner->code.attributes); attributes_next(&reader);) {
    if (!utf8_is(constant_utf8(c->constants, reader.name), "LocalVariableTypeTable")) continue;
    for (size_t at = 2; at < reader.contents.size_bytes; at += VARIABLE_BYTES)
      if (!map_get(&owner->variables, variable_key(reader.contents.data + at)))
        return checker_fail(
            c, "LVTT entry for '%.*s' does not match any LVT entry",
            UTF8_FORMAT(constant_utf8(c->constants, load_be16(reader.contents.data + at + 4))));
  }
  return true;
}

static bool check_handlers(Checker *c, const CodeInfo *code) {
  for (const uint8_t *at = code->handlers; at < code->handlers + (size_t)code->handler_count * 8; at += 8) {
    if (load_be16(at) >= load_be16(at + 2) || load_be16(at + 2) > code->code_length)
      return checker_fail(c, "Illegal exception table range");
    if (load_be16(at + 4) >= code->code_length) return checker_fail(c, "Illegal exception table handler");
    if (load_be16(at + 6) && !checker_has(c, load_be16(at + 6), CONSTANT_Class))
      return checker_fail(c, "Catch type in exception table has bad constant type");
  }
  return true;
}

static bool check_code(Checker *c, Owner *method, Cursor *in) {
  Owner owner = {IN_CODE, .code = code_info_read(in)};
  if (!owner.code.code_length || owner.code.code_length > UINT16_MAX)
    return checker_fail(c, "Invalid method Code length %u", owner.code.code_length);
  if (in->overrun || cursor_left(in)) return checker_fail(c, "Code segment has wrong length");
  if (method->argument_slots > owner.code.max_locals)
    return checker_fail(c, "Arguments can't fit into locals");
  bool valid = check_handlers(c, &owner.code) && check_table(c, &owner, owner.code.attributes) &&
               (!owner.variables.count || !checker_since(c, 5) || check_variable_types_match(c, &owner));
  map_destroy(&owner.variables);
  return valid;
}

static bool check_inner_class(Checker *c, Cursor entry) {
  uint32_t inner = load_be16(entry.at), outer = load_be16(entry.at + 2);
  if (!read_index(c, &entry, CONSTANT_Class, false, "an inner class") ||
      !read_index(c, &entry, CONSTANT_Class, true, "an outer class") ||
      !read_index(c, &entry, CONSTANT_Utf8, true, "the name of an inner class"))
    return false;
  if (outer && constant_class_name(c->constants, outer).text[0] == '[')
    return checker_fail(c, "Outer class is an array class in InnerClasses attribute");
  if (inner == outer) return checker_fail(c, "Class is both outer and inner class");
  uint32_t access = cursor_u16(&entry);
  if ((access & ACC_MODULE) && checker_since(c, 9))
    return checker_fail(c, "An inner class cannot be a module");
  return check_class_flags(c, access & (INNER_CLASS_ACCESS_FLAGS | ACC_SUPER));
}

static bool check_inner_classes(Checker *c, Owner *owner UNUSED, Cursor *in) {
  Map entries = {0};
  bool valid = true;
  const uint8_t *entry;
  for (uint32_t left = cursor_u16(in); valid && left && (entry = cursor_take(in, 8)); left--) {
    valid = check_inner_class(c, cursor_over(entry, 8)) &&
            (!checker_since(c, 5) || !map_get(&entries, load_be64(entry)) ||
             checker_fail(c, "Duplicate entry in InnerClasses attribute"));
    map_put(&entries, load_be64(entry), c);
  }
  map_destroy(&entries);
  if (!checker_since(c, 5)) cursor_take(in, cursor_left(in));
  return valid;
}

static bool check_enclosing_method(Checker *c, Owner *owner UNUSED, Cursor *in) {
  return read_index(c, in, CONSTANT_Class, false, "the class in EnclosingMethod") &&
         read_index(c, in, CONSTANT_NameAndType, true, "the method in EnclosingMethod");
}

static bool is_loadable(uint8_t tag) {
  return (tag >= CONSTANT_Integer && tag <= CONSTANT_String) ||
         (tag >= CONSTANT_MethodHandle && tag <= CONSTANT_Dynamic);
}

static bool check_bootstrap_methods(Checker *c, Owner *owner UNUSED, Cursor *in) {
  uint32_t count = cursor_u16(in);
  if (count < c->bootstrap_methods_needed) return checker_fail(c, "Short length on BootstrapMethods");
  for (; count && !in->overrun; count--) {
    if (!read_index(c, in, CONSTANT_MethodHandle, false, "a bootstrap method")) return false;
    for (uint32_t left = cursor_u16(in); left && !in->overrun; left--) {
      uint32_t index = cursor_u16(in);
      if (!in->overrun && !is_loadable(constant_tag(c->constants, index)))
        return checker_fail(c, "argument_index %u has bad constant type", index);
    }
  }
  return true;
}

static bool check_record(Checker *c, Owner *owner UNUSED, Cursor *in) {
  for (uint32_t left = cursor_u16(in); left; left--) {
    const uint8_t *start = in->at;
    if (!read_index(c, in, CONSTANT_Utf8, false, "name in Record attribute") ||
        !read_index(c, in, CONSTANT_Utf8, false, "descriptor in Record attribute"))
      return false;
    Attribute table = attributes_read(in);
    if (in->overrun) break;
    if (!check_field_name_and_type(c, load_be16(start), load_be16(start + 2)) ||
        !check_table(c, &(Owner){.place = IN_COMPONENT}, table))
      return false;
  }
  return true;
}

#define NAMED(literal) \
  { literal, sizeof(literal) - 1 }

// The commonest come first.
// clang-format off
static const Rule rules[] = {
  {NAMED("Code"),                                 IN_METHOD,       1,  false, check_code},
  {NAMED("LineNumberTable"),                      IN_CODE,         1,  true,  check_line_numbers},
  {NAMED("LocalVariableTable"),                   IN_CODE,         1,  true,  check_variables},
  {NAMED("StackMapTable"),                        IN_CODE,         6,  false, NULL},
  {NAMED("Signature"),                            IN_DECLARATIONS, 5,  false, check_text},
  {NAMED("LocalVariableTypeTable"),               IN_CODE,         5,  true,  check_variable_types},
  {NAMED("Exceptions"),                           IN_METHOD,       1,  true,  check_class_list},
  {NAMED("ConstantValue"),                        IN_FIELD,        1,  false, check_constant_value},
  {NAMED("SourceFile"),                           IN_CLASS,        1,  false, check_text},
  {NAMED("InnerClasses"),                         IN_CLASS,        1,  false, check_inner_classes},
  {NAMED("EnclosingMethod"),                      IN_CLASS,        5,  false, check_enclosing_method},
  {NAMED("BootstrapMethods"),                     IN_CLASS,        7,  false, check_bootstrap_methods},
  {NAMED("NestHost"),                             IN_CLASS,        11, false, check_nest_host},
  {NAMED("NestMembers"),                          IN_CLASS,        11, false, check_class_list},
  {NAMED("Record"),                               IN_CLASS,        16, false, check_record},
  {NAMED("PermittedSubclasses"),                  IN_CLASS,        17, false, check_permitted_subclasses},
  {NAMED("MethodParameters"),                     IN_METHOD,       1,  false, check_method_parameters},
  {NAMED("SourceDebugExtension"),                 IN_CLASS,        1,  false, NULL},
  {NAMED("Synthetic"),            IN_CLASS | IN_FIELD | IN_METHOD, 1,  true,  check_empty},
  {NAMED("Deprecated"),           IN_CLASS | IN_FIELD | IN_METHOD, 1,  true,  check_empty},
  {NAMED("RuntimeVisibleAnnotations"),            IN_DECLARATIONS, 5,  false, NULL},
  {NAMED("RuntimeInvisibleAnnotations"),          IN_DECLARATIONS, 5,  false, NULL},
  {NAMED("RuntimeVisibleTypeAnnotations"),        IN_DECLARATIONS, 5,  false, NULL},
  {NAMED("RuntimeInvisibleTypeAnnotations"),      IN_DECLARATIONS, 5,  false, NULL},
  {NAMED("RuntimeVisibleParameterAnnotations"),   IN_METHOD,       5,  false, NULL},
  {NAMED("RuntimeInvisibleParameterAnnotations"), IN_METHOD,       5,  false, NULL},
  {NAMED("AnnotationDefault"),                    IN_METHOD,       5,  false, NULL},
};
// clang-format on

static const Rule *find_rule(Utf8 name) {
  for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
    if (utf8_equals(rule->name, name)) return rule;
  return NULL;
}

static uint32_t rule_bit(const Rule *rule) { return 1U << (rule - rules); }

static bool has_seen(const Owner *owner, const char *name) {
  return owner->seen & rule_bit(find_rule((Utf8){name, (uint32_t)strlen(name)}));
}

static bool check_table(Checker *c, Owner *owner, Attribute table) {
  for (AttributeReader reader = attributes_open(table); attributes_next(&reader);) {
    if (!checker_has(c, reader.name, CONSTANT_Utf8))
      return checker_fail(c, "Invalid attribute name at %u", reader.name);
    const Rule *rule = find_rule(constant_utf8(c->constants, reader.name));
    if (!rule || !(rule->places & owner->place) || !checker_since(c, rule->since_release)) continue;
    if (!rule->repeats && (owner->seen & rule_bit(rule)))
      return checker_fail(c, "Multiple '%s' attributes", rule->name.text);
    owner->seen |= rule_bit(rule);
    if (!rule->check) continue;
    Cursor in = attribute_cursor(reader.contents);
    if (!rule->check(c, owner, &in)) return false;
    if (in.overrun || cursor_left(&in))
      return checker_fail(c, "Wrong %s attribute length %u", rule->name.text, reader.contents.size_bytes);
  }
  return true;
}

bool check_class_attributes(Checker *c) {
  Owner owner = {.place = IN_CLASS};
  if (!check_table(c, &owner, c->file->attributes)) return false;
  if (has_seen(&owner, "NestHost") && has_seen(&owner, "NestMembers"))
    return checker_fail(c, "Conflicting NestHost and NestMembers attributes");
  return !c->bootstrap_methods_needed || has_seen(&owner, "BootstrapMethods") ||
         checker_fail(c, "Missing BootstrapMethods attribute");
}

bool check_field_attributes(Checker *c, const MemberInfo *field) {
  return check_table(c, &(Owner){.place = IN_FIELD, .member = field}, field->attributes);
}

bool check_method_attributes(Checker *c, const MemberInfo *method, uint32_t argument_slots, bool needs_code) {
  Owner owner = {.place = IN_METHOD, .member = method, .argument_slots = argument_slots};
  if (!check_table(c, &owner, method->attributes)) return false;
  return has_seen(&owner, "Code") == needs_code ||
         checker_fail(c, needs_code ? "Absent Code attribute in method that is not native or abstract"
                                    : "Code attribute in native or abstract methods");
}
