// The passes between building and emission. Each takes a clean and ordered graph, and leaves it so.
#pragma once

#include "vm/jit/ir/graph.h"

// Fits the graph to the machine: null checks become faults, loads become operands, and needless card marks
// go. It comes last, since graph_clean does not know what it adds.
void graph_lower(Graph *g);
