#include "vm/classes/metaspace.h"

#include "vm/os/fatal.h"
#include "vm/os/memory.h"

#include <sched.h>
#include <string.h>

// Chunks are powers of two in size. A metaspace's chunks grow with it, so a loader of one class stays small.
#define MIN_CHUNK_BYTES (2 * KIB)
#define MAX_GROWTH_BYTES (128 * KIB)
#define REGION_BYTES (32 * MIB)
// What is left of low memory holds the card table and the like.
#define CAPACITY_BYTES (640 * MIB)

typedef struct MetaspaceChunk {
  struct MetaspaceChunk *next;
  size_t size_bytes;
} Chunk;

static struct {
  Mutex lock;
  char *next, *end; // What the newest region has left.
  Chunk *spare[64]; // By the logarithm of their size.
  size_t used_bytes;
  bool packs; // Large chunks are not rounded up, since none will be reused.
} chunks;

static Chunk **spare_list(size_t size_bytes) { return &chunks.spare[63 - __builtin_clzl(size_bytes)]; }
static size_t power_of_two_above(size_t n) { return (size_t)2 << (63 - __builtin_clzl(n - 1)); }

static Chunk *carve(size_t size_bytes) {
  if (size_bytes > (size_t)(chunks.end - chunks.next)) {
    size_t region_bytes = MAX(REGION_BYTES, size_bytes);
    chunks.next = memory_reserve_low(region_bytes);
    if (!chunks.next) cannot_continue("there is no address space left for class metadata");
    chunks.end = chunks.next + region_bytes;
  }
  chunks.next += size_bytes;
  return (Chunk *)(chunks.next - size_bytes);
}

static Chunk *chunk_new(size_t least_bytes) {
  size_t size_bytes = power_of_two_above(MAX(least_bytes, MIN_CHUNK_BYTES));
  LOCK_SCOPE(&chunks.lock);
  Chunk *chunk = *spare_list(size_bytes);
  if (chunk) {
    *spare_list(size_bytes) = chunk->next;
    memset(chunk, 0, size_bytes);
  } else {
    if (size_bytes > MAX_GROWTH_BYTES && chunks.packs) size_bytes = align_up(least_bytes, MIN_CHUNK_BYTES);
    chunk = carve(size_bytes);
  }
  chunk->size_bytes = size_bytes;
  store_relaxed(&chunks.used_bytes, chunks.used_bytes + size_bytes);
  return chunk;
}

static char *allocate_in_new_chunk(Metaspace *space, size_t size_bytes) {
  Chunk *chunk = chunk_new(MAX(sizeof(Chunk) + size_bytes, MIN(space->size_bytes / 2, MAX_GROWTH_BYTES)));
  chunk->next = space->chunks;
  space->chunks = chunk;
  space->size_bytes += chunk->size_bytes;
  char *start = (char *)(chunk + 1), *end = (char *)chunk + chunk->size_bytes;
  if (end - (start + size_bytes) > space->end - space->next) {
    space->next = start + size_bytes;
    space->end = end;
  }
  return start;
}

void *metaspace_alloc(Metaspace *space, size_t size_bytes) {
  size_bytes = align_up(size_bytes, 8);
  while (UNLIKELY(__atomic_exchange_n(&space->busy, 1, __ATOMIC_ACQUIRE))) sched_yield();
  char *memory = space->next;
  if (LIKELY(size_bytes < (size_t)(space->end - memory)))
    space->next += size_bytes;
  else
    memory = allocate_in_new_chunk(space, size_bytes);
  store_release(&space->busy, 0);
  return memory;
}

void metaspace_destroy(Metaspace *space) {
  LOCK_SCOPE(&chunks.lock);
  store_relaxed(&chunks.used_bytes, chunks.used_bytes - space->size_bytes);
  for (Chunk *chunk = space->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    chunk->next = *spare_list(chunk->size_bytes);
    *spare_list(chunk->size_bytes) = chunk;
  }
}

size_t metaspace_used_bytes(void) { return load_relaxed(&chunks.used_bytes); }
size_t metaspace_capacity_bytes(void) { return CAPACITY_BYTES; }

void metaspace_use_region(char *start, char *end) {
  chunks.next = start;
  chunks.end = end;
  chunks.packs = true;
}

char *metaspace_region_used_end(void) { return chunks.next; }
