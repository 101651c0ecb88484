#pragma once

#include "common/base.h"

#include <time.h>

enum { NANOS_PER_MILLI = 1000 * 1000, NANOS_PER_SECOND = 1000 * NANOS_PER_MILLI };

static inline int64_t clock_nanos(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

static inline int64_t monotonic_nanos(void) { return clock_nanos(CLOCK_MONOTONIC); }
