// Heap dumps in the HPROF format. An object's identifier in a dump is its address.
#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

typedef struct HeapDumpRequest {
  const char *path;
  bool live_only;     // Leave out what a full collection would free.
  bool overwrite;     // Otherwise it is an error that the file exists.
  int gzip_level;     // 0 for none.
  bool in_place;      // Keep the world stopped throughout, rather than write from a forked snapshot.
  bool out_of_memory; // Show the calling thread as the one that ran out.
  // Optional. Called with the world stopped, at the moment that the dump shows: addresses are its
  // identifiers.
  void (*at_snapshot)(void *context);
  void *context;
} HeapDumpRequest;

typedef struct HeapDumpResult {
  uint64_t size_bytes;
  int64_t pause_nanos, total_nanos;
} HeapDumpResult;

// Returns when the file is complete; other threads mostly run meanwhile. The file is private to its owner.
// After a failure there is none, and no Java exception either. `result` may be NULL.
bool heap_dump(Thread *t, const HeapDumpRequest *request, HeapDumpResult *result, Error *error);
// The same, and appends what HotSpot would say of its success or failure.
bool heap_dump_and_report(Thread *t, const HeapDumpRequest *request, Buffer *out);
// Writes the next of the dumps that flags ask for, as HeapDumpPath and HeapDumpGzipLevel say, and reports on
// standard output.
void heap_dump_by_flags(Thread *t, HeapDumpRequest request);
