// Which objects are reachable, the best path from the roots to each, and who refers to each.
#pragma once

#include "analyzer/graph/graph.h"

enum { OUTPOST_STEPS = 128 };

typedef struct Reach {
  uint64_t *reached; // Bitmaps.
  uint64_t *shared;  // The objects with a referrer other than the one on their path.
  // One more than the object before each on its path; 0 where a path starts, and for unreachable objects.
  uint32_t *via;
  uint8_t *weakness; // The Strength of the weakest edge on each path, where that is SOFT or weaker; else 0.
  // On a long path, an object every OUTPOST_STEPS steps or so. Those further from the roots come later.
  ObjectId *outposts;
  uint32_t outpost_count;
  Lists referrers; // All reachable referrers of each shared object in order, some perhaps repeated.
} Reach;

// A path is the shortest among those with the strongest edges. Local variables count only for what no field
// reaches, and each takes all it can before the next: so the path to an entry of a map leads through the map,
// even when the thread that was adding to it points straight at the entry.
//
// With `adopt_orphans`, for a dump that lacks its end, the graph must have room for every object as a root.
// Roots are added until all is reached: first the objects that nothing refers to, and then one of each cycle.
bool reach_find_paths(Reach *reach, Graph *graph, bool adopt_orphans, Scratch *scratch);
// In referrers.c.
bool reach_find_referrers(Reach *reach, const Graph *graph, Scratch *scratch);
