#include "tests/support/test.h"

#include <stdio.h>

void fail_test(const char *file, int line, const char *format, ...) {
  va_list args;
  va_start(args, format);
  vfprintf(stderr, format, args);
  va_end(args);
  fputc('\n', stderr);
  _fail(file, line);
}

void check_contains(const char *file, int line, const char *text, const char *part, bool expected) {
  if ((strstr(text, part) != NULL) == expected) return;
  fail_test(file, line, "%s \"%s\" in:\n%s", expected ? "missing" : "unexpected", part, text);
}
