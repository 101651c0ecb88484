// Stopping the world, suspending single threads, and the changes of thread state that make both possible.
// There is no VM thread: whoever needs the world stopped does the work on its own stack.
#pragma once

#include "vm/runtime/thread.h"

// Returns when every other thread is safe. They stay so until the matching resume. Calls nest. Another
// thread's stop may come first, so this is a safepoint.
void world_stop(Thread *t);
// Returns false, having waited it out, if another thread's stop or a suspension came first.
bool world_try_stop(Thread *t);
// Each thread gets at least to its next poll, however soon the world is stopped again.
void world_resume(Thread *t);
// Threads stay safe until they get a processor, so the next stop need not wait for each to have had one.
void world_resume_lazily(Thread *t);
// Whether the caller has stopped the world.
bool world_is_stopped_by(const Thread *t);

// With the world stopped, or on oneself. A suspended thread stays safe: it blocks at its next poll or return
// to the running state, until it is resumed. Counting nested suspensions is the caller's business.
void thread_suspend(Thread *thread);
// Needs only threads_lock.
void thread_resume(Thread *thread);

void safepoint_block(Thread *t);
// Wakes those in safepoint_await.
void safepoint_notify(void);
// Waits, without becoming safe, for other threads to answer a poll.
void safepoint_await(bool (*has_answer)(Thread *t), Thread *t);

static inline void safepoint_poll(Thread *t) {
  if (UNLIKELY(load_ordered(&t->poll) & (POLL_SAFEPOINT | POLL_SUSPEND | POLL_TURN | POLL_SOLO)))
    safepoint_block(t);
}

// From running to THREAD_NATIVE or THREAD_BLOCKED.
static inline void thread_become_safe(Thread *t, ThreadState state) {
  store_release(&t->state, state);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (UNLIKELY(load_relaxed(&t->poll) & (POLL_SAFEPOINT | POLL_SOLO))) safepoint_notify();
}

// Whoever sets a poll and then relies on a thread being safe runs fence_heavy in between.
static inline void thread_become_running(Thread *t) {
  store_relaxed(&t->state, THREAD_RUNNING);
  fence_light();
  safepoint_poll(t);
}

static inline Thread *blocking_begin(Thread *t) {
  thread_become_safe(t, THREAD_BLOCKED);
  return t;
}
static inline void blocking_end(Thread **t) { thread_become_running(*t); }
// The thread is safe until the end of the block. Open it before a LOCK_SCOPE, so that the mutex is released
// first.
#define BLOCKING_SCOPE(t) Thread *blocking_ __attribute__((cleanup(blocking_end), unused)) = blocking_begin(t)

typedef struct SafepointCounts {
  uint64_t count;
  int64_t stopping_nanos, stopped_nanos;
} SafepointCounts;
extern SafepointCounts safepoint_counts;

// Under threads_lock, for a thread about to join the list. A caller that is not a running thread first waits
// out any stop of the world.
void safepoint_admit(Thread *thread);
