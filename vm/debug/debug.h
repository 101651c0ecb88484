// Debuggers and agents, as the launcher and the services see them.
#pragma once

#include "common/error.h"
#include "vm/runtime/types.h"

// Before any Java code runs. Loads agents, and fails for bad options.
bool debug_init(Thread *t, Error *error);
// Once the VM has booted. May wait for a debugger.
void debug_vm_started(Thread *t);
// The VM is about to halt.
void debug_vm_dying(Thread *t);

// Whether a debugger is connected.
bool debug_has_debugger(void);
// Takes over a socket of the VM's own user, on which a debugger is about to send its handshake.
void debug_attach(Thread *t, int socket);
// For an OutOfMemoryError with this message. Unless a debugger is there already, waits for one and lets it
// find all threads suspended.
void debug_await_debugger(Thread *t, const char *message);
