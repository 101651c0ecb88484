// Turning a method's bytecode into a graph.
#pragma once

#include "vm/jit/ir/graph.h"

// The interpreter frame that code for on-stack replacement takes over.
typedef struct LoopEntry {
  uint32_t bci, lock_count;
  // By local, if dead ones are to be kept for a debugger: TYPE_REF, TYPE_LONG for any primitive, or 0.
  const BasicType *local_types;
} LoopEntry;

// Fills a graph whose arena and method are set. Code for a loop has two parameters: the frame's slots and its
// position. May abandon the graph.
void graph_build(Graph *g, const LoopEntry *loop);
