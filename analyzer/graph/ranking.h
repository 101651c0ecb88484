// The objects that retain most, out of any number.
#pragma once

#include "analyzer/graph/dominators.h"

typedef struct Ranked {
  uint64_t retained_bytes;
  uint64_t position;
} Ranked;

typedef VEC(Ranked) RankedList;

// So many of a wide object's children, and of a class's instances, are ranked when the database is built.
enum { SAVED_RANKS = 300 };

// Set `limit` and zero the rest. Among equals, the earlier positions win.
typedef struct Ranking {
  size_t limit;
  Ranked floor; // The best that has been dropped.
  RankedList largest;
} Ranking;

// Sorts what has been offered so far, and drops what is over the limit.
void ranking_finish(Ranking *ranking);

static inline void ranking_offer(Ranking *ranking, Position position, uint64_t retained_bytes) {
  Ranked floor = ranking->floor;
  if (retained_bytes < floor.retained_bytes ||
      (retained_bytes == floor.retained_bytes && floor.position && position > floor.position))
    return;
  vec_push(&ranking->largest, (Ranked){retained_bytes, position});
  if (ranking->largest.count / 2 > ranking->limit) ranking_finish(ranking);
}
