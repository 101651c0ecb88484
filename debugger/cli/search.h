// Searching by the regular expressions that users type, which are POSIX's extended ones.
#pragma once

#include "debugger/cli/shell.h"

#include <regex.h>

typedef VEC(Method *) MethodList;

// After success the caller calls regfree.
bool regex_compile(regex_t *regex, const char *pattern, Error *error);
static inline bool regex_finds(const regex_t *regex, const char *text) {
  return regexec(regex, text, 0, NULL, 0) == 0;
}

// The methods of the program's own classes that match as "com.acme.Shop.total" or as "total", sorted. Fails
// if there are none.
bool search_methods(Shell *shell, const char *pattern, MethodList *methods);
// "com.acme.Shop.total(Order)".
const char *method_full_name(const Method *method, Arena *arena);
