// Making a connection with a debugger over TCP. These block, so call them from a thread that is safe. Those
// that return a socket return -1 on failure.
#pragma once

#include "vm/debug/jdwp/agent_options.h"

// Replaces the port in `agent` with the one that it got.
int transport_listen(AgentOptions *agent, Error *error);
// A timeout of 0 is for ever.
int transport_accept(int listener, int timeout_millis, Error *error);
int transport_connect(const AgentOptions *agent, Error *error);
// Closes the socket on failure.
bool transport_handshake(int socket, Error *error);
