// What an object dominates directly. For the few objects with very many children, the answer is worked out
// when the database is built.
#pragma once

#include "analyzer/store/heap.h"

typedef struct ChildGroup {
  uint64_t retained_bytes;
  uint32_t class_number, count;
} ChildGroup;

// Both lists start with the largest.
typedef struct Children {
  uint32_t count;
  RankedList largest;
  VEC(ChildGroup) groups; // By class.
} Children;

// Each list has at most `limit` entries.
Children heap_children(Heap *heap, Position parent, size_t limit);
// Takes one of the largest out of its group.
void children_ungroup(Heap *heap, Children *children, const Ranked *child);
void children_destroy(Children *children);

void children_save(Heap *heap, const Numbers *wide_positions);
