// What an object dominates directly. For the few objects with very many children, the answer is worked out
// when the database is built.
#pragma once

#include "analyzer/store/heap.h"

typedef struct Child {
  uint64_t retained_bytes;
  uint64_t position;
} Child;

typedef VEC(Child) ChildList;

// Keeps the largest of the objects offered to it. Set `limit` and zero the rest.
typedef struct Ranking {
  size_t limit;
  uint64_t offered, floor_bytes;
  ChildList largest;
} Ranking;

// Sorts what has been offered so far, and drops what is over the limit.
void ranking_finish(Ranking *ranking);

static inline void ranking_offer(Ranking *ranking, Position position, uint64_t retained_bytes) {
  ranking->offered++;
  if (retained_bytes < ranking->floor_bytes) return;
  vec_push(&ranking->largest, (Child){retained_bytes, position});
  if (ranking->largest.count / 2 > ranking->limit) ranking_finish(ranking);
}

typedef struct ChildGroup {
  uint64_t retained_bytes;
  uint32_t class_number, count;
} ChildGroup;

// Both lists start with the largest.
typedef struct Children {
  uint32_t count;
  ChildList largest;
  VEC(ChildGroup) groups; // By class.
} Children;

// Each list has at most `limit` entries.
Children heap_children(Heap *heap, Position parent, size_t limit);
void children_destroy(Children *children);

void children_save(Heap *heap, const Numbers *wide_positions);
