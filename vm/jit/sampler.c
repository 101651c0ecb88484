#include "vm/jit/sampler.h"

#include "common/clock.h"
#include "vm/runtime/solo.h"

// The pause grows while samples find nothing new, so a program that is idle or warm is left alone.
enum {
  SHORTEST_PAUSE_NANOS = NANOS_PER_MILLI / 2,
  LONGEST_PAUSE_NANOS = 200 * NANOS_PER_MILLI,
  SAMPLES_WHEN_BUSY = 4
};

static bool found_candidate;

int64_t sampler_tick(void) {
  static int64_t due_nanos, pause_nanos = SHORTEST_PAUSE_NANOS;
  int64_t now_nanos = monotonic_nanos();
  if (now_nanos < due_nanos) return due_nanos;
  pause_nanos = exchange(&found_candidate, false) ? SHORTEST_PAUSE_NANOS
                                                  : MIN(pause_nanos + pause_nanos / 8, LONGEST_PAUSE_NANOS);
  solo_offer();
  LOCK_SCOPE(&threads_lock);
  each_thread (thread)
    if (!thread->internal && load_relaxed(&thread->state) == THREAD_RUNNING)
      fetch_or(&thread->poll, POLL_SAMPLE);
  return due_nanos = now_nanos + pause_nanos;
}

bool sampler_take_request(Thread *t) {
  return (load_relaxed(&t->poll) & POLL_SAMPLE) &&
         (fetch_and(&t->poll, ~(uint32_t)POLL_SAMPLE) & POLL_SAMPLE);
}

bool sampler_count(CompiledCode *code) {
  if (!code || !code->is_thrifty) return false;
  store_relaxed(&found_candidate, true);
  return ++code->sample_count == SAMPLES_WHEN_BUSY;
}
