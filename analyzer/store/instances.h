// The reachable instances of exactly one class.
#pragma once

#include "analyzer/store/heap.h"

// Walks them in the order of their positions. Stop at any time, and destroy it.
typedef struct InstanceCursor {
  uint32_t class_number;
  Numbers regions;
  size_t next_region;
  Position position;
  uint64_t end;
} InstanceCursor;

InstanceCursor heap_instances(Heap *heap, const JavaClass *class);
// Unless there are only about `wanted`, it walks just a few stretches of the tree, evenly spread.
InstanceCursor heap_some_instances(Heap *heap, const JavaClass *class, uint64_t wanted);
bool heap_next_instance(Heap *heap, InstanceCursor *cursor);
static inline void instance_cursor_destroy(InstanceCursor *cursor) { vec_destroy(&cursor->regions); }

// Offers the ranking at least those that could make it.
void heap_rank_instances(Heap *heap, const JavaClass *class, Ranking *ranking);

void instances_save(Database *database, const Census *census);
