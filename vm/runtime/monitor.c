#include "vm/runtime/monitor.h"

#include "common/clock.h"
#include "vm/runtime/blocking.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/hooks.h"

#include <sys/queue.h>

// A thread's place in a queue. It lies on that thread's C stack.
typedef struct Waiter {
  TAILQ_ENTRY(Waiter) link;
  struct Queue *queue; // NULL once the thread has been woken.
  Thread *thread;
  Handle object;
} Waiter;

TAILQ_HEAD(Queue, Waiter);

// Objects share buckets by their identity hash. Only running threads take the lock, and briefly.
typedef struct Bucket {
  Mutex lock;
  struct Queue entering, waiting;
} Bucket;

enum { BUCKET_COUNT = 512, SPIN_ROUNDS = 8 };
static Bucket buckets[BUCKET_COUNT];

static Bucket *bucket_of(Object *object) { return &buckets[object_hash(object) % BUCKET_COUNT]; }

static void enqueue(struct Queue *queue, Waiter *waiter) {
  if (TAILQ_EMPTY(queue)) TAILQ_INIT(queue);
  TAILQ_INSERT_TAIL(queue, waiter, link);
  store_release(&waiter->queue, queue);
}

static void dequeue(Waiter *waiter) {
  if (waiter->queue) TAILQ_REMOVE(waiter->queue, waiter, link);
  store_release(&waiter->queue, NULL);
}

static Waiter *first_for(Waiter *from, const Object *object) {
  while (from && *from->object != object) from = TAILQ_NEXT(from, link);
  return from;
}

// Returns the lock's earlier state.
static uint32_t set_lock(Object *object, uint32_t state) {
  uint32_t status = load_relaxed(&object->status);
  while (!compare_exchange(&object->status, &status, (status & ~(uint32_t)LOCK_MASK) | state)) {
  }
  return status & LOCK_MASK;
}

// Backs off exponentially, which lets the owner keep the cache line and get on with its work.
static bool spin_for(Object *object, uint32_t state) {
  for (int round = 0; round < SPIN_ROUNDS; round++) {
    uint32_t status = load_relaxed(&object->status);
    if ((status & LOCK_MASK) == LOCK_FREE && compare_exchange(&object->status, &status, status | state))
      return true;
    for (int i = 0; i < 1 << round; i++) spin_pause();
  }
  return false;
}

// Under the bucket's lock. A suspended thread cannot use its turn, so the next is woken as well.
static void wake_next(Bucket *bucket, const Object *object) {
  for (Waiter *waiter; (waiter = first_for(TAILQ_FIRST(&bucket->entering), object));) {
    Thread *thread = waiter->thread;
    dequeue(waiter);
    thread_wake(thread);
    if (!(load_relaxed(&thread->poll) & POLL_SUSPEND)) break;
  }
}

void monitor_pass_turn(const Thread *thread) {
  Object *object = thread->contended;
  if (!object) return;
  Bucket *bucket = bucket_of(object);
  LOCK_SCOPE(&bucket->lock);
  wake_next(bucket, object);
}

static void release(Object *object) {
  if (set_lock(object, LOCK_FREE) == LOCK_THIN) return;
  Bucket *bucket = bucket_of(object);
  LOCK_SCOPE(&bucket->lock);
  wake_next(bucket, object);
}

static bool is_woken(Thread *t UNUSED, void *waiter) { return !load_acquire(&((Waiter *)waiter)->queue); }

// A thread that has been queued takes the lock as inflated, since it may have left others in the queue.
static bool take_or_queue(Waiter *waiter) {
  Object *object = *waiter->object;
  Bucket *bucket = bucket_of(object);
  LOCK_SCOPE(&bucket->lock);
  if (set_lock(object, LOCK_INFLATED) == LOCK_FREE) return true;
  enqueue(&bucket->entering, waiter);
  return false;
}

static void block_until_entered(Thread *t, Handle object) {
  Waiter waiter = {.thread = t, .object = object};
  int64_t start_nanos = monotonic_nanos();
  t->contended = *object;
  thread_set_status(t, STATUS_BLOCKED);
  while (!take_or_queue(&waiter)) {
    thread_await(t, is_woken, &waiter, NO_DEADLINE);
    if (spin_for(*object, LOCK_INFLATED)) break;
  }
  t->contended = NULL;
  t->blocked_nanos += monotonic_nanos() - start_nanos;
}

static void grow_lock_stack(Thread *t) {
  size_t count = t->locks_top - t->locks, capacity = MAX(count * 2, 16);
  t->locks = (HeldLock *)xrealloc(t->locks - 1, (capacity + 1) * sizeof *t->locks) + 1;
  t->locks_top = t->locks + count;
  t->locks_end = t->locks + capacity;
}

static void push_lock(Thread *t, HeldLock lock) {
  if (t->locks_top == t->locks_end) grow_lock_stack(t);
  *t->locks_top++ = lock;
}

