#include "vm/runtime/safepoint.h"

#include "common/clock.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/solo.h"

SafepointCounts safepoint_counts;

// Under threads_lock.
static Thread *stopper;
static uint32_t stop_depth;
static int64_t stopped_at_nanos;
static Condition world_resumed;

// A futex that changes when a thread becomes safe while another waits for that.
static uint32_t arrivals;

enum {
  SPINS_BEFORE_SLEEP = 200,
  // Where fence_heavy binds only its caller, a thread that becomes safe can miss the request to say so.
  RECHECK_NANOS = NANOS_PER_MILLI / 2,
};

void safepoint_notify(void) {
  fetch_add(&arrivals, 1);
  futex_wake_all(&arrivals);
}

void safepoint_await(bool (*has_answer)(Thread *t), Thread *t) {
  for (int round = 0;; round++) {
    uint32_t seen = load_ordered(&arrivals);
    if (has_answer(t)) return;
    if (round < SPINS_BEFORE_SLEEP)
      spin_pause();
    else
      futex_wait(&arrivals, seen, monotonic_nanos() + RECHECK_NANOS);
  }
}

static bool others_are_safe(Thread *t) {
  LOCK_SCOPE(&threads_lock);
  each_thread (thread)
    if (thread != t && load_ordered(&thread->state) == THREAD_RUNNING) return false;
  return true;
}

static bool claim_world(Thread *t) {
  LOCK_SCOPE(&threads_lock);
  if (stopper || (t->poll & POLL_SUSPEND)) return false;
  store_relaxed(&stopper, t);
  each_thread (thread)
    if (thread != t) fetch_or(&thread->poll, POLL_SAFEPOINT);
  return true;
}

bool world_is_stopped_by(const Thread *t) { return load_relaxed(&stopper) == t; }

bool world_try_stop(Thread *t) {
  if (world_is_stopped_by(t)) {
    stop_depth++;
    return true;
  }
  if (!claim_world(t)) {
    safepoint_block(t);
    return false;
  }
  int64_t start_nanos = monotonic_nanos();
  fence_heavy();
  safepoint_await(others_are_safe, t);
  stop_depth = 1;
  stopped_at_nanos = monotonic_nanos();
  safepoint_counts.count++;
  safepoint_counts.stopping_nanos += stopped_at_nanos - start_nanos;
  return true;
}

void world_stop(Thread *t) {
  while (!world_try_stop(t)) continue;
}

// Under threads_lock.
static void release(Thread *thread, uint32_t reason, ThreadState next) {
  uint32_t left = fetch_and(&thread->poll, ~reason) & ~reason;
  if ((left & (POLL_SAFEPOINT | POLL_SUSPEND)) || load_relaxed(&thread->state) != THREAD_STOPPED) return;
  store_ordered(&thread->state, next);
  futex_wake_all(&thread->state);
}

static void resume(Thread *t UNUSED, ThreadState next) {
  assert(world_is_stopped_by(t));
  if (--stop_depth) return;
  safepoint_counts.stopped_nanos += monotonic_nanos() - stopped_at_nanos;
  LOCK_SCOPE(&threads_lock);
  store_relaxed(&stopper, NULL);
  each_thread (thread) release(thread, POLL_SAFEPOINT, next);
  condition_broadcast(&world_resumed);
}

void world_resume(Thread *t) { resume(t, THREAD_RUNNING); }
void world_resume_lazily(Thread *t) { resume(t, THREAD_BLOCKED); }

void thread_suspend(Thread *thread) {
  fetch_or(&thread->poll, POLL_SUSPEND);
  monitor_pass_turn(thread);
}

void thread_resume(Thread *thread) { release(thread, POLL_SUSPEND, THREAD_RUNNING); }

static bool must_stop(Thread *t) {
  if (!(load_acquire(&t->poll) & (POLL_SAFEPOINT | POLL_SUSPEND))) return false;
  LOCK_SCOPE(&threads_lock);
  if (stopper == t || !(load_relaxed(&t->poll) & (POLL_SAFEPOINT | POLL_SUSPEND))) return false;
  store_ordered(&t->state, THREAD_STOPPED);
  return true;
}

static void block_while_stopped(Thread *t) {
  while (must_stop(t)) {
    safepoint_notify();
    while (load_ordered(&t->state) == THREAD_STOPPED) futex_wait(&t->state, THREAD_STOPPED, NO_DEADLINE);
    if (exchange(&t->state, THREAD_RUNNING) == THREAD_RUNNING) return;
  }
}

void safepoint_block(Thread *t) {
  block_while_stopped(t);
  while (UNLIKELY(load_acquire(&t->poll) & POLL_SOLO)) {
    solo_end(t);
    block_while_stopped(t);
  }
  if (UNLIKELY(load_relaxed(&t->poll) & POLL_TURN)) hooks.await_turn(t);
}

void safepoint_admit(Thread *thread) {
  while (!current_thread && stopper) condition_wait(&world_resumed, &threads_lock);
  if (stopper) fetch_or(&thread->poll, POLL_SAFEPOINT);
  solo_admit(thread);
  if (hooks.await_turn) fetch_or(&thread->poll, POLL_TURN);
}
