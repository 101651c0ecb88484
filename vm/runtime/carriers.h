// The OS threads under Java threads. One that has carried a virtual thread waits a moment for the next, since
// programs start those by the thousand and expect it to be cheap.
#pragma once

#include "common/base.h"

#include <pthread.h>

typedef struct Load {
  void (*run)(void *argument);
  void *argument;
  size_t stack_bytes;
  bool may_share; // Whether other loads may run on its OS thread before and after it.
} Load;

// Sets *id before the load runs. Returns false if the system has no thread to give.
bool carrier_start(Load load, pthread_t *id);
