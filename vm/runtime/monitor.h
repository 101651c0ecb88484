// Java's monitors. A lock is two bits in the header and an entry on its owner's lock stack. A thread that has
// spun in vain inflates it: it joins a queue in a side table, and marks the header so that the owner looks
// there when it leaves. The lock is thin again as soon as its queue is empty, so nothing is allocated and
// nothing needs deflating.
#pragma once

#include "vm/runtime/object.h"
#include "vm/runtime/thread.h"

// `frame` is as in HeldLock. Never throws.
void monitor_enter(Thread *t, Object *object, const void *frame);
// Leaf. Returns false, and throws nothing, if the thread does not hold the monitor.
bool monitor_exit(Thread *t, Object *object);

// Changes the lock bits if they are as expected.
static inline bool monitor_swap_bits(const Thread *t, Object *object, uint32_t from, uint32_t to) {
  uint32_t status = load_relaxed(&object->status);
  if ((status & LOCK_MASK) != from) return false;
  if (!load_relaxed(&t->is_solo)) return compare_exchange(&object->status, &status, status - from + to);
  store_relaxed(&object->status, status - from + to);
  return true;
}

// The fast paths, which compiled code mirrors. A repeated acquisition is one more entry on the lock stack;
// Both are leaves that return false when they did
// nothing.
static inline bool monitor_try_enter(Thread *t, Object *object, const void *frame) {
  if (UNLIKELY(t->locks_top == t->locks_end)) return false;
  // The stack begins after an entry for no object.
  bool is_first = t->locks_top[-1].object != object;
  if (is_first && !monitor_swap_bits(t, object, LOCK_FREE, LOCK_THIN)) return false;
  *t->locks_top++ = (HeldLock){object, frame, is_first};
  return true;
}

static inline bool monitor_try_exit(Thread *t, Object *object) {
  HeldLock *top = t->locks_top - 1;
  if (UNLIKELY(top->object != object)) return false;
  if (top->is_first && !monitor_swap_bits(t, object, LOCK_THIN, LOCK_FREE)) return false;
  t->locks_top = top;
  return true;
}

// Both throw IllegalMonitorStateException; wait also InterruptedException. A timeout of 0 is for ever.
bool monitor_wait(Thread *t, Handle object, int64_t timeout_millis);
bool monitor_notify(Thread *t, Object *object, bool all);

// Leaves, on the current thread or with the world stopped. A waiting thread keeps its lock-stack entries for
// the object, but does not hold it.
uint32_t monitor_hold_count(const Thread *thread, const Object *object);
// With the world stopped. Threads that want it are those whose `contended` or `awaited` is the object.
Thread *monitor_owner(const Object *object);
// With the world stopped. A thread that is being suspended may have been woken to take a monitor; wakes
// another.
void monitor_pass_turn(const Thread *thread);
// Leaf. Releases the newest locks, as far as this frame took them.
void monitors_release_frame(Thread *t, const void *frame);
