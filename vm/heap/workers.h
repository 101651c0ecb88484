// The collector's helper threads, started when first needed. The thread that asked for the collection is
// worker 0, and never waits for a helper to wake: a job must be one that any of its workers could finish
// alone.
#pragma once

#include "common/base.h"

enum { MAX_WORKERS = 64 };

// Runs job(0) here, and job(1) to job(count - 1) on those helpers that wake before it returns. Then waits
// for them.
void workers_run(uint32_t count, void (*job)(uint32_t worker));

// Whether helpers were lately kept waiting for a processor. Asking uses up some of that memory, so that they
// get another try.
bool workers_lack_processors(void);

// In a forked child, which has none of the parent's helpers.
void workers_forget(void);

// For a loop that waits for another worker. `spins` starts at 0.
void workers_back_off(uint32_t *spins);
