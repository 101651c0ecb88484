#pragma once

#include "common/base.h"

// For states that the VM cannot go on from. Prints the message and aborts, which writes a crash report.
void fatal(const char *format, ...) PRINTF_LIKE(1) __attribute__((noreturn, cold));

// What `fatal` said, for the report. Empty until then.
enum { FATAL_MESSAGE_BYTES = 1024 };
extern char fatal_message[FATAL_MESSAGE_BYTES];
