// Ending the process when the VM cannot go on.
#pragma once

#include "common/base.h"

// For a fault in the VM or in native code. Prints the message and aborts, which writes a crash report.
void fatal(const char *format, ...) PRINTF_LIKE(1) __attribute__((noreturn, cold));
// The same where the cause lies outside the VM, such as a lack of memory or a broken JDK, so that a report
// would tell nothing. Exits with status 1.
void cannot_continue(const char *format, ...) PRINTF_LIKE(1) __attribute__((noreturn, cold));

// What `fatal` said, for the report. Empty until then.
enum { FATAL_MESSAGE_BYTES = 1024 };
extern char fatal_message[FATAL_MESSAGE_BYTES];
