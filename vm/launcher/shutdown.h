// The ways in which the VM ends. Runtime.halt is the third.
#pragma once

#include "vm/runtime/types.h"

// DestroyJavaVM: waits for the other threads that are not daemons, runs the shutdown hooks, and stops the
// daemons for good. The caller is no longer attached afterwards.
void shutdown_when_idle(Thread *t);
// Ends the process with status 1, after a failed start.
void shutdown_abandon(void) __attribute__((noreturn));
