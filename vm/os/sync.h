// Atomics, locks and futexes. These know nothing of safepoints: a thread must not reach a safepoint while it
// holds a Mutex, and must leave the running state (runtime/safepoint.h) before it waits for long.
#pragma once

#include "common/base.h"

#include <pthread.h>

#define load_relaxed(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define load_acquire(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)
#define load_ordered(at) __atomic_load_n(at, __ATOMIC_SEQ_CST)
#define store_relaxed(at, value) __atomic_store_n(at, value, __ATOMIC_RELAXED)
#define store_release(at, value) __atomic_store_n(at, value, __ATOMIC_RELEASE)
#define store_ordered(at, value) __atomic_store_n(at, value, __ATOMIC_SEQ_CST)
#define exchange(at, value) __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST)
#define fetch_add(at, amount) __atomic_fetch_add(at, amount, __ATOMIC_SEQ_CST)
#define fetch_or(at, bits) __atomic_fetch_or(at, bits, __ATOMIC_SEQ_CST)
#define fetch_and(at, bits) __atomic_fetch_and(at, bits, __ATOMIC_SEQ_CST)
// On failure, stores what it found in *expected.
#define compare_exchange(at, expected, value) \
  __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define fence_full() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define fence_release() __atomic_thread_fence(__ATOMIC_RELEASE)
#define fence_acquire() __atomic_thread_fence(__ATOMIC_ACQUIRE)

static inline void spin_pause(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

// A zeroed Mutex or Condition is ready.
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;

static inline Mutex *mutex_lock(Mutex *mutex) {
  pthread_mutex_lock(mutex);
  return mutex;
}
static inline void mutex_unlock(Mutex *mutex) { pthread_mutex_unlock(mutex); }
static inline void mutex_unlock_scope(Mutex **mutex) { mutex_unlock(*mutex); }
// Holds the mutex until the end of the block.
#define LOCK_SCOPE(mutex) \
  Mutex *locked_ __attribute__((cleanup(mutex_unlock_scope), unused)) = mutex_lock(mutex)

static inline void condition_wait(Condition *condition, Mutex *mutex) {
  pthread_cond_wait(condition,
                    mutex); // NOLINT(bugprone-spuriously-wake-up-functions,cert-con*): callers loop.
}
static inline void condition_broadcast(Condition *condition) { pthread_cond_broadcast(condition); }

// A pair of fences for two threads that each write a word and then read the other's. The heavy one makes
// every other thread of the process run a fence, so the light one binds only the compiler, unless the system
// refuses.
extern bool light_fence_is_free;
static inline void fence_light(void) {
  if (UNLIKELY(!light_fence_is_free)) fence_full();
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
void fence_heavy(void);

#define NO_DEADLINE INT64_MAX
// Sleeps while *word equals `expected`, at most until the deadline (in monotonic_nanos). May wake early.
void futex_wait(uint32_t *word, uint32_t expected, int64_t deadline_nanos);
void futex_wake_all(uint32_t *word);
