// A prompt for cjmat's commands and for SQL, on one dump that stays open.
#pragma once

#include "analyzer/cli/commands.h"

// Without a terminal it reads a script, and fails in the end if any line did.
bool shell_run(Call *call);
