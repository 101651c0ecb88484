// The tasks that tracing has yet to do. Each worker has a private stack, which needs no synchronisation.
// While another worker is idle, it moves the older half of that stack, where the big tasks are, to a place
// from which others steal.
#pragma once

#include "common/vec.h"
#include "vm/heap/slots.h"
#include "vm/heap/workers.h"
#include "vm/os/sync.h"

// An odd task is part of an array. What an even one means is up to the collector.
typedef uint64_t Task;

// Long arrays are scanned a slice at a time, which bounds the stack and lets others take the rest.
enum { ARRAY_SLICE_LENGTH = 128 };

// Tracing lets this many turns pass between prefetching an object and reading it.
enum { PREFETCH_DISTANCE = 8 };

static inline Task array_task(const Object *array, uint32_t index) {
  return (uint64_t)ref_encode(array) << 32 | index << 1 | 1;
}
static inline bool task_is_array(Task task) { return task & 1; }
static inline Object *task_array(Task task) { return ref_decode(task >> 32); }
static inline uint32_t task_index(Task task) { return (uint32_t)task >> 1; }

typedef struct __attribute__((aligned(64))) Worklist {
  Task *top, *base, *end;
  uint32_t pops;
  __attribute__((aligned(64))) Mutex lock;
  VEC(Task) offered;
  bool has_offer;
} Worklist;

// Before workers_run.
void worklists_prepare(uint32_t worker_count);
// A worker is busy from here until worklist_steal returns false.
Worklist *worklist_join(uint32_t worker);
// For a worker whose stack is empty. Refills it, or returns false once all workers have run out of tasks.
bool worklist_steal(Worklist *list);

void worklist_grow(Worklist *list);
void worklist_offer(Worklist *list);

static inline bool worklist_is_empty(const Worklist *list) { return list->top == list->base; }

static inline void worklist_push(Worklist *list, Task task) {
  if (UNLIKELY(list->top == list->end)) worklist_grow(list);
  *list->top++ = task;
}

static inline Task worklist_pop(Worklist *list, bool shared) {
  // Offering more often would make a long chain of small objects slower than it is with one worker.
  enum { POPS_BETWEEN_OFFERS = 128 };
  if (shared && UNLIKELY(++list->pops % POPS_BETWEEN_OFFERS == 0)) worklist_offer(list);
  return *--list->top;
}

// Returns the slots to scan now. A task at index i covers as many slices as the lowest bit of i says, and the
// one at 0 covers all; it leaves the others as tasks of doubling size, so that a thief gets half of them.
static inline SlotRun worklist_slice_array(Worklist *list, const Object *array, uint32_t index) {
  SlotRun all = array_slots(array);
  uint32_t length = all.end - all.start;
  if (LIKELY(length <= ARRAY_SLICE_LENGTH)) return all;
  uint32_t span = index ? index & -index : 1U << 31;
  for (span /= 2; span >= ARRAY_SLICE_LENGTH; span /= 2)
    if (index + span < length) worklist_push(list, array_task(array, index + span));
  return (SlotRun){all.start + index, all.start + MIN(index + ARRAY_SLICE_LENGTH, length)};
}
