#include "vm/service/counters.h"

#include "common/clock.h"
#include "common/map.h"
#include "vm/classes/unloading.h"
#include "vm/heap/sizing.h"
#include "vm/heap/statistics.h"
#include "vm/jit/jit.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"
#include "vm/service/counter_file.h"

#include <stdio.h>

enum { CAUSE_BYTES = 80, LONGEST_TEXT = 4096, SHORT_TEXT_BYTES = 96 };

// Held throughout each collection, so that a tick never sees the spaces move.
static Mutex lock;
// `update` sets the same counters in the same order each time, and makes them the first time.
static VEC(void *) values;
static size_t next_value;
static char *cause, *last_cause;
static bool published;

static void put(CounterUnit unit, CounterChange change, int64_t value, const char *prefix, const char *name) {
  if (next_value == values.count) {
    char whole[SHORT_TEXT_BYTES];
    snprintf(whole, sizeof whole, "%s.%s", prefix, name);
    vec_push(&values, counter_add(whole, unit, change, 0));
  }
  int64_t *counter = values.items[next_value++];
  if (counter && *counter != value) store_relaxed(counter, value);
}

static void put_bytes(const char *prefix, const char *name, size_t value) {
  put(UNIT_BYTES, COUNTER_VARIABLE, (int64_t)value, prefix, name);
}
static void put_events(const char *prefix, const char *name, uint64_t value) {
  put(UNIT_EVENTS, COUNTER_MONOTONIC, (int64_t)value, prefix, name);
}
static void put_ticks(const char *prefix, const char *name, int64_t nanos) {
  put(UNIT_TICKS, COUNTER_MONOTONIC, nanos, prefix, name);
}
static void put_number(const char *prefix, const char *name, int64_t value) {
  put(UNIT_NONE, COUNTER_VARIABLE, value, prefix, name);
}

static void put_usage(const char *prefix, HeapUsage usage) {
  put_bytes(prefix, "used", usage.used_bytes);
  put_bytes(prefix, "capacity", usage.committed_bytes);
  put_bytes(prefix, "minCapacity", 0);
  put_bytes(prefix, "maxCapacity", usage.max_bytes);
}

static void update_spaces(void) {
  HeapUsage eden = heap_pool_usage(POOL_EDEN), old = heap_pool_usage(POOL_OLD);
  HeapUsage survivors[2] = {heap_pool_usage(POOL_SURVIVOR), heap_pool_usage(POOL_SURVIVOR)};
  HeapUsage young = {eden.used_bytes + survivors[0].used_bytes,
                     eden.committed_bytes + 2 * survivors[0].committed_bytes,
                     eden.max_bytes + 2 * survivors[0].max_bytes};
  survivors[!heap_survivor_index()].used_bytes = 0;
  put_usage("sun.gc.generation.0", young);
  put_usage("sun.gc.generation.0.space.0", eden);
  put_usage("sun.gc.generation.0.space.1", survivors[0]);
  put_usage("sun.gc.generation.0.space.2", survivors[1]);
  put_usage("sun.gc.generation.1", old);
  put_usage("sun.gc.generation.1.space.0", old);
  size_t metaspace_bytes = metaspace_used_bytes();
  put_usage("sun.gc.metaspace", (HeapUsage){metaspace_bytes, metaspace_bytes, metaspace_capacity_bytes()});
  put_bytes("sun.gc.policy", "desiredSurvivorSize", sizing_desired_survivor_bytes());
  put_number("sun.gc.policy", "tenuringThreshold", sizing.tenuring_threshold);
  put_number("sun.gc.policy", "maxTenuringThreshold", flags.MaxTenuringThreshold);
}

static void update_collector(const char *prefix, const CollectionTotals *totals) {
  put_events(prefix, "invocations", totals->count);
  put_ticks(prefix, "time", totals->nanos);
  put_ticks(prefix, "lastEntryTime", totals->count ? totals->last.start_nanos - options.start_nanos : 0);
  put_ticks(prefix, "lastExitTime", totals->count ? totals->last.end_nanos - options.start_nanos : 0);
}

static void update_classes(void) {
  put_events("java.cls", "loadedClasses", load_relaxed(&class_counts.loaded));
  put_events("java.cls", "unloadedClasses", class_counts.unloaded);
  put_bytes("sun.cls", "loadedBytes", metaspace_used_bytes());
  // jstat adds these in, so they must exist.
  put_events("java.cls", "sharedLoadedClasses", 0);
  put_events("java.cls", "sharedUnloadedClasses", 0);
  put_bytes("sun.cls", "sharedLoadedBytes", 0);
}

