// The events of a moment of the past, other than steps.
#pragma once

#include "common/arena.h"
#include "vm/debug/core/report.h"
#include "vm/debug/record/replay.h"

// Gathers what a moment matches. A zeroed one is empty.
typedef struct Encounter {
  bool is_trial; // Only find out whether a request would stop here, counting nothing.
  bool would_stop;
  EventSet set;
  Arena events;
} Encounter;

// The replay stands at the moment, which is one of a visible thread.
void encounter_moment(Thread *t, Encounter *encounter, const Moment *moment);
void encounter_offer(Thread *t, Encounter *encounter, Request *request, const Event *event);
