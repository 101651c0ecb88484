#include "debugger/target/signature.h"

#include "common/text.h"

#include <ctype.h>

static const Primitive PRIMITIVES[] = {
    {"Z", "boolean", "Ljava/lang/Boolean;"}, {"B", "byte", "Ljava/lang/Byte;"},
    {"C", "char", "Ljava/lang/Character;"},  {"S", "short", "Ljava/lang/Short;"},
    {"I", "int", "Ljava/lang/Integer;"},     {"J", "long", "Ljava/lang/Long;"},
    {"F", "float", "Ljava/lang/Float;"},     {"D", "double", "Ljava/lang/Double;"},
    {"V", "void", "Ljava/lang/Void;"},
};

const char *const LIBRARY_PATTERNS[] = {"java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*", NULL};

const Primitive *primitive_by_tag(uint8_t tag) {
  for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++)
    if ((uint8_t)*PRIMITIVES[i].signature == tag) return &PRIMITIVES[i];
  return NULL;
}

const Primitive *primitive_by_keyword(const char *keyword) {
  for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++)
    if (text_equals(PRIMITIVES[i].keyword, keyword)) return &PRIMITIVES[i];
  return NULL;
}

const Primitive *primitive_by_box(const char *signature) {
  for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++)
    if (*PRIMITIVES[i].signature != 'V' && text_equals(PRIMITIVES[i].box, signature)) return &PRIMITIVES[i];
  return NULL;
}

// A hidden class's signature has a dot where its name has a slash, so the two trade places.
static char swap_separator(char c) { return c == '/' ? '.' : c == '.' ? '/' : c; }

const char *signature_to_name(Arena *arena, const char *signature) {
  size_t dimensions = strspn(signature, "[");
  const char *element = signature + dimensions;
  const Primitive *primitive = primitive_by_tag(*element);
  const char *base = primitive ? primitive->keyword : element + (*element == 'L');
  size_t length = strcspn(base, ";");
  char *name = arena_alloc(arena, length + 2 * dimensions + 1), *end = name;
  for (size_t i = 0; i < length; i++) *end++ = swap_separator(base[i]);
  while (dimensions--) end = stpcpy(end, "[]");
  return name;
}

char *with_replaced(Arena *arena, const char *text, char old_character, char new_character) {
  char *copy = arena_strdup(arena, text);
  for (char *at = copy; (at = strchr(at, old_character));) *at = new_character;
  return copy;
}

const char *signature_of_class(Arena *arena, const char *name) {
  return arena_printf(arena, "L%s;", with_replaced(arena, name, '.', '/'));
}

const char *signature_skip(const char *signature) {
  signature += strspn(signature, "[");
  if (*signature == 'L') signature += strcspn(signature, ";");
  return *signature ? signature + 1 : signature;
}

const char *name_without_package(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot ? dot + 1 : name;
}

const char *name_simple(const char *name) {
  name = name_without_package(name);
  const char *dollar = strrchr(name, '$');
  if (!dollar || strstr(name, "$$")) return name;
  const char *last = dollar + 1;
  while (isdigit((unsigned char)*last)) last++;
  return *last && *last != '[' ? last : name;
}

bool name_matches(const char *name, const char *written) {
  size_t length = strlen(name), written_length = strlen(written);
  if (written_length > length) return false;
  const char *tail = name + length - written_length;
  for (size_t i = 0; i < written_length; i++)
    if (tail[i] != written[i] && !(tail[i] == '$' && written[i] == '.')) return false;
  return tail == name || tail[-1] == '.' || tail[-1] == '$' || tail == name_simple(name);
}

bool name_is_library(const char *name) {
  for (const char *const *pattern = LIBRARY_PATTERNS; *pattern; pattern++)
    if (strncmp(name, *pattern, strlen(*pattern) - 1) == 0) return true;
  return false;
}
