#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Formats into a copy, since the arguments may point into the old message.
static void compose(Error *error, const char *cause, const char *format, va_list args) {
  Error result;
  vsnprintf(result.message, sizeof result.message, format, args);
  size_t used = strlen(result.message);
  size_t room = sizeof result.message - used;
  if (*cause && room > 3) snprintf(result.message + used, room, ": %.*s", (int)room - 3, cause);
  *error = result;
}

bool error_set(Error *error, const char *format, ...) {
  va_list args;
  va_start(args, format);
  compose(error, "", format, args);
  va_end(args);
  return false;
}

bool error_set_errno(Error *error, const char *format, ...) {
  va_list args;
  va_start(args, format);
  compose(error, strerror(errno), format, args);
  va_end(args);
  return false;
}

bool error_prefix(Error *error, const char *format, ...) {
  va_list args;
  va_start(args, format);
  compose(error, error->message, format, args);
  va_end(args);
  return false;
}
