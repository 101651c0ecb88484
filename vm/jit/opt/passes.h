// The passes between building and emission. Each takes a clean and ordered graph. Those that return whether
// they changed it leave it to be simplified and cleaned.
#pragma once

#include "vm/jit/ir/memory.h"

// Does again what the builder did on the fly: folding, value numbering, and removing guards and loads. Also
// removes blocks that cannot be reached, and leaves the graph to be ordered and cleaned.
void graph_simplify(Graph *g);
// Replaces objects that do not escape by their fields. What they held may be found not to escape next time.
bool graph_remove_allocations(Graph *g);
// Moves invariant values and guards, and the range checks of counted loops, to before the loop.
bool graph_optimize_loops(Graph *g);
// Puts vector loops before simple loops over arrays. Leaves the graph to be cleaned only.
bool graph_vectorize(Graph *g);
// Turns unpredictable branches that merely choose a value into selections. Leaves the graph to be ordered
// too.
bool graph_remove_branches(Graph *g);
// Fits the graph to the machine: null checks become faults, loads become operands, and needless card marks
// go. It comes last, since graph_clean does not know what it adds.
void graph_lower(Graph *g);

typedef struct LoopEffects {
  bool writes_any;
  LIST(const Node *) stores;
} LoopEffects;

LoopEffects loop_effects(Graph *g, const Loop *loop);
