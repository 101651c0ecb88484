// Modified UTF-8, names and descriptors (JVMS 4.4.7, 4.2 and 4.3).
#include "common/format/checker.h"

typedef enum Syntax {
  SYNTAX_CLASS_NAME = 1,
  SYNTAX_FIELD_NAME = 2,
  SYNTAX_METHOD_NAME = 4,
  SYNTAX_FIELD_TYPE = 8,
  SYNTAX_METHOD_TYPE = 16,
} Syntax;

// Whether eight bytes all lie between 1 and 127.
static bool is_plain_word(const uint8_t *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return !((word | (word - 0x0101010101010101U)) & 0x8080808080808080U);
}

// The length of the character at `at`, or 0 if it is malformed. Old compilers did not always use the shortest
// form.
static size_t character_bytes(const uint8_t *at, size_t left, bool allow_long_forms) {
  if (at[0] < 0x80) return at[0] != 0;
  size_t length = at[0] >> 5 == 6 ? 2 : at[0] >> 4 == 14 ? 3 : 0;
  if (!length || length > left || at[1] >> 6 != 2 || at[length - 1] >> 6 != 2) return 0;
  uint32_t high_bits = (at[0] & (length == 2 ? 0x1fU : 0x0fU)) << 6 | (at[1] & 0x3fU);
  bool is_shortest = length == 2 ? !high_bits || high_bits >= 0x80 : high_bits >= 0x20;
  return is_shortest || allow_long_forms ? length : 0;
}

bool check_utf8(Checker *c, uint32_t index) {
  Utf8 utf8 = constant_utf8(c->constants, index);
  const uint8_t *at = (const uint8_t *)utf8.text, *end = at + utf8.length;
  while (end - at >= 8 && is_plain_word(at)) at += 8;
  if (utf8.length >= 8 && end - at < 8 && is_plain_word(end - 8)) return true;
  for (size_t length; at < end; at += length)
    if (!(length = character_bytes(at, (size_t)(end - at), !checker_since(c, 4))))
      return checker_fail(c, "Illegal UTF8 string in constant pool");
  return true;
}

enum { ENDS_ANY_NAME = 1, ENDS_METHOD_NAME = 2 };
static const uint8_t name_enders[256] = {
    ['.'] = ENDS_ANY_NAME, [';'] = ENDS_ANY_NAME,    ['['] = ENDS_ANY_NAME,
    ['/'] = ENDS_ANY_NAME, ['<'] = ENDS_METHOD_NAME, ['>'] = ENDS_METHOD_NAME,
};

// Each skip_ function returns where its construct ends, or NULL if none starts here.
static const char *skip_simple_name(const char *start, const char *end, uint8_t enders) {
  const char *at = start;
  while (at < end && !(name_enders[(uint8_t)*at] & enders)) at++;
  return at > start ? at : NULL;
}

static const char *skip_binary_name(const char *at, const char *end) {
  while ((at = skip_simple_name(at, end, ENDS_ANY_NAME)) && at < end && *at == '/') at++;
  return at;
}

static const char *skip_field_type(const char *start, const char *end) {
  const char *at = start;
  while (at < end && *at == '[') at++;
  if (at == end || at - start > MAX_ARRAY_DIMENSIONS) return NULL;
  if (*at != 'L') return strchr("BCDFIJSZ", *at) ? at + 1 : NULL;
  at = skip_binary_name(at + 1, end);
  return at && at < end && *at == ';' ? at + 1 : NULL;
}

static const char *skip_method_type(const char *at, const char *end) {
  if (at == end || *at++ != '(') return NULL;
  while (at && at < end && *at != ')') at = skip_field_type(at, end);
  if (!at || at == end) return NULL;
  return ++at < end && *at == 'V' ? at + 1 : skip_field_type(at, end);
}

