#include "vm/service/gc_log.h"

#include "common/clock.h"
#include "common/text.h"
#include "vm/classes/metaspace.h"
#include "vm/heap/spaces.h"
#include "vm/heap/statistics.h"
#include "vm/os/limits.h"
#include "vm/runtime/log.h"
#include "vm/runtime/options.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#define LOG_COLLECTION(topic, level, collection, format, ...) \
  log_write(topic, level, "GC(%" PRIu64 ") " format, (collection)->id, ##__VA_ARGS__)

// As they were when the collection started.
static struct rusage times_before;
static size_t metaspace_bytes_before;

static const char *pause_name(const Collection *collection) {
  return collection->kind == COLLECTION_YOUNG ? "Young" : "Full";
}

static void log_start(Thread *t UNUSED, const Collection *collection) {
  LOG_COLLECTION(TOPIC_GC_START, LEVEL_INFO, collection, "Pause %s (%s)", pause_name(collection),
                 collection->cause);
  if (collector->parallel)
    LOG_COLLECTION(TOPIC_GC_TASK, LEVEL_DEBUG, collection, "Using %u workers", collection->worker_count);
  if (log_is_enabled(TOPIC_GC_CPU, LEVEL_INFO)) getrusage(RUSAGE_SELF, &times_before);
  metaspace_bytes_before = metaspace_used_bytes();
}

static void log_ages(const Collection *collection) {
  LOG_COLLECTION(TOPIC_GC_AGE, LEVEL_DEBUG, collection,
                 "Desired survivor size %zu bytes, new threshold %u (max threshold %" PRId64 ")",
                 collection->desired_survivor_bytes, collection->tenuring_threshold,
                 flags.MaxTenuringThreshold);
  LOG_COLLECTION(TOPIC_GC_AGE, LEVEL_TRACE, collection,
                 "Age table with threshold %u (max threshold %" PRId64 ")", collection->tenuring_threshold,
                 flags.MaxTenuringThreshold);
  size_t total = 0;
  for (uint32_t age = 1; age <= AGE_MAX; age++) {
    size_t size_bytes = collection->bytes_by_age[age];
    total += size_bytes;
    if (size_bytes)
      LOG_COLLECTION(TOPIC_GC_AGE, LEVEL_TRACE, collection, "- age %3u: %10zu bytes, %10zu total", age,
                     size_bytes, total);
  }
}

static HeapUsage sum(const HeapUsage *pools, HeapPool first, HeapPool last) {
  HeapUsage total = {0};
  for (HeapPool pool = first; pool <= last; pool++) {
    total.used_bytes += pools[pool].used_bytes;
    total.committed_bytes += pools[pool].committed_bytes;
  }
  return total;
}

static void print_change(Buffer *out, const char *name, const Collection *collection, HeapPool first,
                         HeapPool last) {
  HeapUsage before = sum(collection->before, first, last), after = sum(collection->after, first, last);
  buffer_printf(out, "%s%s: %zuK(%zuK)->%zuK(%zuK)", out->length ? " " : "", name, before.used_bytes / KIB,
                before.committed_bytes / KIB, after.used_bytes / KIB, after.committed_bytes / KIB);
}

static void log_spaces(const Collection *collection) {
  Buffer young = {0}, old = {0};
  print_change(&young, collector->young_log_name, collection, POOL_EDEN, POOL_SURVIVOR);
  print_change(&young, "Eden", collection, POOL_EDEN, POOL_EDEN);
  print_change(&young, "From", collection, POOL_SURVIVOR, POOL_SURVIVOR);
  print_change(&old, collector->old_log_name, collection, POOL_OLD, POOL_OLD);
  LOG_COLLECTION(TOPIC_GC_HEAP, LEVEL_INFO, collection, "%s", buffer_text(&young));
  LOG_COLLECTION(TOPIC_GC_HEAP, LEVEL_INFO, collection, "%s", buffer_text(&old));
  buffer_destroy(&young);
  buffer_destroy(&old);
}

static double seconds_between(struct timeval start, struct timeval end) {
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_usec - start.tv_usec) / 1e6;
}

static void log_times(const Collection *collection) {
  struct rusage now;
  getrusage(RUSAGE_SELF, &now);
  LOG_COLLECTION(TOPIC_GC_CPU, LEVEL_INFO, collection, "User=%.2fs Sys=%.2fs Real=%.2fs",
                 seconds_between(times_before.ru_utime, now.ru_utime),
                 seconds_between(times_before.ru_stime, now.ru_stime),
                 (double)(collection->end_nanos - collection->start_nanos) / NANOS_PER_SECOND);
}

static void log_end(Thread *t UNUSED, const Collection *collection) {
  if (collection->promotion_failed)
    LOG_COLLECTION(TOPIC_GC_PROMOTION, LEVEL_INFO, collection, "Promotion failed");
  else if (collection->kind == COLLECTION_YOUNG)
    log_ages(collection);
  if (log_is_enabled(TOPIC_GC_HEAP, LEVEL_INFO)) log_spaces(collection);
  size_t before_kib = metaspace_bytes_before / KIB, after_kib = metaspace_used_bytes() / KIB;
  LOG_COLLECTION(TOPIC_GC_METASPACE, LEVEL_INFO, collection, "Metaspace: %zuK(%zuK)->%zuK(%zuK)", before_kib,
                 before_kib, after_kib, after_kib);
  HeapUsage before = sum(collection->before, POOL_EDEN, POOL_OLD),
            after = sum(collection->after, POOL_EDEN, POOL_OLD);
  LOG_COLLECTION(TOPIC_GC, LEVEL_INFO, collection, "Pause %s (%s) %zuM->%zuM(%zuM) %.3fms",
                 pause_name(collection), collection->cause, before.used_bytes / MIB, after.used_bytes / MIB,
                 after.committed_bytes / MIB,
                 (double)(collection->end_nanos - collection->start_nanos) / NANOS_PER_MILLI);
  if (log_is_enabled(TOPIC_GC_CPU, LEVEL_INFO)) log_times(collection);
}

