// Failures caused by bad input or I/O. The message is written where the cause is known, and printed by the
// top layer.
#pragma once

#include "common/base.h"

typedef struct Error {
  char message[1024];
} Error;

// All three return false, so that a failing function can end with `return error_set(...)`.
bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
// Appends ": " and the text of errno.
bool error_set_errno(Error *error, const char *format, ...) PRINTF_LIKE(2);
// Puts context and ": " before the message already there.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);
