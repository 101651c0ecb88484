// Stack traces, of threads and of allocations. Each is stored as a JSON array of the numbers of its
// locations.
#pragma once

#include "analyzer/store/heap.h"

typedef struct StackTrace {
  const StackFrame *frames; // The innermost first.
  uint32_t count;
  // For each frame, the first from it outwards that is in the user's own code, or itself if there is none.
  const uint32_t *own_frames;
} StackTrace;

// An unknown trace is empty. It lasts as long as the heap.
StackTrace heap_trace(Heap *heap, uint32_t serial);

void traces_save(Database *database, const Catalog *catalog);
