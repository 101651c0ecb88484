// Lets one thread run at a time, so that the journal has a single order. A thread that wants to run takes the
// turn, by stopping the world, once the one that has it has blocked or has run for long enough.
#pragma once

#include "vm/runtime/types.h"

// With the world stopped. The current thread has the first turn.
void turns_begin(Thread *t);
void turns_end(void);
