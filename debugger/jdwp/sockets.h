// The TCP sockets that JDWP runs over. Each function returns a descriptor, or -1 with the error set.
#pragma once

#include "common/error.h"

// Takes HOST:PORT, [IPv6]:PORT, or a bare PORT on this machine.
int socket_connect(const char *address, Error *error);
// Listens on a free loopback port, for a VM that we launch.
int socket_listen(int *port, Error *error);
int socket_accept(int listener, Error *error);
