#include "vm/heap/collection.h"

#include "common/clock.h"
#include "vm/classes/unloading.h"
#include "vm/heap/full.h"
#include "vm/heap/marks.h"
#include "vm/heap/sizing.h"
#include "vm/heap/statistics.h"
#include "vm/heap/workers.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"
#include "vm/runtime/upcalls.h"

#define ALLOCATION_FAILURE "Allocation Failure"

// A helper is worth waking for this many bytes to copy, and for this many to mark or look through the cards
// of.
#define COPY_BYTES_PER_WORKER (1 * MIB)
#define HEAP_BYTES_PER_WORKER (4 * MIB)
#define SMALL_REQUEST_BYTES (4 * KIB)
// On a busy machine, waiting for a helper that has lost its processor costs more than a short job does.
enum { BUSY_MACHINE_DISCOUNT = 8 };
enum { CARD_SCAN_SPEEDUP = 1024, MAX_FUTILE_COLLECTIONS = 5, STRESS_FULL_INTERVAL = 512, POISON_BYTE = 0xdb };

CollectionTotals collection_totals[COLLECTION_KIND_COUNT];
static CollectionListener *first_listener;
static size_t free_bytes_after_full = SIZE_MAX;
static bool promotion_failed, reserve_released;

bool heap_is_walkable(void) { return !promotion_failed; }

void heap_add_listener(CollectionListener *listener) {
  listener->next = load_acquire(&first_listener);
  while (!compare_exchange(&first_listener, &listener->next, listener)) continue;
}

static uint32_t choose_worker_count(size_t worth) {
  if (!collector->parallel) return 1;
  if (flags.ParallelGCThreads) return MIN(flags.ParallelGCThreads, MAX_WORKERS);
  if (worth > 1 && workers_lack_processors()) worth /= BUSY_MACHINE_DISCOUNT;
  if (worth < 2) return 1;
  uint32_t processors = heap_processor_count();
  if (processors > 8) processors = 8 + (processors - 8) * 5 / 8;
  return MIN(MIN(processors, MAX_WORKERS), worth);
}

static Collection begin(Thread *t, CollectionKind kind, const char *cause, size_t workers_worth) {
  heap_retire_all_tlabs();
  each_thread (thread) frames_drop_stale_arguments(thread);
  Collection collection = {.kind = kind, .cause = cause, .worker_count = choose_worker_count(workers_worth)};
  collection.id = collection_totals[COLLECTION_YOUNG].count + collection_totals[COLLECTION_FULL].count;
  for (HeapPool pool = 0; pool < HEAP_POOL_COUNT; pool++) collection.before[pool] = heap_pool_usage(pool);
  for (CollectionListener *listener = first_listener; listener; listener = listener->next)
    if (listener->starting) listener->starting(t, &collection);
  if (flags.VerifyHeap && heap_is_walkable()) heap_verify("before a collection");
  collection.start_nanos = monotonic_nanos();
  return collection;
}

static void end(Thread *t, Collection *collection) {
  references_end();
  collection->end_nanos = monotonic_nanos();
  if (flags.VerifyHeap && heap_is_walkable()) heap_verify("after a collection");
  for (HeapPool pool = 0; pool < HEAP_POOL_COUNT; pool++) collection->after[pool] = heap_pool_usage(pool);
  CollectionTotals *totals = &collection_totals[collection->kind];
  totals->count++;
  totals->nanos += collection->end_nanos - collection->start_nanos;
  totals->last = *collection;
  for (CollectionListener *listener = first_listener; listener; listener = listener->next)
    if (listener->finished) listener->finished(t, collection);
}

// Makes a stale pointer into the space fail at once.
static void poison(Space space) { memset(space.start, POISON_BYTE, space_used_bytes(&space)); }

// Returns false if a full collection must follow.
static bool collect_young(Thread *t, const char *cause) {
  size_t work_bytes = sizing.expected_copy_bytes + space_used_bytes(&spaces.old) / CARD_SCAN_SPEEDUP;
  Collection collection = begin(t, COLLECTION_YOUNG, cause, 1 + work_bytes / COPY_BYTES_PER_WORKER);
  Space eden = spaces.eden, from = spaces.from;
  YoungResult result =
      young_collect(&(YoungPlan){collection.worker_count, sizing.tenuring_threshold, sizing.survivor_bytes});
  if (flags.StressGC && !result.failed) {
    poison(eden);
    poison(from);
  }
  sizing_after_young(&result, space_used_bytes(&eden) + space_used_bytes(&from), collection.start_nanos);
  collection.promotion_failed = promotion_failed = result.failed;
  collection.tenuring_threshold = sizing.tenuring_threshold;
  collection.desired_survivor_bytes = sizing_desired_survivor_bytes();
  memcpy(collection.bytes_by_age, result.bytes_by_age, sizeof result.bytes_by_age);
  end(t, &collection);
  return !result.failed;
}

static size_t full_workers_worth(void) { return 1 + heap_usage().used_bytes / HEAP_BYTES_PER_WORKER; }

static size_t free_bytes_for_soft_references(void) { return MIN(free_bytes_after_full, flags.MaxHeapSize); }

