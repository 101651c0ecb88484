// Telling the user why and where the program stopped.
#pragma once

#include "debugger/cli/shell.h"
#include "debugger/control/stop.h"

// Also deletes temporary breakpoints that were hit, queues their commands, and destroys the stop's list of
// hits.
void report_stop(Shell *shell, Stop *stop);
// Records a value in the history and shows it after "$1 = ".
void show_recorded_value(Shell *shell, Value value, const Format *format);
// Returns false if the expression has no value here.
bool show_display(Shell *shell, const Display *display);
// "Breakpoint", "Temporary breakpoint", "Watchpoint" and so on.
const char *breakpoint_title(const Breakpoint *breakpoint);
