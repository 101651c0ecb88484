// The `help` command's texts, made from the table of commands.
#pragma once

#include "common/error.h"

void help_overview(void);
// Lists the commands whose name or texts have this one, ignoring case. Returns whether there are any.
bool help_search(const char *text);
// Takes a command, or the first words of several, which may be abbreviated.
bool help_on_command(const char *text, Error *error);
