// Most programs run one thread most of the time. That thread is then given a solo: every other is kept at its
// next return to the running state until the soloist has polled. Meanwhile the soloist's locks, atomic
// updates and volatile stores in the heap need no bus lock or fence, which makes them several times cheaper.
//
// Thread.is_solo says so. It may become true at any moment, but false only at a safepoint.
#pragma once

#include "vm/runtime/thread.h"

// Begins a solo if only one thread is running. Does nothing when it has tried lately, so call it whenever one
// may be left. The caller does not hold threads_lock.
void solo_offer(void);
// Answers POLL_SOLO. Returns early if the world is to be stopped.
void solo_end(Thread *t);

// Under threads_lock, for a thread that joins or leaves the list.
void solo_admit(Thread *thread);
void solo_dismiss(const Thread *thread);
