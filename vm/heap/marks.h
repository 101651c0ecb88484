// What marking leaves for compaction: a bitmap with a bit for every word of every live object, indexed by
// Ref, and a summary of each region of the heap.
#pragma once

#include "common/vec.h"
#include "vm/heap/spaces.h"

enum { REGION_SHIFT = 16, REGION_WORDS = 1 << (REGION_SHIFT - REF_SHIFT) };

// An object belongs to the region in which it starts.
typedef struct Region {
  Ref covered_until; // The end of a live object that starts in an earlier region and reaches into this, or 0.
  Ref highest;       // None of its live objects refers to anything higher.
  bool moved;
} Region;

typedef struct Marks {
  uint64_t *bits;
  Ref *destinations;  // Where compaction moves the first live word under each word of the bitmap.
  Region *regions;    // Indexed by Ref / REGION_WORDS.
  VEC(uint32_t) used; // The regions that hold objects, in ascending order.
} Marks;

extern Marks marks;

// Reserves the tables at the start, so that no collection can fail for want of them.
void marks_init(void);
// Nothing is marked afterwards, or outside a marking.
void marks_begin(void);
void marks_clear(void);

static inline bool is_marked(Ref ref) { return load_relaxed(&marks.bits[ref / 64]) >> ref % 64 & 1; }
// Thread-safe.
void marks_set_range(Ref start, Ref end);

// The first word from `at` on that is marked, or is not; `end` if there is none before that.
static inline Ref marks_find(Ref at, Ref end, bool marked) {
  if (at >= end) return end;
  uint64_t flip = marked ? 0 : UINT64_MAX;
  size_t index = at / 64;
  uint64_t word = (marks.bits[index] ^ flip) & UINT64_MAX << at % 64;
  while (!word) {
    if (++index * 64 >= end) return end;
    word = marks.bits[index] ^ flip;
  }
  return MIN(index * 64 + __builtin_ctzll(word), end);
}

// Where to look for the region's first object.
static inline Ref region_first_word(uint32_t region) {
  return MAX(region * REGION_WORDS, marks.regions[region].covered_until);
}

void marks_each_object(void (*visit)(Object *object, void *context), void *context);
