// What the interpreter shares with the commands for scripts.
#pragma once

#include "debugger/cli/shell.h"

// Runs its body with the words of `arguments` in place of $arg0, $arg1, ... and their number in place of
// $argc.
bool user_command_run(Shell *shell, const UserCommand *command, const char *arguments);