static void log_configuration(void) {
  log_info(TOPIC_GC, "Using %s", collector->name);
  log_info(TOPIC_GC_INIT,
           "Version: cjvm " CJ_VERSION " (release)\nCPUs: %ld total, %u available\nMemory: %" PRIu64 "M\n"
           "Compressed Oops: Enabled (Zero based)\nHeap Initial Capacity: %" PRIu64
           "M\nHeap Max Capacity: %" PRIu64 "M\nPre-touch: %s",
           sysconf(_SC_NPROCESSORS_CONF), heap_processor_count(),
           limits_memory_bytes(flags.UseContainerSupport) / MIB, flags.InitialHeapSize / MIB,
           flags.MaxHeapSize / MIB, flags.AlwaysPreTouch ? "Enabled" : "Disabled");
}

// The flags from before -Xlog.
static bool apply_older_flags(Error *error) {
  const struct {
    bool wanted;
    LogSetting setting;
  } older[] = {
      {flags.PrintGC || options.gc_log_file, {.selections = "gc", .output = options.gc_log_file}},
      {flags.PrintGCDetails, {.selections = "gc*", .output = options.gc_log_file}},
      {flags.PrintTenuringDistribution, {.selections = "gc+age=trace", .output = options.gc_log_file}},
      {flags.TraceClassLoading, {.selections = "class+load*,class+unload"}},
      {flags.TraceClassUnloading, {.selections = "class+unload"}},
  };
  for (size_t i = 0; i < COUNT_OF(older); i++)
    if (older[i].wanted && !log_apply(&older[i].setting, error)) return false;
  return true;
}

bool gc_log_init(Error *error) {
  if (!apply_older_flags(error)) return false;
  vec_each (log, &options.logs)
    if (!log_configure(*log, error)) return error_prefix(error, "Invalid -Xlog option '-Xlog:%s'", *log);
  static CollectionListener listener = {.starting = log_start, .finished = log_end};
  heap_add_listener(&listener);
  log_configuration();
  return true;
}

void gc_log_exit(void) {
  if (!log_is_enabled(TOPIC_GC_HEAP_EXIT, LEVEL_INFO)) return;
  Buffer text = {0};
  heap_describe(&text);
  log_info(TOPIC_GC_HEAP_EXIT, "Heap\n%s", buffer_text(&text));
  buffer_destroy(&text);
}

static void print_range(Buffer *out, const char *start, const char *middle, const char *end) {
  buffer_printf(out, "[0x%016" PRIxPTR ", 0x%016" PRIxPTR ", 0x%016" PRIxPTR ")\n", (uintptr_t)start,
                (uintptr_t)middle, (uintptr_t)end);
}

static void print_generation(Buffer *out, const char *name, HeapUsage usage, const char *start,
                             const char *end) {
  buffer_printf(out, " %-15s total %zuK, used %zuK ", name, usage.committed_bytes / KIB,
                usage.used_bytes / KIB);
  print_range(out, start, start + usage.committed_bytes, end);
}

static void print_space(Buffer *out, const char *name, const Space *space, size_t capacity_bytes) {
  size_t used_bytes = space_used_bytes(space);
  buffer_printf(out, "  %-4s space %zuK, %zu%% used ", name, capacity_bytes / KIB,
                used_bytes * 100 / MAX(capacity_bytes, 1));
  print_range(out, space->start, space->start + used_bytes, space->start + capacity_bytes);
}

void heap_describe(Buffer *out) {
  HeapUsage pools[HEAP_POOL_COUNT];
  for (HeapPool pool = 0; pool < HEAP_POOL_COUNT; pool++) pools[pool] = heap_pool_usage(pool);
  if (collector->collects) {
    print_generation(out, collector->young_log_name, sum(pools, POOL_EDEN, POOL_SURVIVOR), spaces.eden.start,
                     spaces.end);
    print_space(out, "eden", &spaces.eden, pools[POOL_EDEN].committed_bytes);
    print_space(out, "from", &spaces.from, pools[POOL_SURVIVOR].committed_bytes);
    print_space(out, "to", &spaces.to, pools[POOL_SURVIVOR].committed_bytes);
    print_generation(out, collector->old_log_name, pools[POOL_OLD], spaces.old.start, spaces.old.end);
    print_space(out, "object", &spaces.old, pools[POOL_OLD].committed_bytes);
  } else {
    print_generation(out, collector->pool_names[POOL_EDEN], pools[POOL_EDEN], spaces.start, spaces.end);
  }
  size_t metaspace_kib = metaspace_used_bytes() / KIB;
  buffer_printf(out, " Metaspace       used %zuK, committed %zuK, reserved %zuK\n", metaspace_kib,
                metaspace_kib, metaspace_capacity_bytes() / KIB);
}
