// gdb's scheduler locking: while one thread moves, the others stay where they are. Each gets a suspension of
// its own on top of the VM's, and the events at which some of them have stopped wait until afterwards.
#pragma once

#include "debugger/target/events.h"

// A zeroed HeldThreads holds nothing.
typedef struct HeldThreads {
  Map ids;
  VEC(Event) postponed;
} HeldThreads;

// The VM must be suspended for these two. Threads that start in between are not held.
void held_threads_take(HeldThreads *others, Target *target, uint64_t thread);
void held_threads_release(HeldThreads *others, Target *target);

// Takes their events out of the target's queue. HotSpot may still send some after they were held.
void held_threads_postpone_events(HeldThreads *others, Target *target);