static bool matches(Utf8 utf8, Syntax syntax) {
  const char *start = utf8.text, *end = start + utf8.length;
  switch (syntax) {
  case SYNTAX_CLASS_NAME:
    return (utf8.length && *start == '[' ? skip_field_type : skip_binary_name)(start, end) == end;
  case SYNTAX_FIELD_NAME: return skip_simple_name(start, end, ENDS_ANY_NAME) == end;
  case SYNTAX_METHOD_NAME:
    return skip_simple_name(start, end, ENDS_ANY_NAME | ENDS_METHOD_NAME) == end || utf8_is(utf8, "<init>") ||
           utf8_is(utf8, "<clinit>");
  case SYNTAX_FIELD_TYPE: return skip_field_type(start, end) == end;
  default: return skip_method_type(start, end) == end;
  }
}

static bool meets(Checker *c, uint32_t index, Syntax syntax) {
  if (!(c->syntax[index] & syntax) && matches(constant_utf8(c->constants, index), syntax))
    c->syntax[index] |= syntax;
  return c->syntax[index] & syntax;
}

static bool has_too_many_dimensions(Utf8 utf8) {
  uint32_t run = 0;
  for (uint32_t i = 0; i < utf8.length && run <= MAX_ARRAY_DIMENSIONS; i++)
    run = utf8.text[i] == '[' ? run + 1 : 0;
  return run > MAX_ARRAY_DIMENSIONS;
}

static bool fail_dimensions(Checker *c) {
  return checker_fail(c, "Array type descriptor has more than %d dimensions", MAX_ARRAY_DIMENSIONS);
}

bool check_class_name(Checker *c, uint32_t index) {
  if (meets(c, index, SYNTAX_CLASS_NAME)) return true;
  Utf8 name = constant_utf8(c->constants, index);
  return has_too_many_dimensions(name) ? fail_dimensions(c)
                                       : checker_fail(c, "Illegal class name \"%.*s\"", UTF8_FORMAT(name));
}

static bool fail_name(Checker *c, const char *kind, uint32_t name) {
  return error_set(c->error, "Illegal %s name \"%.*s\" in class %s", kind,
                   UTF8_FORMAT(constant_utf8(c->constants, name)), c->name);
}

static bool fail_descriptor(Checker *c, const char *kind, uint32_t name_index, uint32_t descriptor_index) {
  Utf8 name = name_index ? constant_utf8(c->constants, name_index) : (Utf8){"", 0};
  Utf8 descriptor = constant_utf8(c->constants, descriptor_index);
  if (has_too_many_dimensions(descriptor)) return fail_dimensions(c);
  return error_set(c->error, "%s \"%.*s\" in class %s has illegal signature \"%.*s\"", kind,
                   UTF8_FORMAT(name), c->name, UTF8_FORMAT(descriptor));
}

bool check_field_name_and_type(Checker *c, uint32_t name, uint32_t descriptor) {
  if (!meets(c, name, SYNTAX_FIELD_NAME)) return fail_name(c, "field", name);
  return meets(c, descriptor, SYNTAX_FIELD_TYPE) || fail_descriptor(c, "Field", name, descriptor);
}

bool check_method_name_and_type(Checker *c, uint32_t name_index, uint32_t descriptor_index) {
  if (name_index && !meets(c, name_index, SYNTAX_METHOD_NAME)) return fail_name(c, "method", name_index);
  bool valid = meets(c, descriptor_index, SYNTAX_METHOD_TYPE);
  if (valid && name_index && constant_utf8(c->constants, name_index).text[0] == '<') {
    Utf8 descriptor = constant_utf8(c->constants, descriptor_index);
    bool takes_nothing = utf8_is(constant_utf8(c->constants, name_index), "<clinit>") && checker_since(c, 7);
    valid = takes_nothing ? utf8_is(descriptor, "()V") : descriptor.text[descriptor.length - 1] == 'V';
  }
  return valid || fail_descriptor(c, "Method", name_index, descriptor_index);
}

uint32_t descriptor_parameter_slots(Utf8 descriptor) {
  uint32_t slots = 0;
  const char *end = descriptor.text + descriptor.length;
  for (const char *at = descriptor.text + 1; *at != ')' && slots <= MAX_PARAMETER_SLOTS; at++) {
    slots += *at == 'J' || *at == 'D' ? 2 : 1;
    while (*at == '[') at++;
    if (*at == 'L') at = memchr(at, ';', (size_t)(end - at));
  }
  return slots;
}
