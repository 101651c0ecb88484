// What follows `run`: the program's arguments and redirections, written as for a shell.
#pragma once

#include "debugger/control/program.h"

// Replaces those that the program had. Nothing is expanded.
bool command_line_apply(const char *text, Program *program, Error *error);
