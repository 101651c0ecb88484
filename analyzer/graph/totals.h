// What the objects of each class, package and class loader add up to.
#pragma once

#include "analyzer/graph/ranking.h"
#include "analyzer/graph/snapshot.h"

// The values that go with a dominator tree, by position.
typedef struct TreeValues {
  uint32_t *class_numbers;
  uint64_t *bytes_before;  // One more than there are positions, so that any range's size is a difference.
  uint32_t *trace_serials; // Or NULL.
} TreeValues;

// Frees the snapshot's arrays by object, after adding up the unreachable objects of each class.
bool tree_values_gather(TreeValues *values, const Tree *tree, Snapshot *snapshot);

typedef enum GroupKind { BY_CLASS, BY_PACKAGE, BY_LOADER, GROUP_KIND_COUNT } GroupKind;

typedef struct Group {
  const char *package;     // For BY_PACKAGE.
  uint64_t loader_address; // For BY_LOADER.
  Totals totals;
  Position covered_until;
} Group;

typedef VEC(uint32_t) Numbers;

enum { REGION_BITS = 12 };

// Where a class's instances are.
typedef struct Whereabouts {
  Numbers regions; // Which runs of 1 << REGION_BITS positions hold any.
  Ranking ranking;
} Whereabouts;

typedef struct Census {
  Arena arena;
  VEC(Group) groups[GROUP_KIND_COUNT]; // The classes' are by class number.
  Whereabouts *instances;              // By class number.
  Numbers wide_positions;              // Those with more than WIDE_CHILDREN children.
} Census;

enum { WIDE_CHILDREN = 2048 };

// Also sets each class's `reachable`.
void census_take(Census *census, const Tree *tree, const TreeValues *values, Classes *classes);
void census_destroy(Census *census);
