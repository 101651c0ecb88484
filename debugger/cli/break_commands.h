// What other commands that take a location share with `break`.
#pragma once

#include "debugger/cli/shell.h"
#include "debugger/control/resolve.h"

// A bare line number is in the file shown last, or in the main class's. No text means the selected frame's
// line.
bool resolve_location(Shell *shell, Breakpoint *breakpoint, const char *text, Resolution *resolution);
