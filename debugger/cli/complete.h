// What Tab can complete: commands, files, classes, methods, variables and fields. None of the program's code
// runs.
#pragma once

#include "debugger/cli/shell.h"

typedef struct Completions {
  size_t start;       // Where the part of the line begins that each candidate would replace.
  Strings candidates; // Sorted and different. The caller destroys the vector; the texts last until the next
                      // command.
} Completions;

Completions complete_line(Shell *shell, const char *line);
