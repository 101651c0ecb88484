// Why the program stopped. What a Stop refers to lasts until the next command.
#pragma once

#include "debugger/control/breakpoints.h"

typedef enum StopReason {
  STOP_NONE,
  STOP_ARRIVED, // A step, `finish` or `until` is complete.
  STOP_HIT,
  STOP_UNCAUGHT_EXCEPTION,
  STOP_OUT_OF_MEMORY,
  STOP_INTERRUPTED,
  STOP_HISTORY_END,
  STOP_ENDED,
} StopReason;

typedef struct Hit {
  Breakpoint *breakpoint;
  const char *failure; // Why its condition or dprintf could not be evaluated, or NULL.
  // For a watchpoint. After a read, only `new_value` is set.
  Value old_value, new_value;
  Location access;
} Hit;

typedef struct Stop {
  StopReason reason;
  uint64_t thread;
  VEC(Hit) hits;
  Value exception;
  bool changed_frame;
  Value returned; // By the method that was finished; its tag is 0 if there is nothing to show.
  JdwpHistoryEnd history_end;
  const char *ending; // How the program ended.
} Stop;
