// A debugger's visit, from the handshake until it leaves or the connection is lost. Afterwards the program
// runs on as if there had been none.
#pragma once

#include "common/jdwp.h"
#include "vm/runtime/types.h"

// On an internal thread. Takes the socket over, and serves it unless there is a debugger already.
void session_serve(Thread *t, int socket);

// Leaf. Makes the next session begin with a VM_START event in the current thread. Returns false if there is
// a debugger already, or another thread is waiting for one.
bool session_expect(Thread *t, JdwpSuspendPolicy policy);
// After that, blocks until the session has begun and the thread is not suspended.
void session_await(Thread *t);
