#include "common/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory) {
  if (memory) return memory;
  fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
  _exit(2);
}

void *xmalloc(size_t size_bytes) { return checked(malloc(MAX(size_bytes, 1))); }
void *xcalloc(size_t count, size_t size_bytes) { return checked(calloc(MAX(count, 1), MAX(size_bytes, 1))); }
void *xrealloc(void *memory, size_t size_bytes) { return checked(realloc(memory, MAX(size_bytes, 1))); }
void *xaligned_alloc(size_t alignment, size_t size_bytes) {
  return checked(aligned_alloc(alignment, size_bytes));
}
char *xstrdup(const char *text) { return checked(strdup(text)); }
char *xstrndup(const char *text, size_t length) { return checked(strndup(text, length)); }

char *xasprintf(const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = NULL;
  int length = vasprintf(&text, format, args);
  va_end(args);
  return checked(length < 0 ? NULL : text);
}
