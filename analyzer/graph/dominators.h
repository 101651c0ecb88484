// The dominator tree, by semidominators (Lengauer and Tarjan) and nearest common ancestors (Georgiadis),
// without recursion and in O(m log n) time on any graph.
#pragma once

#include "analyzer/graph/reach.h"

// A place in the preorder of the dominator tree. What an object retains is the range of positions from its
// own on, which makes most questions about a heap a scan. Position 0 is a root above the real ones.
typedef uint32_t Position;

// A depth-first search. Its visits are numbered from 1.
typedef struct Walk {
  uint32_t count; // One more than the reachable objects.
  ObjectId *objects;
  uint32_t *parents;
} Walk;

typedef struct Tree {
  uint32_t count;
  // By position.
  ObjectId *objects;
  Position *parents;
  uint32_t *descendants;
  // By object; 0 for an unreachable one.
  Position *positions;
} Tree;

// The three steps are apart so that a caller can free the edges early, and do other work beside each.
bool dominators_walk(Walk *walk, const Graph *graph, Scratch *scratch);
// Replaces each visit's parent with its immediate dominator. Needs the graph's roots but not its edges.
bool dominators_find(Walk *walk, const Graph *graph, const Reach *reach, Scratch *scratch);
// Frees the walk.
bool dominators_order(Tree *tree, Walk *walk, uint32_t object_count, Scratch *scratch);
