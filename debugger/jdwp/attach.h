// The client side of the JVM's attach mechanism: a Unix socket, private to the VM's user, that takes one
// operation per connection. cjvm has an operation that turns the connection into a JDWP one.
#pragma once

#include "common/buffer.h"

#include <sys/types.h>

// Returns a socket on which the JDWP handshake comes next, or -1.
int attach_for_jdwp(pid_t pid, Error *error);
// Runs an operation with two arguments, and appends the VM's answer.
bool attach_run(pid_t pid, const char *operation, const char *first, const char *second, Buffer *answer,
                Error *error);
// Cleans up after a VM that was killed.
void attach_remove_socket(pid_t pid);
