#include "vm/os/fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char fatal_message[FATAL_MESSAGE_BYTES];

void fatal(const char *format, ...) {
  va_list args;
  va_start(args, format);
  vsnprintf(fatal_message, sizeof fatal_message, format, args);
  va_end(args);
  fprintf(stderr, "cjvm: fatal error: %s\n", fatal_message);
  abort();
}

void cannot_continue(const char *format, ...) {
  char message[FATAL_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  fprintf(stderr, "cjvm: cannot continue: %s\n", message);
  _exit(1);
}
