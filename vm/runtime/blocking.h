// Sleeping, parking and interrupts.
#pragma once

#include "vm/runtime/thread.h"

// Throws InterruptedException.
bool thread_sleep(Thread *t, int64_t nanos);
// Unsafe.park: an absolute time is in milliseconds since the epoch, a relative one in nanoseconds, 0 for
// ever.
void thread_park(Thread *t, bool absolute, int64_t time);

// Leaves that take a java.lang.Thread and do nothing unless it is alive.
void thread_unpark(Object *thread);
// Sets Thread.interrupted too.
void thread_interrupt(Object *thread);
// Thread.stop: the thread throws at its next poll in Java code.
void thread_throw_async(Object *thread, Object *exception);

// Leaf. Clears the current thread's interrupt and says whether it was set.
bool thread_take_interrupt(Thread *t);
// Leaf. Makes a thread that waits on its `wakeups` look again.
void thread_wake(Thread *thread);

// Blocks until `done`, which runs in the running state, says so. Returns false if the deadline came first.
bool thread_await(Thread *t, bool (*done)(Thread *t, void *context), void *context, int64_t deadline_nanos);
// Leaves.
bool thread_is_interrupted(const Thread *t);
int64_t deadline_after(int64_t amount, int64_t nanos_per_unit);
