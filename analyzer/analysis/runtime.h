// What the JDK's own objects tell about the process: memory outside the heap, objects waiting to be
// finalized, and system properties.
#pragma once

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/ledger.h"

// Sorted. A slice or duplicate of a buffer is not counted again.
typedef struct OffHeap {
  Ledger direct, mapped;
} OffHeap;

OffHeap off_heap_of(Analysis *analysis);
void off_heap_destroy(OffHeap *off_heap);

typedef struct Finalizable {
  const JavaClass *class;
  uint64_t registered;
  uint64_t waiting, waiting_bytes; // Those that are garbage but for their finalizer, and what they retain.
} Finalizable;

// Returns how many classes there are. Those with most waiting come first.
size_t finalizables_of(Analysis *analysis, Finalizable **classes, Arena *arena);

bool system_properties(Analysis *analysis, Collection *properties);
