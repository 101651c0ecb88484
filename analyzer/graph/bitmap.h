// A bit for each object. At an eighth of a byte each, these stay in the cache when nothing else does.
#pragma once

#include "analyzer/graph/graph.h"

static inline size_t bitmap_words(uint64_t bit_count) { return (bit_count + 63) / 64; }
static inline bool bitmap_get(const uint64_t *bits, uint32_t index) {
  return bits[index / 64] >> index % 64 & 1;
}
static inline void bitmap_set(uint64_t *bits, uint32_t index) {
  bits[index / 64] |= (uint64_t)1 << index % 64;
}
PREFETCHER bitmap_prefetch(const uint64_t *bits, uint32_t index) { __builtin_prefetch(&bits[index / 64]); }
