// Writing breakpoints as the commands that make them again.
#pragma once

#include "debugger/control/debugger.h"

// Replaces only a file that holds saved breakpoints.
bool breakpoints_save(Debugger *debugger, const char *path);
