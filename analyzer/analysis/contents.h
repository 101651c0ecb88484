// What a part of the heap consists of, and where it was allocated.
#pragma once

#include "analyzer/analysis/analysis.h"

// Subtrees of the dominator tree, by their top positions. In order and not nested, once settled.
typedef VEC(Position) Subtrees;

// Returns their size.
uint64_t subtrees_settle(Heap *heap, Subtrees *subtrees);
// The bytes that two settled sets have in common.
uint64_t subtrees_overlap(Heap *heap, const Subtrees *a, const Subtrees *b);

typedef struct ClassShare {
  const JavaClass *class;
  uint64_t objects, bytes;
} ClassShare;

// The allocations made on behalf of one line of the user's code.
typedef struct Site {
  double share; // Of the bytes, estimated without bias from the samples.
  uint64_t samples;
  uint32_t trace_serial; // Of the stack that allocated most.
  StackTrace trace;
} Site;

// Both lists start with the largest.
typedef struct Contents {
  uint64_t objects, bytes;
  const ClassShare *classes;
  size_t class_count;
  const Site *sites;
  size_t site_count;
} Contents;

Contents contents_of(Analysis *analysis, const Subtrees *settled, Arena *arena);
Contents contents_retained_by(Analysis *analysis, Position position, Arena *arena);
// Empty if the object has no trace.
StackTrace allocation_trace(Heap *heap, Position position);
