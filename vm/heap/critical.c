// Critical regions hold collections off. A collection that waits for them holds new ones off in turn.
#include "vm/heap/collection.h"
#include "vm/heap/heap.h"
#include "vm/runtime/safepoint.h"

// Both are futexes.
static uint32_t threads_inside, collections_waiting;

static void await_zero(Thread *t, uint32_t *count) {
  for (uint32_t seen; (seen = load_ordered(count));) {
    BLOCKING_SCOPE(t);
    futex_wait(count, seen, NO_DEADLINE);
  }
}

void heap_enter_critical(Thread *t) {
  if (t->tlab.critical_depth++) return;
  await_zero(t, &collections_waiting);
  fetch_add(&threads_inside, 1);
}

void heap_leave_critical(Thread *t) {
  if (!t->tlab.critical_depth || --t->tlab.critical_depth) return;
  if (fetch_add(&threads_inside, -1) == 1 && load_ordered(&collections_waiting))
    futex_wake_all(&threads_inside);
}

bool world_stop_for_collection(Thread *t) {
  if (t->tlab.critical_depth || (world_is_stopped_by(t) && load_ordered(&threads_inside))) return false;
  world_stop(t);
  if (LIKELY(!load_ordered(&threads_inside))) return true;
  fetch_add(&collections_waiting, 1);
  do {
    world_resume(t);
    await_zero(t, &threads_inside);
    world_stop(t);
  } while (load_ordered(&threads_inside));
  if (fetch_add(&collections_waiting, -1) == 1) futex_wake_all(&collections_waiting);
  return true;
}
