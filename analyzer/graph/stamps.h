// Each object's class and size, together in 32 bits. They are kept all through an analysis, where a word more
// for each object would be a tenth of its memory. The few sizes that do not fit are in a table.
#pragma once

#include "analyzer/graph/graph.h"
#include "common/map.h"

// Sizes are multiples of this.
enum { WORD_BYTES = 8 };

typedef struct Stamps {
  uint32_t *by_object; // The class's number in the low bits, and above it the size in words, or all ones.
  unsigned class_bits;
  struct LargeSizes *large;
} Stamps;

bool stamps_init(Stamps *stamps, uint32_t object_count, size_t class_count, Scratch *scratch);
// Accepts zeroed stamps.
void stamps_destroy(Stamps *stamps, Scratch *scratch);

// The slow paths of the inline functions below.
void stamps_set_large(struct LargeSizes *large, ObjectId object, uint64_t size_bytes);
uint64_t stamps_get_large(const struct LargeSizes *large, ObjectId object);

// Threads may set different objects at once.
static inline void stamps_set(const Stamps *stamps, ObjectId object, uint32_t class_number,
                              uint64_t size_bytes) {
  uint32_t too_large = UINT32_MAX >> stamps->class_bits, words = MIN(size_bytes / WORD_BYTES, too_large);
  if (UNLIKELY(words == too_large)) stamps_set_large(stamps->large, object, size_bytes);
  stamps->by_object[object] = words << stamps->class_bits | class_number;
}

static inline uint32_t stamps_class(const Stamps *stamps, ObjectId object) {
  return stamps->by_object[object] & (((uint32_t)1 << stamps->class_bits) - 1);
}

static inline uint64_t stamps_size(const Stamps *stamps, ObjectId object) {
  uint64_t words = stamps->by_object[object] >> stamps->class_bits;
  return LIKELY(words != UINT32_MAX >> stamps->class_bits) ? words * WORD_BYTES
                                                           : stamps_get_large(stamps->large, object);
}
