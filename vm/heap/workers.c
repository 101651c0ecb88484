#include "vm/heap/workers.h"

#include "common/clock.h"
#include "vm/os/sync.h"
#include "vm/os/threads.h"

#include <sched.h>
#include <string.h>

enum { HELPER_STACK_BYTES = 256 * KIB, SPINS_BEFORE_YIELD = 200, MAX_PENALTY = 64 };

static struct {
  Mutex lock;
  Condition offered, finished;
  void (*job)(uint32_t worker); // NULL while none is open.
  uint32_t next_worker, worker_count;
  uint32_t started, working;
  int64_t lost_nanos;         // That helpers spent in the job, but not on a processor.
  uint32_t distrust, penalty; // How many more jobs are advised against them, and how many were last time.
} gang;

static int64_t nanos_off_processor(void) { return monotonic_nanos() - clock_nanos(CLOCK_THREAD_CPUTIME_ID); }

static void *helper_main(void *unused UNUSED) {
  pthread_setname_np(pthread_self(), "GC Thread");
  mutex_lock(&gang.lock);
  for (;;) {
    while (!gang.job || gang.next_worker == gang.worker_count) condition_wait(&gang.offered, &gang.lock);
    void (*job)(uint32_t) = gang.job;
    uint32_t worker = gang.next_worker++;
    fetch_add(&gang.working, 1);
    mutex_unlock(&gang.lock);
    int64_t idle_before = nanos_off_processor();
    job(worker);
    int64_t lost_nanos = nanos_off_processor() - idle_before;
    mutex_lock(&gang.lock);
    gang.lost_nanos = MAX(gang.lost_nanos, lost_nanos);
    if (fetch_add(&gang.working, -1) == 1) condition_broadcast(&gang.finished);
  }
  return NULL;
}

// Collections go on with fewer workers if the system has no thread to give.
static void start_helpers(uint32_t count) {
  while (gang.started < count && os_thread_start(&(pthread_t){0}, helper_main, NULL, HELPER_STACK_BYTES))
    gang.started++;
}

static void offer(uint32_t count, void (*job)(uint32_t worker)) {
  if (gang.started < count - 1) start_helpers(count - 1);
  mutex_lock(&gang.lock);
  gang.job = job;
  gang.lost_nanos = 0;
  gang.next_worker = 1;
  gang.worker_count = count;
  mutex_unlock(&gang.lock);
  condition_broadcast(&gang.offered);
}

static void await_helpers(void) {
  // They are usually about to finish, and waking from sleep takes longer than that.
  for (int i = 0; i < SPINS_BEFORE_YIELD && load_acquire(&gang.working); i++) spin_pause();
  LOCK_SCOPE(&gang.lock);
  gang.job = NULL;
  while (load_acquire(&gang.working)) condition_wait(&gang.finished, &gang.lock);
}

void workers_run(uint32_t count, void (*job)(uint32_t worker)) {
  if (count == 1) {
    job(0);
    return;
  }
  int64_t start_nanos = monotonic_nanos();
  offer(count, job);
  job(0);
  await_helpers();
  bool held_up = gang.lost_nanos > MAX((monotonic_nanos() - start_nanos) / 4, NANOS_PER_MILLI / 2);
  gang.penalty = held_up ? MIN(2 * gang.penalty + 2, MAX_PENALTY) : gang.penalty / 2;
  if (held_up) gang.distrust = gang.penalty;
}

bool workers_lack_processors(void) {
  if (!gang.distrust) return false;
  gang.distrust--;
  return true;
}

void workers_forget(void) { memset(&gang, 0, sizeof gang); }

void workers_back_off(uint32_t *spins) {
  if (++*spins < SPINS_BEFORE_YIELD)
    spin_pause();
  else
    sched_yield();
}
