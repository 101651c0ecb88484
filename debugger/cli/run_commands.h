// What the command line shares with the commands that run the program.
#pragma once

#include "debugger/cli/shell.h"

// Takes over a connection to a VM, or fails for -1. Stops the program and shows where it is.
bool shell_attach(Shell *shell, int socket);
