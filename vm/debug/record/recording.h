// Recording the program, so that a debugger can run it backwards. All need the world stopped.
#pragma once

#include "common/jdwp.h"
#include "vm/runtime/types.h"

// A budget of 0 means the default.
JdwpError recording_start(Thread *t, size_t budget_bytes);
// Returns to the present first. Does nothing unless recording, like the next two.
void recording_stop(Thread *t);
// After a debugger has changed a local variable.
void recording_notice_edit(Thread *t);
// After methods have been given new bodies, which the history cannot be replayed with.
void recording_restart(Thread *t);

JdwpError recording_set_direction(bool backwards);
// Whether resuming means recording_travel. All threads are then suspended.
bool recording_wants_travel(void);
void recording_travel(Thread *t);

typedef struct RecordingStatus {
  bool is_active, is_in_past, has_dropped;
  size_t size_bytes, budget_bytes;
} RecordingStatus;

RecordingStatus recording_status(void);
// Leaves that need no stopped world.
bool recording_is_active(void);
bool recording_is_in_past(void);
