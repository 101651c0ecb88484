// The young collection: copies what is reachable from the roots and the dirty cards out of eden and the
// `from` space, depth first, into the `to` space or the old generation.
#pragma once

#include "vm/runtime/object.h"

typedef struct YoungPlan {
  uint32_t worker_count;
  uint32_t tenuring_threshold; // Objects of this age are promoted.
  size_t survivor_bytes;       // How much of the `to` space to use.
} YoungPlan;

typedef struct YoungResult {
  size_t promoted_bytes;
  int64_t work_nanos;                        // Of processor time, for the thread that led it.
  size_t bytes_by_age[AGE_MAX + 1];          // In the survivor space.
  size_t promoted_bytes_by_age[AGE_MAX + 1]; // By the age that they had.
  // Some objects found no room and stayed where they were. All references are right, but only a full
  // collection can make the spaces usable again.
  bool failed;
} YoungResult;

YoungResult young_collect(const YoungPlan *wanted);
