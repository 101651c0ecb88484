// What lets people look into a running VM: logs, counters, dumps, and the socket for the JDK's tools.
#pragma once

#include "common/error.h"
#include "vm/runtime/types.h"

// Straight after heap_init. Opens the logs, and fails for a bad -Xlog.
bool service_prepare(Error *error);
// Once the VM has booted.
void service_init(Thread *t);
// When the VM halts.
void service_exit(Thread *t);
// SIGQUIT, on an ordinary thread: a tool wants to attach, or else the user wants a thread dump.
void service_on_quit_signal(Thread *t);
