// The `help` command's texts, made from the table of commands.
#pragma once

#include "common/error.h"

void help_overview(void);
// Takes a command, or the first words of several, which may be abbreviated.
bool help_on_command(const char *text, Error *error);
