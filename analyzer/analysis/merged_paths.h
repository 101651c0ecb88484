// Why the instances of a class are alive: their paths from the GC roots, merged into a tree.
#pragma once

#include "analyzer/analysis/analysis.h"

// Objects whose paths take the same fields through the same classes.
typedef struct PathNode {
  struct PathNode *parent, *children, *sibling; // The children that lead to most come first.
  const char *title, *via;                      // For a root, `via` is its kind.
  const JavaClass *class;
  uint64_t example_address;
  uint32_t depth;
  bool is_inner;
  uint64_t objects; // The instances at or below this node.
  uint64_t ending;  // How many of them are at this node.
} PathNode;

typedef struct MergedPaths {
  PathNode *top;                // Above the roots.
  uint64_t instances, examined; // If fewer were examined, the nodes' numbers are scaled up.
} MergedPaths;

enum { MERGED_PATHS_SAMPLE = 2000 };

// `limit` is roughly the most instances of each class to examine.
MergedPaths paths_merge(Analysis *analysis, const JavaClass *const *classes, size_t count, uint64_t limit,
                        Arena *arena);
