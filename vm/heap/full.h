// The full collection: marks what is reachable, then slides it to the start of the heap in one pass.
#pragma once

#include "vm/heap/references.h"

// Fills `marks` and Loader.marked, processes references and clears weak cells.
void mark_reachable(uint32_t worker_count, SoftPolicy policy, size_t free_heap_bytes);
// Leaves every marked object in the old generation, and the young one to be placed anew. Up to
// `tolerated_bytes` of garbage may stay among the oldest objects, which then need not move.
void compact_marked(uint32_t worker_count, size_t tolerated_bytes);
