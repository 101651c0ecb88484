// Opening a dump: its database is reused if it describes this very file, and built otherwise.
#pragma once

#include "analyzer/store/heap.h"

typedef struct HeapOptions {
  const char *path;      // A dump, "-" for standard input, or the folder or database of an earlier analysis.
  const char *folder;    // NULL for the default.
  unsigned snapshot;     // 0 for the last.
  uint64_t memory_bytes; // 0 for all that the process may use.
  Progress *progress;    // Optional.
  // Adds tables of its own to a new database, before anyone else can see it. Optional.
  void (*complete)(Heap *heap, void *context);
  void *context;
} HeapOptions;

// Returns NULL on failure. The database is read-only by then.
Heap *heap_open(const HeapOptions *options, Error *error);
void heap_close(Heap *heap);
// Fails if the database has turned out to be damaged, and marks it so that the next run builds it anew.
bool heap_check(Heap *heap, Error *error);
const char *heap_database_path(Heap *heap);
