// Critical regions hold collections off. A collection that waits for them holds new ones off in turn. Threads
// enter and leave while running, so a stopped world shows exactly who is inside, and neither needs an atomic
// step.
#include "vm/heap/collection.h"
#include "vm/heap/heap.h"
#include "vm/runtime/safepoint.h"

// Both are futexes. Departures count only while a collection waits.
static uint32_t collections_waiting, departures;

static void await_change(Thread *t, uint32_t *word, uint32_t seen) {
  BLOCKING_SCOPE(t);
  futex_wait(word, seen, NO_DEADLINE);
}

void heap_enter_critical(Thread *t) {
  for (uint32_t seen; !t->tlab.critical_depth && UNLIKELY(seen = load_relaxed(&collections_waiting));)
    await_change(t, &collections_waiting, seen);
  t->tlab.critical_depth++;
}

void heap_leave_critical(Thread *t) {
  if (!t->tlab.critical_depth || --t->tlab.critical_depth || LIKELY(!load_relaxed(&collections_waiting)))
    return;
  fetch_add(&departures, 1);
  futex_wake_all(&departures);
}

static bool any_thread_is_inside(void) {
  each_thread (thread)
    if (thread->tlab.critical_depth) return true;
  return false;
}

bool critical_regions_can_end(const Thread *t) {
  return !t->tlab.critical_depth && !(world_is_stopped_by(t) && any_thread_is_inside());
}

void critical_regions_await(Thread *t) {
  if (LIKELY(!any_thread_is_inside())) return;
  fetch_add(&collections_waiting, 1);
  do {
    uint32_t seen = load_ordered(&departures);
    world_resume(t);
    await_change(t, &departures, seen);
    world_stop(t);
  } while (any_thread_is_inside());
  if (fetch_add(&collections_waiting, -1) == 1) futex_wake_all(&collections_waiting);
}

bool world_stop_for_collection(Thread *t) {
  if (!critical_regions_can_end(t)) return false;
  world_stop(t);
  critical_regions_await(t);
  return true;
}