// Returns whether it left garbage or soft references that a thorough one would not.
static bool collect_full(Thread *t, const char *cause, size_t request_bytes, bool thorough) {
  Collection collection = begin(t, COLLECTION_FULL, cause, full_workers_worth());
  size_t free_bytes = free_bytes_for_soft_references();
  mark_reachable(collection.worker_count, thorough ? SOFT_CLEAR_ALL : SOFT_KEEP_RECENT, free_bytes);
  // A program that asks for a collection often wants to measure what is left.
  bool exact = thorough || !request_bytes || sizing.tight;
  size_t tolerated_bytes = exact ? 0 : (flags.MaxHeapSize - space_used_bytes(&spaces.old)) / 16;
  compact_marked(collection.worker_count, tolerated_bytes);
  promotion_failed = false;
  loaders_unload_unmarked();
  sizing_after_full(request_bytes, collection.start_nanos);
  free_bytes_after_full = flags.MaxHeapSize - space_used_bytes(&spaces.old);
  end(t, &collection);
  return tolerated_bytes || references_kept_soft();
}

static char *claim_in_old(size_t size_bytes, size_t capacity_bytes) {
  char *limit = MIN(spaces.old.start + capacity_bytes, spaces.old.end);
  char *start = space_claim(&spaces.old, limit, size_bytes, &size_bytes);
  if (!start) return NULL;
  spaces_zero_old(start, size_bytes);
  old_record_object(start, size_bytes);
  return start;
}

char *heap_claim(size_t size_bytes) {
  char *start =
      size_bytes > sizing_large_object_bytes() ? claim_in_old(size_bytes, sizing.old_capacity_bytes) : NULL;
  if (start) return start;
  start = space_claim(&spaces.eden, spaces.eden.end, size_bytes, &size_bytes);
  return start ? memset(start, 0, size_bytes) : NULL;
}

// Filling the last bytes would take ever more collections, and leave nothing with which to report the error.
// So the first OutOfMemoryError comes while this much is still free.
static size_t reserve_bytes(void) {
  return MIN(MAX(flags.MaxHeapSize / 128, 256 * KIB), flags.MaxHeapSize / 16);
}

static bool is_exhausted(size_t request_bytes) {
  if (free_bytes_after_full >= request_bytes + 2 * reserve_bytes()) reserve_released = false;
  if (!reserve_released && free_bytes_after_full < request_bytes + reserve_bytes()) return true;
  return collector->parallel && flags.UseGCOverheadLimit &&
         sizing.futile_collections >= MAX_FUTILE_COLLECTIONS;
}

char *heap_claim_without_collecting(size_t size_bytes) {
  char *start = heap_claim(size_bytes);
  return start ? start : claim_in_old(size_bytes, flags.MaxHeapSize);
}

static char *claim_after_full(size_t size_bytes) {
  return is_exhausted(size_bytes) ? NULL : heap_claim_without_collecting(size_bytes);
}

char *collect_and_claim(Thread *t, size_t size_bytes, const char **failure) {
  char *start = heap_claim(size_bytes); // Another thread may have collected meanwhile.
  if (start || !collector->collects) return start;
  bool eden_will_do = size_bytes <= space_capacity_bytes(&spaces.eden) && !sizing_wants_full();
  if (eden_will_do && collect_young(t, ALLOCATION_FAILURE) && (start = heap_claim(size_bytes))) return start;
  bool nearly_full = free_bytes_after_full < 4 * reserve_bytes();
  bool more_to_gain = collect_full(t, ALLOCATION_FAILURE, size_bytes, nearly_full);
  if ((start = claim_after_full(size_bytes))) return start;
  more_to_gain |= hooks.shed_recording && hooks.shed_recording();
  if (more_to_gain) collect_full(t, ALLOCATION_FAILURE, size_bytes, true);
  if ((start = claim_after_full(size_bytes))) return start;
  // HotSpot's default collector has no such message, so only those who chose Parallel get it.
  bool limited = collector->parallel && heap_collector_was_chosen() && flags.UseGCOverheadLimit;
  if (limited && size_bytes <= SMALL_REQUEST_BYTES && size_bytes <= free_bytes_after_full)
    *failure = "GC overhead limit exceeded";
  reserve_released = true;
  sizing.futile_collections = 0;
  return NULL;
}

void collect_under_stress(Thread *t) {
  static uint64_t count;
  if (!collector->collects || !world_stop_for_collection(t)) return;
  if (++count % STRESS_FULL_INTERVAL == 0 || sizing_wants_full() || !collect_young(t, "Stress"))
    collect_full(t, "Stress", 0, false);
  world_resume(t);
}

static void collect_on_request(Thread *t, const char *cause, bool thorough) {
  if (!collector->collects || !world_stop_for_collection(t)) return;
  collect_full(t, cause, 0, thorough);
  world_resume(t);
}

void heap_collect(Thread *t, const char *cause) { collect_on_request(t, cause, false); }
void heap_collect_thoroughly(Thread *t, const char *cause) { collect_on_request(t, cause, true); }

void heap_mark_snapshot(void) {
  workers_forget();
  mark_reachable(choose_worker_count(full_workers_worth()), SOFT_KEEP_RECENT,
                 free_bytes_for_soft_references());
}

void heap_each_marked_object(void (*visit)(Object *object, void *context), void *context) {
  marks_each_object(visit, context);
}

bool heap_is_marked(const Object *object) { return is_marked(ref_encode(object)); }
