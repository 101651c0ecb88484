#include "vm/debug/record/turns.h"

#include "common/clock.h"
#include "vm/debug/record/history.h"
#include "vm/runtime/hooks.h"

#include <unistd.h>

enum { TURN_NANOS = 2 * NANOS_PER_MILLI, RECHECK_MICROS = 50, RECHECK_IN_PAST_MICROS = 10 * 1000 };

// A Thread's memory is never freed, only reused, so its state can be read even when it has ended.
static Thread *holder;
static int64_t taken_nanos;

static bool holder_may_go_on(void) {
  const Thread *thread = load_relaxed(&holder);
  return thread && load_relaxed(&thread->state) == THREAD_RUNNING &&
         monotonic_nanos() - load_relaxed(&taken_nanos) < TURN_NANOS;
}

// Only the first in line keeps looking.
static void wait_in_line(Thread *t) {
  static Mutex line;
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&line);
  while (load_relaxed(&history.is_shown)) usleep(RECHECK_IN_PAST_MICROS);
  while (holder_may_go_on()) usleep(RECHECK_MICROS);
}

static void take_turn(Thread *t) {
  Thread *previous = NULL;
  each_thread (thread)
    if (thread == holder && !(thread->poll & POLL_TURN)) previous = thread;
  if (previous && previous != t) fetch_or(&previous->poll, POLL_TURN);
  history_switch(t, previous);
  store_relaxed(&holder, t);
  store_relaxed(&taken_nanos, monotonic_nanos());
}

static void await_turn(Thread *t) {
  fetch_and(&t->poll, ~(uint32_t)POLL_TURN);
  for (bool may_run = false; !may_run;) {
    wait_in_line(t);
    world_stop(t);
    may_run = !history.is_shown;
    if (may_run && holder) take_turn(t);
    world_resume(t);
  }
}

void turns_begin(Thread *t) {
  hooks.await_turn = await_turn;
  holder = t;
  each_thread (thread)
    if (thread != t) fetch_or(&thread->poll, POLL_TURN);
}

void turns_end(void) {
  LOCK_SCOPE(&threads_lock);
  hooks.await_turn = NULL;
  store_relaxed(&holder, NULL);
  each_thread (thread) fetch_and(&thread->poll, ~(uint32_t)POLL_TURN);
}
