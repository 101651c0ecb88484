// Spreads independent tasks over the processors that this process may use.
#pragma once

#include "common/base.h"

#include <semaphore.h>

typedef void ParallelTask(void *context, size_t index);

unsigned parallel_width(void);
// Calls `task` for each index below `count`, starting them in order, and returns when all have ended. The
// calling thread takes part.
void parallel_for(size_t count, ParallelTask *task, void *context);
// The same on at most `width` threads.
void parallel_for_on(unsigned width, size_t count, ParallelTask *task, void *context);

// Returns whether the semaphore was posted in time. For a thread that does something now and then until told
// to stop.
bool wait_millis(sem_t *semaphore, unsigned millis);
