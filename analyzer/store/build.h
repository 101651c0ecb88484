// The whole way from a dump to a database: what runs beside what, and when each array is stored and freed.
#pragma once

#include "analyzer/store/heap.h"

// Fills the heap's new and empty database from its dump, and loads the heap. If the database has failed, the
// error is not set.
bool heap_build(Heap *heap, unsigned snapshot_number, uint64_t memory_bytes, Progress *progress,
                Error *error);