static void update_threads(void) {
  LOCK_SCOPE(&threads_lock);
  put_number("java.threads", "live", thread_counts.live);
  put_number("java.threads", "daemon", thread_counts.daemons);
  put_number("java.threads", "livePeak", thread_counts.peak);
  put_events("java.threads", "started", thread_counts.started);
}

static void update(void) {
  next_value = 0;
  put(UNIT_HERTZ, COUNTER_CONSTANT, NANOS_PER_SECOND, "sun.os.hrt", "frequency");
  put(UNIT_NONE, COUNTER_CONSTANT, options.start_millis, "sun.rt", "createVmBeginTime");
  put_ticks("sun.os.hrt", "ticks", monotonic_nanos() - options.start_nanos);
  update_spaces();
  update_collector("sun.gc.collector.0", &collection_totals[COLLECTION_YOUNG]);
  update_collector("sun.gc.collector.1", &collection_totals[COLLECTION_FULL]);
  update_classes();
  update_threads();
  put_ticks("java.ci", "totalTime", jit_total_nanos());
  const Collection *young = &collection_totals[COLLECTION_YOUNG].last,
                   *full = &collection_totals[COLLECTION_FULL].last;
  const char *last = (young->end_nanos > full->end_nanos ? young : full)->cause;
  snprintf(cause, CAUSE_BYTES, "No GC");
  snprintf(last_cause, CAUSE_BYTES, "%s", last ?: "No GC");
}

static void add_text(const char *name, const char *text) {
  size_t length = strnlen(text ?: "", LONGEST_TEXT);
  char *value = counter_add(name, UNIT_STRING, COUNTER_CONSTANT, length + 1);
  if (value && text) memcpy(value, text, length);
}

static void add_texts(void) {
  static const char *const properties[] = {"java.class.path",
                                           "java.home",
                                           "java.vm.info",
                                           "java.vm.name",
                                           "java.vm.vendor",
                                           "java.vm.version",
                                           "java.vm.specification.version"};
  for (size_t i = 0; i < COUNT_OF(properties); i++) {
    char name[SHORT_TEXT_BYTES];
    snprintf(name, sizeof name, "java.property.%s", properties[i]);
    add_text(name, options_property(properties[i]));
  }
  Buffer arguments = {0};
  options_print_arguments(&arguments);
  add_text("java.rt.vmArgs", buffer_text(&arguments));
  buffer_destroy(&arguments);
  add_text("java.rt.vmFlags", "");
  add_text("sun.rt.javaCommand", options_property("sun.java.command"));
  add_text("sun.rt.jvmCapabilities", flags.DisableAttachMechanism ? "0" : "1");
  add_text("sun.gc.collector.0.name", collector->bean_names[COLLECTION_YOUNG]);
  add_text("sun.gc.collector.1.name", collector->bean_names[COLLECTION_FULL]);
  cause = counter_add("sun.gc.cause", UNIT_STRING, COUNTER_VARIABLE, CAUSE_BYTES) ?: xmalloc(CAUSE_BYTES);
  last_cause =
      counter_add("sun.gc.lastCause", UNIT_STRING, COUNTER_VARIABLE, CAUSE_BYTES) ?: xmalloc(CAUSE_BYTES);
}

static void update_between_collections(bool is_published) {
  LOCK_SCOPE(&lock);
  if (!cause) add_texts();
  update();
  published = is_published;
}

// Looking up the user's name may take long, so collections go on meanwhile, but leave the counters alone.
static void tick(void) {
  if (!published) {
    update_between_collections(false);
    counter_file_publish();
  }
  update_between_collections(true);
}

static void before_collection(Thread *t UNUSED, const Collection *collection) {
  mutex_lock(&lock);
  if (published) snprintf(cause, CAUSE_BYTES, "%s", collection->cause);
}

static void after_collection(Thread *t UNUSED, const Collection *collection UNUSED) {
  if (published) update();
  mutex_unlock(&lock);
}

void counters_init(void) {
  if (!flags.UsePerfData || flags.PerfDisableSharedMem) return;
  static CollectionListener listener = {.starting = before_collection, .finished = after_collection};
  heap_add_listener(&listener);
  hooks.tick = tick;
}
