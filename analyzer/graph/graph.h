// A directed graph in flat arrays, which is all that the graph algorithms know of a heap.
#pragma once

#include "analyzer/graph/scratch.h"

// For a function that only prefetches. GCC would find that it has no effect, and drop the calls.
#define PREFETCHER static inline __attribute__((always_inline)) void

// Objects are numbered from 0 in the order of their addresses.
typedef uint32_t ObjectId;

#define NO_OBJECT ((ObjectId)UINT32_MAX)
#define MAX_OBJECTS (UINT32_MAX - 255)

// How much an edge says about who owns its target. Paths from the roots take a later kind only where no
// earlier one leads; dominators treat all alike.
typedef enum Strength { STRONG, LOCAL, SOFT, WEAK, FINAL, PHANTOM, STRENGTH_COUNT } Strength;

// An entry in a list of edges that is no edge, but gives the strength of those after it.
static inline ObjectId strength_marker(Strength strength) { return MAX_OBJECTS + strength; }
static inline bool is_marker(ObjectId entry) { return entry >= MAX_OBJECTS; }

enum { LIST_GROUP_BITS = 12 };

// A list of objects for each object. The lists' 64-bit offsets are kept in halves, since they are read at
// random and this makes them half as large: the low bits for each list, and a whole offset for each group of
// lists.
typedef struct Lists {
  uint32_t *low_offsets; // One more than there are lists.
  uint64_t *group_offsets;
  ObjectId *entries;
  uint64_t entry_count;
} Lists;

static inline uint64_t lists_offset(const Lists *lists, uint64_t object) {
  uint64_t group_offset = lists->group_offsets[object >> LIST_GROUP_BITS];
  return group_offset + (uint32_t)(lists->low_offsets[object] - group_offset);
}

static inline ObjectId *lists_at(const Lists *lists, ObjectId object) {
  return lists->entries + lists_offset(lists, object);
}

static inline uint32_t lists_length(const Lists *lists, ObjectId object) {
  return lists->low_offsets[object + 1] - lists->low_offsets[object];
}

// Allocates `low_offsets`, in which the caller then stores each list's length.
bool lists_init(Lists *lists, uint32_t count, Scratch *scratch);
// Turns the lengths into offsets and allocates the entries.
bool lists_lay_out(Lists *lists, uint32_t count, Scratch *scratch);
// Removes the entries that are NO_OBJECT.
void lists_close_up(Lists *lists, uint32_t count, Scratch *scratch);
void lists_destroy(Lists *lists, Scratch *scratch);

typedef struct Graph {
  uint32_t object_count;
  Lists edges; // An edge from an object to itself is padding.
  // No root is listed twice. Roots past the first `owning_root_count`,
  // such as busy monitors, say little about who owns an object.
  ObjectId *roots;
  uint32_t root_count, owning_root_count;
} Graph;

// Sorts the few lists that are a sizeable part of the graph, such as a huge hash table's. Searches then sweep
// through memory instead of jumping about in it.
bool graph_sort_long_lists(Graph *graph, Scratch *scratch);