// The newest entry for the object, or NULL.
static HeldLock *find_lock(const Thread *t, const Object *object) {
  for (HeldLock *held = t->locks_top; held > t->locks;)
    if ((--held)->object == object) return held;
  return NULL;
}

void monitor_enter(Thread *t, Object *object, const void *frame) {
  if (monitor_try_enter(t, object, frame)) return;
  bool is_first = !find_lock(t, object);
  if (!is_first || spin_for(object, LOCK_THIN)) {
    push_lock(t, (HeldLock){object, frame, is_first});
    return;
  }
  HANDLE_SCOPE(t);
  Handle handle = handle_new(t, object);
  ThreadStatus before = t->status;
  t->blocked_count++;
  t->contended = object;
  if (hooks.monitor_contended) hooks.monitor_contended(t, handle, false);
  block_until_entered(t, handle);
  push_lock(t, (HeldLock){*handle, frame, true});
  thread_set_status(t, before);
  if (hooks.monitor_contended) hooks.monitor_contended(t, handle, true);
}

bool monitor_exit(Thread *t, Object *object) {
  HeldLock *held = find_lock(t, object);
  if (!held) return false;
  if (held->is_first) release(object);
  memmove(held, held + 1, (--t->locks_top - held) * sizeof *held);
  return true;
}

void monitors_release_frame(Thread *t, const void *frame) {
  while (t->locks_top > t->locks && t->locks_top[-1].frame == frame) monitor_exit(t, t->locks_top[-1].object);
}

static bool is_notified_or_interrupted(Thread *t, void *waiter) {
  return is_woken(t, waiter) || thread_is_interrupted(t);
}

// Gives up the monitor and takes it again. Returns whether the thread was notified.
static bool wait_for_notice(Thread *t, Handle object, int64_t timeout_millis) {
  Waiter waiter = {.thread = t, .object = object};
  Bucket *bucket = bucket_of(*object);
  ThreadStatus before = t->status;
  int64_t start_nanos = monotonic_nanos();
  t->waited_count++;
  t->awaited = *object;
  thread_set_status(t, timeout_millis ? STATUS_WAITING_TIMED : STATUS_WAITING);
  mutex_lock(&bucket->lock);
  enqueue(&bucket->waiting, &waiter);
  mutex_unlock(&bucket->lock);
  release(*object);

  bool woken = thread_await(t, is_notified_or_interrupted, &waiter,
                            timeout_millis ? deadline_after(timeout_millis, NANOS_PER_MILLI) : NO_DEADLINE);
  mutex_lock(&bucket->lock);
  bool notified = waiter.queue != &bucket->waiting;
  dequeue(&waiter);
  mutex_unlock(&bucket->lock);
  t->waited_nanos += monotonic_nanos() - start_nanos;

  if (hooks.monitor_waited) hooks.monitor_waited(t, object, !woken && !notified);
  if (!spin_for(*object, LOCK_INFLATED)) {
    t->blocked_count += !notified;
    block_until_entered(t, object);
  }
  t->awaited = t->contended = NULL;
  thread_set_status(t, before);
  return notified;
}

bool monitor_wait(Thread *t, Handle object, int64_t timeout_millis) {
  if (!find_lock(t, *object)) return throw_illegal_monitor_state(t);
  if (hooks.monitor_waiting) hooks.monitor_waiting(t, object, timeout_millis);
  if (!thread_is_interrupted(t)) {
    if (wait_for_notice(t, object, timeout_millis)) return true;
  } else if (hooks.monitor_waited) {
    hooks.monitor_waited(t, object, false);
  }
  return !thread_take_interrupt(t) || throw_new(t, JAVA_LANG "InterruptedException", NULL);
}

bool monitor_notify(Thread *t, Object *object, bool all) {
  if (!find_lock(t, object)) return throw_illegal_monitor_state(t);
  if (!object_peek_hash(object)) return true; // Waiting would have given it a hash.
  Bucket *bucket = bucket_of(object);
  LOCK_SCOPE(&bucket->lock);
  // A notified thread only changes queues. It sleeps on until the monitor is free.
  for (Waiter *waiter = first_for(TAILQ_FIRST(&bucket->waiting), object), *next; waiter; waiter = next) {
    next = all ? first_for(TAILQ_NEXT(waiter, link), object) : NULL;
    TAILQ_REMOVE(&bucket->waiting, waiter, link);
    enqueue(&bucket->entering, waiter);
    waiter->thread->contended = object;
    waiter->thread->blocked_count++;
    thread_set_status(waiter->thread, STATUS_BLOCKED);
    set_lock(object, LOCK_INFLATED);
  }
  return true;
}

uint32_t monitor_hold_count(const Thread *thread, const Object *object) {
  uint32_t count = 0;
  for (const HeldLock *held = thread->locks; held < thread->locks_top; held++)
    count += held->object == object;
  return thread->awaited == object ? 0 : count;
}

Thread *monitor_owner(const Object *object) {
  if ((object->status & LOCK_MASK) == LOCK_FREE) return NULL;
  each_thread (thread)
    if (monitor_hold_count(thread, object)) return thread;
  return NULL;
}
