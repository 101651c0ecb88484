// Recording on cjvm, so that the program can be run backwards.
#pragma once

#include "debugger/control/debugger.h"

typedef struct RecordStatus {
  bool recording, in_past, has_dropped;
  uint64_t used_bytes, limit_bytes;
} RecordStatus;

// A limit of 0 takes the VM's default.
bool record_start(Debugger *debugger, uint64_t limit_bytes);
// Returns to the present and drops the history.
bool record_stop(Debugger *debugger);
bool record_status(Debugger *debugger, RecordStatus *status);
// For the next time that the program is resumed. Forwards always succeeds without a recording.
bool debugger_set_direction(Debugger *debugger, bool backwards);
