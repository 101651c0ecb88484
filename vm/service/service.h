// What lets people look into a running VM: logs, counters, dumps, and the socket for the JDK's tools.
#pragma once

#include "common/error.h"
#include "vm/runtime/types.h"

// Straight after heap_init. Opens the logs, and fails for a bad -Xlog.
bool service_prepare(Error *error);
// Once the VM has booted.
void service_init(Thread *t);
// When the VM halts, with the world stopped.
void service_exit(void);
// What SIGQUIT asks for: a thread dump on standard output, and what else the flags say.
void service_print_state(Thread *t);
