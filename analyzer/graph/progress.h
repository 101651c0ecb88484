// How far an analysis has come. The work updates it; whoever wants to show it reads it from another thread.
#pragma once

#include "common/base.h"

#include <stdatomic.h>

typedef struct Progress {
  _Atomic(const char *) stage; // NULL while nothing is under way.
  // The stage covers this part of the whole job, in percent, and has done so many of its steps.
  atomic_uint from_percent, to_percent;
  atomic_size_t steps_done, steps;
} Progress;

static inline void progress_enter(Progress *progress, const char *stage, unsigned to_percent) {
  progress->steps = progress->steps_done = 0;
  progress->from_percent = to_percent ? progress->to_percent : 0;
  progress->to_percent = to_percent;
  progress->stage = stage;
}
