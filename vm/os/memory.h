// Address space. Pages are zero when first touched and cost nothing until then.
#pragma once

#include "common/base.h"

// Class metadata and the card table lie below LOW_MEMORY_END, so 31 bits address them. The Java heap lies
// between there and HEAP_MEMORY_END, so a reference is an address divided by 8.
#define LOW_MEMORY_END (1 * GIB)
#define HEAP_MEMORY_END (32 * GIB)
#define HUGE_PAGE_BYTES (2 * MIB)

// Both return readable and writable memory, or NULL.
void *memory_reserve(size_t size_bytes);
// The result is aligned to 2 MiB and lies wholly within [low, high).
void *memory_reserve_between(size_t size_bytes, uintptr_t low, uintptr_t high);
static inline void *memory_reserve_low(size_t size_bytes) {
  return memory_reserve_between(size_bytes, 64 * MIB, LOW_MEMORY_END);
}
// Gives whole pages back to the system. They read as zero afterwards.
void memory_discard(void *start, size_t size_bytes);
void memory_release(void *start, size_t size_bytes);
size_t memory_page_bytes(void);
