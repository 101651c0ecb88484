// Letting the program run until there is a reason to stop. Each function that succeeds fills in the Stop,
// whose `hits` the caller destroys, and selects the frame to show.
#pragma once

#include "debugger/control/motion.h"
#include "debugger/control/stop.h"

// The direction is that which debugger_set_direction chose last.
bool run_continue(Debugger *debugger, Stop *stop);
// In the selected frame.
bool run_motion(Debugger *debugger, MotionKind kind, Stop *stop);
// Runs until an internal breakpoint, which it takes over, is hit or the selected frame returns.
bool run_to_location(Debugger *debugger, Breakpoint *breakpoint, bool in_inner_frames, Stop *stop);
// Makes the selected frame return at once. `value` is ignored for a void method.
bool run_return(Debugger *debugger, Value value, Stop *stop);
// Discards the selected frame and calls its method again.
bool run_reenter(Debugger *debugger, Stop *stop);
// Stops a program that is running, as Ctrl-C does.
void run_interrupt(Debugger *debugger, Stop *stop);
