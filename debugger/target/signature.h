// Type signatures (JVMS 4.3: "I", "[Ljava/lang/String;") and the names that people write for them.
#pragma once

#include "common/arena.h"

#define SIGNATURE_OBJECT "Ljava/lang/Object;"
#define SIGNATURE_STRING "Ljava/lang/String;"
#define SIGNATURE_CLASS "Ljava/lang/Class;"
#define SIGNATURE_THROWABLE "Ljava/lang/Throwable;"
#define SIGNATURE_ENUM "Ljava/lang/Enum;"

typedef struct Primitive {
  const char *signature, *keyword;
  const char *box; // The signature of its wrapper class.
} Primitive;

// Each returns NULL if there is none. Void counts as a primitive.
const Primitive *primitive_by_tag(uint8_t tag);
const Primitive *primitive_by_keyword(const char *keyword);
const Primitive *primitive_by_box(const char *signature);

static inline bool signature_is_reference(const char *signature) {
  return *signature == 'L' || *signature == '[';
}

// Copies a name with one separator in place of another.
char *with_replaced(Arena *arena, const char *text, char old_character, char new_character);
// "java.util.Map$Entry[]".
const char *signature_to_name(Arena *arena, const char *signature);
// For a class's binary name, with dots or slashes.
const char *signature_of_class(Arena *arena, const char *name);
// Where the first signature in a run of them ends.
const char *signature_skip(const char *signature);
// Lends the part of a binary name after its package: "Map$Entry".
const char *name_without_package(const char *name);
// Lends the name as its own source file would write it: "Entry". Anonymous classes keep their outer name.
const char *name_simple(const char *name);
// Whether a user could mean this binary name by `written`: its last components, with `.` or `$` between them.
bool name_matches(const char *name, const char *written);
// Whether the class is part of the JDK.
bool name_is_library(const char *name);

// Class patterns for the JDK, in JDWP's form. Ends with NULL.
extern const char *const LIBRARY_PATTERNS[];
