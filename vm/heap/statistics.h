// What the heap tells those who watch it: the logs, jstat's counters and the management beans.
#pragma once

#include "vm/heap/heap.h"

typedef enum HeapPool { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, HEAP_POOL_COUNT } HeapPool;
typedef enum CollectionKind { COLLECTION_YOUNG, COLLECTION_FULL, COLLECTION_KIND_COUNT } CollectionKind;

// A collector under the names that HotSpot gives to its counterpart, which tools know.
typedef struct Collector {
  const char *name; // "Serial"
  bool collects, parallel;
  // NULL for those that it lacks.
  const char *pool_names[HEAP_POOL_COUNT];
  const char *bean_names[COLLECTION_KIND_COUNT];
  const char *young_log_name, *old_log_name;
} Collector;

extern const Collector *collector;

// Leaves. Pools' maximums overlap, since the generations share their room.
HeapUsage heap_pool_usage(HeapPool pool);
// Which of the two survivor spaces holds the survivors.
uint32_t heap_survivor_index(void);

typedef struct Collection {
  CollectionKind kind;
  uint64_t id; // Counts collections of both kinds from 0.
  const char *cause;
  uint32_t worker_count;
  int64_t start_nanos, end_nanos; // In monotonic_nanos.
  HeapUsage before[HEAP_POOL_COUNT], after[HEAP_POOL_COUNT];
  bool promotion_failed;
  // After a young collection.
  uint32_t tenuring_threshold;
  size_t desired_survivor_bytes, bytes_by_age[AGE_MAX + 1];
} Collection;

typedef struct CollectionTotals {
  uint64_t count;
  int64_t nanos;
  Collection last; // Unless count is 0.
} CollectionTotals;

// These change only with the world stopped, so a running thread may read them.
extern CollectionTotals collection_totals[COLLECTION_KIND_COUNT];

// Both functions are optional leaves, and run with the world stopped. The heap can be walked in them, except
// between a failed promotion and the end of the full collection that follows it.
typedef struct CollectionListener {
  void (*starting)(Thread *t, const Collection *collection);
  void (*finished)(Thread *t, const Collection *collection);
  struct CollectionListener *next;
} CollectionListener;

// The listener must last for ever. The caller is a running thread, or the only one.
void heap_add_listener(CollectionListener *listener);
