#include "vm/runtime/blocking.h"

#include "common/clock.h"
#include "vm/runtime/access.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/safepoint.h"
#include "vm/runtime/solo.h"

#include <sched.h>

// Waking a thread that sleeps takes about half of the first.
enum { SPIN_NANOS = 40000, FEWEST_WAITS_BETWEEN_MISSES = 4, MOST_WAITS_BETWEEN_MISSES = 256 };

void thread_wake(Thread *thread) {
  fetch_add(&thread->wakeups, 1);
  if (load_ordered(&thread->is_asleep)) futex_wake_all(&thread->wakeups);
}

// Threads that take turns quickly then never sleep. One that has spun in vain tries ever more rarely.
static bool spin_until_woken(Thread *t, uint32_t seen, int64_t deadline_nanos) {
  if (t->waits_since_miss < t->spin_backoff + FEWEST_WAITS_BETWEEN_MISSES) {
    t->waits_since_miss++;
    return false;
  }
  for (int64_t end_nanos = MIN(monotonic_nanos() + SPIN_NANOS, deadline_nanos);
       monotonic_nanos() < end_nanos;) {
    spin_pause();
    if (load_acquire(&t->wakeups) == seen) continue;
    t->spin_backoff = 0;
    return true;
  }
  t->waits_since_miss = 0;
  t->spin_backoff = MIN(2 * t->spin_backoff + 1, MOST_WAITS_BETWEEN_MISSES);
  return false;
}

bool thread_await(Thread *t, bool (*done)(Thread *t, void *context), void *context, int64_t deadline_nanos) {
  for (;;) {
    uint32_t seen = load_ordered(&t->wakeups);
    if (done(t, context)) return true;
    if (deadline_nanos != NO_DEADLINE && monotonic_nanos() >= deadline_nanos) return false;
    BLOCKING_SCOPE(t);
    if (spin_until_woken(t, seen, deadline_nanos)) continue;
    solo_offer();
    store_ordered(&t->is_asleep, true);
    futex_wait(&t->wakeups, seen, deadline_nanos);
    store_relaxed(&t->is_asleep, false);
  }
}

int64_t deadline_after(int64_t amount, int64_t nanos_per_unit) {
  int64_t deadline;
  bool overflows = __builtin_mul_overflow(amount, nanos_per_unit, &deadline) ||
                   __builtin_add_overflow(deadline, monotonic_nanos(), &deadline);
  return overflows ? NO_DEADLINE : deadline;
}

bool thread_is_interrupted(const Thread *t) {
  return t->object && field_byte(t->object, OFFSET(Thread, interrupted));
}

bool thread_take_interrupt(Thread *t) {
  if (!thread_is_interrupted(t)) return false;
  field_set_byte(t->object, OFFSET(Thread, interrupted), false);
  return true;
}

static void await_as(Thread *t, ThreadStatus status, bool (*done)(Thread *t, void *context),
                     int64_t deadline_nanos) {
  ThreadStatus before = t->status;
  int64_t start_nanos = monotonic_nanos();
  t->waited_count++;
  thread_set_status(t, status);
  thread_await(t, done, NULL, deadline_nanos);
  thread_set_status(t, before);
  t->waited_nanos += monotonic_nanos() - start_nanos;
}

static bool sleep_is_over(Thread *t, void *context UNUSED) { return thread_is_interrupted(t); }

bool thread_sleep(Thread *t, int64_t nanos) {
  if (nanos)
    await_as(t, STATUS_SLEEPING, sleep_is_over, deadline_after(nanos, 1));
  else
    sched_yield();
  return !thread_take_interrupt(t) || throw_new(t, JAVA_LANG "InterruptedException", "sleep interrupted");
}

static bool park_is_over(Thread *t, void *context UNUSED) {
  return exchange(&t->park_permit, false) || thread_is_interrupted(t);
}

void thread_park(Thread *t, bool absolute, int64_t time) {
  if (park_is_over(t, NULL) || time < 0 || (absolute && time == 0)) return;
  int64_t deadline_nanos = NO_DEADLINE;
  if (absolute)
    deadline_nanos = deadline_after(time - clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI, NANOS_PER_MILLI);
  else if (time)
    deadline_nanos = deadline_after(time, 1);
  await_as(t, time ? STATUS_PARKED_TIMED : STATUS_PARKED, park_is_over, deadline_nanos);
}

void thread_unpark(Object *thread) {
  Thread *target = thread_of(thread);
  if (target && !exchange(&target->park_permit, true)) thread_wake(target);
}

void thread_interrupt(Object *thread) {
  field_set_byte(thread, OFFSET(Thread, interrupted), true);
  Thread *target = thread_of(thread);
  if (!target) return;
  store_ordered(&target->park_permit, true);
  thread_wake(target);
}

void thread_throw_async(Object *thread, Object *exception) {
  LOCK_SCOPE(&threads_lock);
  Thread *target = thread_of(thread);
  if (!target) return;
  store_release(&target->async_exception, exception);
  fetch_or(&target->poll, POLL_ASYNC_EXCEPTION);
  thread_interrupt(thread);
}
