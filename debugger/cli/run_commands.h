// What the command line shares with the commands that run the program.
#pragma once

#include "debugger/cli/shell.h"

// Attaches by address, or by process id if that is NULL, and shows where the program is.
bool shell_attach(Shell *shell, const char *address, int pid);
