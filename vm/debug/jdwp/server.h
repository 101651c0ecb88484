// The threads that wait for debuggers and serve them.
#pragma once

#include "vm/debug/jdwp/agent_options.h"
#include "vm/runtime/types.h"

// Listens or connects as the options say, and returns when the program may start. If no connection can be
// made, it says why and ends the process.
void server_start(Thread *t, const AgentOptions *options);
// Serves a debugger that is about to send its handshake on this socket. Takes the socket over.
void server_adopt(Thread *t, int socket);
