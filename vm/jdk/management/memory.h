// Memory pools and their managers, as beans. Pools are the heap's, then Metaspace; managers are the two kinds
// of collection, then Metaspace's.
#pragma once

#include "vm/heap/statistics.h"
#include "vm/jdk/management/management.h"

enum {
  POOL_METASPACE = HEAP_POOL_COUNT,
  POOL_COUNT,
  MANAGER_METASPACE = COLLECTION_KIND_COUNT,
  MANAGER_COUNT,
};

// Leaves. The first two take a bean that the VM made.
uint32_t pool_of_bean(jobject bean);
uint32_t manager_of_bean(jobject bean);
bool manager_covers(uint32_t manager, uint32_t pool);
HeapUsage pool_usage(uint32_t pool);
void pool_reset_peak(uint32_t pool);

// A MemoryUsage.
Object *pool_usage_new(Thread *t, uint32_t pool, HeapUsage usage);
// A GcInfo, from the collector's bean. Here Collection.id must count those of its own kind, from 1.
Object *collection_info_new(Thread *t, Handle bean, const Collection *collection);
