// Ctrl-C. The signal only raises a flag; whatever waits for the VM polls it and decides what to give up.
#pragma once

#include "common/base.h"

// The longest that any wait goes without looking at the flag.
enum { INTERRUPT_POLL_MILLIS = 50 };

void interrupt_install(void);
bool interrupt_pending(void);
// At any time so far.
bool interrupt_has_come(void);
// Lowers the flag and returns whether it was raised.
bool interrupt_take(void);
// Whether SIGTERM or SIGHUP has come. They interrupt for good, so that the debugger can clean up and end.
bool interrupt_is_final(void);
