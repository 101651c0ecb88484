#include "analyzer/graph/ranking.h"

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  return a->retained_bytes != b->retained_bytes ? COMPARE(b->retained_bytes, a->retained_bytes)
                                                : COMPARE(a->position, b->position);
}

void ranking_finish(Ranking *ranking) {
  vec_sort(&ranking->largest, compare_ranked);
  if (ranking->largest.count <= ranking->limit) return;
  ranking->floor = ranking->largest.items[ranking->limit];
  ranking->largest.count = ranking->limit;
}
