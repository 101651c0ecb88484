// The GC roots and the threads' locals. There may be millions, so they are read as they are asked for. What
// is returned lasts as long as the heap.
#pragma once

#include "analyzer/store/heap.h"

// From the outermost frame on.
typedef struct Locals {
  const Root *items;
  size_t count;
  const uint8_t *addresses; // The same as an array of references in a dump, with 8-byte identifiers.
} Locals;

// Returns NULL unless the object is a root. In a truncated dump, an object that starts its path may be none.
const Root *heap_root_of(Heap *heap, ObjectId object);
Locals heap_locals(Heap *heap, ObjectId thread);
// The objects of all threads. The caller destroys the vector.
Numbers heap_threads(Heap *heap);

void roots_save(Database *database, const Snapshot *snapshot);
