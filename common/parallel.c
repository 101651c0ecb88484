#include "common/parallel.h"

#include "common/clock.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_WIDTH = 32 };

typedef struct Batch {
  ParallelTask *task;
  void *context;
  size_t count;
  atomic_size_t next;
} Batch;

unsigned parallel_width(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return MAX_WIDTH; // More than the set can hold.
  return MIN((unsigned)CPU_COUNT(&allowed), MAX_WIDTH);
}

static void *run_tasks(void *argument) {
  Batch *batch = argument;
  for (size_t index; (index = atomic_fetch_add(&batch->next, 1)) < batch->count;) {
    batch->task(batch->context, index);
  }
  return NULL;
}

void parallel_for_on(unsigned width, size_t count, ParallelTask *task, void *context) {
  Batch batch = {.task = task, .context = context, .count = count};
  pthread_t threads[MAX_WIDTH];
  size_t wanted = MIN(MIN(width, MAX_WIDTH), count), started = 0;
  while (started + 1 < wanted && pthread_create(&threads[started], NULL, run_tasks, &batch) == 0) started++;
  run_tasks(&batch);
  while (started) pthread_join(threads[--started], NULL);
}

void parallel_for(size_t count, ParallelTask *task, void *context) {
  parallel_for_on(parallel_width(), count, task, context);
}

bool wait_millis(sem_t *semaphore, unsigned millis) {
  int64_t wake = monotonic_nanos() + (int64_t)millis * NANOS_PER_MILLI;
  return sem_clockwait(semaphore, CLOCK_MONOTONIC,
                       &(struct timespec){wake / NANOS_PER_SECOND, wake % NANOS_PER_SECOND}) == 0;
}
