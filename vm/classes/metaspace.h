// The low memory that holds class metadata. Each loader allocates from its own Metaspace, a list of chunks
// that are freed together.
#pragma once

#include "vm/os/sync.h"

// A zeroed Metaspace is empty and ready.
typedef struct Metaspace {
  char *next, *end;
  struct MetaspaceChunk *chunks;
  size_t size_bytes; // Of all its chunks.
  uint32_t busy;     // A spin lock.
} Metaspace;

// Zeroed and aligned to 8 bytes. Thread-safe. It ignores MaxMetaspaceSize, which is checked once for each
// class.
void *metaspace_alloc(Metaspace *space, size_t size_bytes) __attribute__((returns_nonnull));
// The Metaspace may lie in one of its own chunks.
void metaspace_destroy(Metaspace *space);

// What all metaspaces hold now, and the most that they ever can.
size_t metaspace_used_bytes(void);
size_t metaspace_capacity_bytes(void);

// For the class archive: takes all further chunks from this memory, and tells how far they have got.
void metaspace_use_region(char *start, char *end);
char *metaspace_region_used_end(void);
