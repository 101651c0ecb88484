// Which loads and stores may touch the same memory, and what memory is known to hold at some point.
#pragma once

#include "vm/jit/ir/graph.h"

bool accesses_may_overlap(const Node *a, const Node *b);

enum { REMEMBERED_ACCESSES = 20 };

// Recent loads and stores whose values memory still holds, oldest first.
typedef struct Memory {
  uint32_t count;
  Node *accesses[REMEMBERED_ACCESSES];
} Memory;

// Returns the value that the load, which need not be in the graph, would give, or NULL.
Node *memory_recall(Graph *g, const Memory *memory, const Node *load);
// Takes the effect of any node into account.
void memory_update(Memory *memory, Node *node);
void memory_forget(Memory *memory);
void memory_forget_overlapping(Memory *memory, const Node *store);
void memory_keep_common(Memory *memory, const Memory *other);
