// Choosing the collector, and describing the heap.
#include "vm/heap/heap.h"

#include "common/clock.h"
#include "vm/heap/collection.h"
#include "vm/heap/marks.h"
#include "vm/heap/pages.h"
#include "vm/heap/sizing.h"
#include "vm/heap/spaces.h"
#include "vm/heap/statistics.h"
#include "vm/os/limits.h"
#include "vm/os/memory.h"
#include "vm/runtime/options.h"

#include <stdio.h>

static const Collector serial = {
    .name = "Serial",
    .collects = true,
    .pool_names = {"Eden Space", "Survivor Space", "Tenured Gen"},
    .bean_names = {"Copy", "MarkSweepCompact"},
    .young_log_name = "DefNew",
    .old_log_name = "Tenured",
};

static const Collector parallel = {
    .name = "Parallel",
    .collects = true,
    .parallel = true,
    .pool_names = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
    .bean_names = {"PS Scavenge", "PS MarkSweep"},
    .young_log_name = "PSYoungGen",
    .old_log_name = "ParOldGen",
};

static const Collector epsilon = {
    .name = "Epsilon",
    .pool_names = {[POOL_EDEN] = "Epsilon Heap"},
    .bean_names = {[COLLECTION_FULL] = "Epsilon Heap"},
};

const Collector *collector;
static bool collector_was_chosen;

bool heap_collector_was_chosen(void) { return collector_was_chosen; }

uint32_t heap_processor_count(void) {
  enum { FRESH_NANOS = 1000 * NANOS_PER_MILLI };
  static uint32_t count;
  static int64_t counted_nanos;
  if (flags.ActiveProcessorCount > 0) return (uint32_t)MIN(flags.ActiveProcessorCount, INT32_MAX);
  int64_t now = monotonic_nanos();
  if (!load_relaxed(&count) || now - load_relaxed(&counted_nanos) > FRESH_NANOS) {
    store_relaxed(&count, limits_processor_count(flags.UseContainerSupport));
    store_relaxed(&counted_nanos, now);
  }
  return load_relaxed(&count);
}

static const char *requested_concurrent_collector(void) {
  if (flags.UseG1GC) return "G1";
  if (flags.UseZGC) return "ZGC";
  if (flags.UseShenandoahGC) return "Shenandoah";
  return flags.UseConcMarkSweepGC ? "CMS" : NULL;
}

static bool choose_collector(Error *error) {
  const char *concurrent = requested_concurrent_collector();
  bool wants_parallel = flags.UseParallelGC || flags.UseParallelOldGC || (flags.UseParNewGC && !concurrent);
  if (flags.UseSerialGC + flags.UseEpsilonGC + wants_parallel + !!concurrent > 1)
    return error_set(error, "Multiple garbage collectors selected");
  if (concurrent) fprintf(stderr, "cjvm: warning: there is no %s collector; using Parallel\n", concurrent);
  collector_was_chosen = flags.UseSerialGC || flags.UseEpsilonGC || wants_parallel;
  if (flags.UseEpsilonGC)
    collector = &epsilon;
  else if (flags.UseSerialGC)
    collector = &serial;
  else
    collector = wants_parallel || concurrent || heap_processor_count() > 1 ? &parallel : &serial;
  flags.UseSerialGC = collector == &serial;
  flags.UseParallelGC = collector == &parallel;
  flags.UseG1GC = flags.UseZGC = flags.UseShenandoahGC = flags.UseConcMarkSweepGC = false;
  return true;
}

static void touch(const Space *space, size_t size_bytes) {
  size_bytes = MIN(size_bytes, space_capacity_bytes(space));
  pages_prepare(space->start, size_bytes);
  for (size_t at = 0, step = memory_page_bytes(); at < size_bytes; at += step)
    store_relaxed(space->start + at, 0);
}

bool heap_init(Error *error) {
  if (!choose_collector(error) || !sizing_init(collector->collects, error)) return false;
  marks_init();
  if (flags.AlwaysPreTouch) {
    touch(&spaces.old, sizing.old_capacity_bytes);
    touch(&spaces.eden, flags.InitialHeapSize);
    touch(&spaces.from, sizing.survivor_bytes);
    touch(&spaces.to, sizing.survivor_bytes);
  }
  return true;
}

static HeapUsage usage_of(const Space *space, size_t committed_bytes, size_t max_bytes) {
  size_t used_bytes = space_used_bytes(space);
  committed_bytes = MAX(used_bytes, MIN(committed_bytes, space_capacity_bytes(space)));
  return (HeapUsage){used_bytes, committed_bytes, MAX(max_bytes, committed_bytes)};
}

HeapUsage heap_pool_usage(HeapPool pool) {
  size_t survivor_max = sizing.young_max_bytes / (flags.SurvivorRatio + 2);
  if (pool == POOL_OLD) return usage_of(&spaces.old, sizing.old_capacity_bytes, flags.MaxHeapSize);
  if (pool == POOL_SURVIVOR) return usage_of(&spaces.from, sizing.survivor_bytes, survivor_max);
  return usage_of(&spaces.eden, SIZE_MAX, sizing.young_max_bytes - 2 * survivor_max);
}

uint32_t heap_survivor_index(void) { return spaces.from.start > spaces.to.start; }

HeapUsage heap_usage(void) {
  HeapUsage total = {.committed_bytes = sizing.survivor_bytes, .max_bytes = flags.MaxHeapSize};
  for (HeapPool pool = 0; pool < HEAP_POOL_COUNT; pool++) {
    HeapUsage usage = heap_pool_usage(pool);
    total.used_bytes += usage.used_bytes;
    total.committed_bytes += usage.committed_bytes;
  }
  total.committed_bytes = MAX(total.committed_bytes, flags.InitialHeapSize);
  return total;
}

void heap_each_object(void (*visit)(Object *object, void *context), void *context) {
  heap_retire_all_tlabs();
  space_each_object(&spaces.old, visit, context);
  space_each_object(&spaces.eden, visit, context);
  space_each_object(&spaces.from, visit, context);
}
