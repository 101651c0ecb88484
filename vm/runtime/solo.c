#include "vm/runtime/solo.h"

#include "common/clock.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"

// Offers take at most one part in this many of the time. Ending a solo costs about as much as beginning it.
enum { OFFER_SHARE = 100, LONGEST_OFFER_NANOS = NANOS_PER_MILLI };

static Thread *soloist; // Changes under threads_lock, which the static functions need.
static int64_t next_offer_nanos;

static Thread *only_runner(void) {
  Thread *runner = NULL;
  each_thread (thread) {
    if (load_ordered(&thread->state) != THREAD_RUNNING || load_relaxed(&thread->only_reads)) continue;
    if (runner) return NULL;
    runner = thread;
  }
  return runner;
}

static void finish(void) {
  store_relaxed(&soloist->is_solo, false);
  store_relaxed(&soloist, NULL);
  each_thread (thread) fetch_and(&thread->poll, ~(uint32_t)POLL_SOLO);
  safepoint_notify();
}

static void try_begin(void) {
  Thread *runner = soloist ? NULL : only_runner();
  if (!runner) return;
  store_relaxed(&soloist, runner);
  each_thread (thread)
    if (thread != runner) solo_admit(thread);
  fence_heavy();
  if (only_runner() == runner)
    store_release(&runner->is_solo, true);
  else
    finish();
}

void solo_offer(void) {
  if (!flags.UseSolos || load_relaxed(&soloist)) return;
  int64_t start_nanos = monotonic_nanos();
  if (start_nanos < load_relaxed(&next_offer_nanos)) return;
  LOCK_SCOPE(&threads_lock);
  try_begin();
  store_relaxed(&next_offer_nanos,
                start_nanos + MIN(monotonic_nanos() - start_nanos, LONGEST_OFFER_NANOS) * OFFER_SHARE);
}

// A soloist that is safe, once it has been asked, will answer before it touches the heap again.
static bool has_ended(Thread *t) {
  if (!(load_acquire(&t->poll) & POLL_SOLO) || (load_relaxed(&t->poll) & POLL_SAFEPOINT)) return true;
  LOCK_SCOPE(&threads_lock);
  if (!soloist) return true;
  if (soloist != t && !(fetch_or(&soloist->poll, POLL_SOLO) & POLL_SOLO)) fence_heavy();
  if (soloist != t && load_ordered(&soloist->state) == THREAD_RUNNING) return false;
  finish();
  return true;
}

void solo_end(Thread *t) { safepoint_await(has_ended, t); }

void solo_admit(Thread *thread) {
  if (soloist && !load_relaxed(&thread->only_reads)) fetch_or(&thread->poll, POLL_SOLO);
}

void solo_dismiss(const Thread *thread) {
  if (thread == soloist) finish();
}
