// Leaving frames at a debugger's wish: popping them, and returning early. The thread does it itself, in
// stepping mode, so it makes no difference whether the frames were compiled.
#pragma once

#include "common/jdwp.h"
#include "vm/debug/core/threads.h"
#include "vm/debug/core/values.h"

// These two need the world stopped and the thread suspended.

// The thread runs until it stands before the call of the oldest popped frame, and then replies.
JdwpError departure_pop(Thread *t, DebugThread *thread, uint32_t count, uint32_t packet_id);
// Takes effect when the thread is resumed.
JdwpError departure_return(Thread *t, DebugThread *thread, HeldValue result);
// The debugger has gone, and awaits no reply.
void departure_abandon(DebugThread *thread);

typedef enum DepartureProgress {
  DEPARTURE_NONE,    // There is nothing to do here.
  DEPARTURE_LEAVING, // The top frame goes as soon as the interpreter is back in control.
  DEPARTURE_ARRIVED, // The frames have been popped, and the debugger has resumed the thread since.
} DepartureProgress;

// Leaf, on the thread itself. Whether its top frame is to be left.
bool departure_is_due(const Thread *t);
// On the thread itself, before an instruction or at a throw.
DepartureProgress departure_advance(Thread *t);
