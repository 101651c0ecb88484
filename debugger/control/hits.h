// Decides what an event means for the breakpoints: conditions, ignore counts, dprintf, and the old and new
// values of watchpoints. On cjvm, the first hit also moves a condition or a dprintf into the VM.
#pragma once

#include "debugger/control/stop.h"

// The VM reports a write before it happens. As in gdb the program stops after it, at a trap on the next
// instruction.
typedef struct PendingAccess {
  Request trap;
  int breakpoint_number;
  Hit hit;
} PendingAccess;

// Adds to the stop's hits if the program should stop.
void hits_judge(Debugger *debugger, const Event *event, Stop *stop);
// A Target's on_collected, whose context is the Debugger.
void hits_print_collected(void *context, const Event *event, const Value *values, size_t count,
                          const char *failure);
void hits_drop_pending(Debugger *debugger);
