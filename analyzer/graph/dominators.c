#include "analyzer/graph/dominators.h"

#include "analyzer/graph/bitmap.h"
#include "common/parallel.h"

enum { SHORT_LIST = 8, LOOK_AHEAD = 8, EDGES_AHEAD = 64, SCATTER_TASK = 1 << 18 };

typedef struct Pending {
  ObjectId object;
  uint32_t parent;
} Pending;

static inline uint32_t distance(ObjectId a, ObjectId b) { return a > b ? a - b : b - a; }

// Any order of successors will do, and the nearest in memory is the likeliest to be in the cache.
static inline void put_nearest_on_top(Pending *first, Pending *top, ObjectId source) {
  Pending *nearest = top;
  for (Pending *other = first; other < top; other++) {
    if (distance(other->object, source) < distance(nearest->object, source)) nearest = other;
  }
  ObjectId object = nearest->object;
  nearest->object = top->object;
  top->object = object;
}

bool dominators_walk(Walk *walk, const Graph *graph, Scratch *scratch) {
  const Lists edges = graph->edges;
  ObjectId *objects = scratch_array(scratch, ObjectId, graph->object_count + 1);
  uint32_t *parents = scratch_array(scratch, uint32_t, graph->object_count + 1);
  uint64_t *visited = scratch_array(scratch, uint64_t, bitmap_words(graph->object_count));
  Pending *stack = scratch_array(scratch, Pending, edges.entry_count + graph->root_count), *end = stack;
  if (!scratch_focus(scratch, visited, edges.low_offsets, edges.entries)) return false;

  for (uint32_t i = graph->root_count; i-- > 0;) *end++ = (Pending){graph->roots[i], 0};
  uint32_t count = 1;
  while (end > stack) {
    Pending next = *--end;
    if (bitmap_get(visited, next.object)) {
      if (end - stack > EDGES_AHEAD) bitmap_prefetch(visited, end[-EDGES_AHEAD].object);
      continue;
    }
    bitmap_set(visited, next.object);
    objects[count] = next.object;
    parents[count] = next.parent;
    Pending *first = end;
    const ObjectId *targets = lists_at(&edges, next.object);
    // A search that steps from neighbour to neighbour is likely to go on that way.
    int64_t step = (int64_t)next.object - objects[count - 1];
    bool in_step = (step == 1 || step == -1) && targets - edges.entries >= EDGES_AHEAD;
    for (uint32_t i = lists_length(&edges, next.object); i-- > 0;) {
      if (in_step) bitmap_prefetch(visited, targets[i + step * EDGES_AHEAD]);
      if (UNLIKELY(is_marker(targets[i]))) continue;
      *end = (Pending){targets[i], count};
      end += !bitmap_get(visited, targets[i]);
    }
    if (end == first && end - stack > 2L * LOOK_AHEAD) {
      __builtin_prefetch(&edges.low_offsets[end[-2L * LOOK_AHEAD].object]);
      __builtin_prefetch(lists_at(&edges, end[-LOOK_AHEAD].object));
    }
    if (end - first > 1 && end - first <= SHORT_LIST) put_nearest_on_top(first, end - 1, next.object);
    count++;
  }
  scratch_free(scratch, visited);
  scratch_free(scratch, stack);
  *walk = (Walk){count, objects, parents};
  return true;
}

typedef struct Scatter {
  uint32_t *to;
  const uint32_t *indexes;
  const uint32_t *values; // Or NULL to invert the permutation.
  uint32_t count;
} Scatter;

static void scatter_part(void *context, size_t part) {
  const Scatter job = *(const Scatter *)context;
  for (size_t i = MAX(part * SCATTER_TASK, 1); i < MIN((part + 1) * SCATTER_TASK, job.count); i++) {
    job.to[job.indexes[i]] = job.values ? job.values[i] : (uint32_t)i;
  }
}

// Returns a new array that has values[i] at indexes[i], for each i from 1 to below `count`.
static uint32_t *scatter(const uint32_t *values, const uint32_t *indexes, uint32_t count, uint32_t limit,
                         Scratch *scratch) {
  Scatter job = {scratch_array(scratch, uint32_t, limit), indexes, values, count};
  if (!job.to || !scratch_focus(scratch, job.to)) return NULL;
  parallel_for(count / SCATTER_TASK + 1, scatter_part, &job);
  return job.to;
}

// The forest of the visits that are done. `least` is the least semidominator from a visit up to but not
// including `ancestor`.
typedef struct Link {
  uint32_t ancestor, least;
} Link;

// The least semidominator among `visit` and its ancestors after `current`. Halves the path as it goes.
static inline uint32_t least_above(Link *links, uint32_t visit, uint32_t current) {
  uint32_t least = UINT32_MAX;
  while (visit > current) {
    Link link = links[visit];
    if (link.ancestor > current) {
      Link above = links[link.ancestor];
      links[visit] = link = (Link){above.ancestor, MIN(link.least, above.least)};
    }
    least = MIN(least, link.least);
    visit = link.ancestor;
  }
  return least;
}

// Fetches, a step at a time, what the visits ahead of `current` will need.
PREFETCHER prefetch_referrers(const Walk *walk, const Reach *reach, const uint32_t *visits,
                              uint32_t current) {
  const Lists *lists = &reach->referrers;
  if (current <= 3 * LOOK_AHEAD) return;
  __builtin_prefetch(&lists->low_offsets[walk->objects[current - 3 * LOOK_AHEAD]]);
  __builtin_prefetch(lists_at(lists, walk->objects[current - 2 * LOOK_AHEAD]));
  ObjectId near = walk->objects[current - LOOK_AHEAD];
  const ObjectId *referrers = lists_at(lists, near);
  for (uint32_t i = MIN(lists_length(lists, near), SHORT_LIST); i-- > 0;)
    __builtin_prefetch(&visits[referrers[i]]);
}

// A visit that is done, with a smaller semidominator than any between it and the current visit.
typedef struct Record {
  uint32_t visit, semi;
  uint32_t last; // Of its descendants.
} Record;

// Two stacks that answer most questions to the forest from the cache; on a random graph of 9 million objects
// they make the whole step four times as fast.
typedef struct Shortcuts {
  Record *records; // The latest visit is at the bottom.
  uint32_t record_count;
  Record *subtrees; // For each visit whose children are partly done, the last of its descendants.
  uint32_t subtree_count;
} Shortcuts;

static inline void note_done(Shortcuts *cuts, uint32_t visit, uint32_t parent, uint32_t semi) {
  uint32_t last = visit;
  if (cuts->subtree_count && cuts->subtrees[cuts->subtree_count - 1].visit == visit)
    last = cuts->subtrees[--cuts->subtree_count].last;
  if (!cuts->subtree_count || cuts->subtrees[cuts->subtree_count - 1].visit != parent) {
    cuts->subtrees[cuts->subtree_count++] = (Record){parent, .last = last};
  }
  while (cuts->record_count && cuts->records[cuts->record_count - 1].semi >= semi) cuts->record_count--;
  cuts->records[cuts->record_count++] = (Record){visit, semi, last};
}

// The visit with the least semidominator from the current one's successor up to `visit`. The ancestors of
// `visit` can do no better, and if it is one of them, that settles it.
static inline const Record *record_up_to(const Shortcuts *cuts, uint32_t visit) {
  const Record *record = cuts->records;
  for (uint32_t left = cuts->record_count; left > 1; left -= left / 2) {
    if (record[left / 2 - 1].visit > visit) record += left / 2;
  }
  return record;
}

// `semis` comes in with each visit's parent, or 0 for a root.
static void find_semidominators(const Walk *walk, const Reach *reach, const uint32_t *visits, Link *links,
                                uint32_t *semis, Shortcuts cuts) {
  for (uint32_t current = walk->count - 1; current > 0; current--) {
    ObjectId object = walk->objects[current];
    uint32_t semi = semis[current];
    if (bitmap_get(reach->shared, object)) {
      prefetch_referrers(walk, reach, visits, current);
      const ObjectId *referrers = lists_at(&reach->referrers, object);
      for (uint32_t i = 0, length = lists_length(&reach->referrers, object); i < length && semi; i++) {
        uint32_t candidate = visits[referrers[i]];
        if (candidate > current) {
          const Record *record = record_up_to(&cuts, candidate);
          candidate = record->semi >= semi || candidate <= record->last
                          ? record->semi
                          : least_above(links, candidate, current);
        }
        semi = MIN(semi, candidate);
      }
      semis[current] = semi;
    }
    links[current] = (Link){walk->parents[current], semi};
    note_done(&cuts, current, walk->parents[current], semi);
  }
}

// A visit on the search's current branch, and what it overwrote in the chain.
typedef struct Step {
  uint32_t visit, depth, overwritten;
} Step;

// A visit's dominator is the last of its parent's dominators that is not after its semidominator. Climbing to
// it is quadratic on a linked list whose elements are also in an array. So the dominators of the current
// visit are kept in a sorted array, `chain`, which is searched, and restored on the way back up.
static void find_immediate_dominators(Walk *walk, const uint32_t *semis, uint32_t *chain, Step *top) {
  for (uint32_t visit = 1; visit < walk->count; visit++) {
    for (; top->visit != walk->parents[visit]; top--) chain[top->depth] = top->overwritten;
    uint32_t low = 0, high = top->depth;
    if (chain[high] <= semis[visit]) low = high;
    while (high - low > 1) {
      uint32_t middle = low + (high - low) / 2;
      *(chain[middle] <= semis[visit] ? &low : &high) = middle;
    }
    walk->parents[visit] = chain[low];
    *++top = (Step){visit, low + 1, chain[low + 1]};
    chain[low + 1] = visit;
  }
}

bool dominators_find(Walk *walk, const Graph *graph, const Reach *reach, Scratch *scratch) {
  uint32_t *visits = scatter(NULL, walk->objects, walk->count, graph->object_count, scratch);
  uint32_t *semis = scratch_array(scratch, uint32_t, walk->count);
  Link *links = scratch_array(scratch, Link, walk->count);
  Shortcuts cuts = {.records = scratch_array(scratch, Record, walk->count),
                    .subtrees = scratch_array(scratch, Record, walk->count)};
  if (!visits || !semis || !links || !cuts.records || !cuts.subtrees) return false;
  memcpy(semis, walk->parents, walk->count * sizeof *semis);
  for (uint32_t i = 0; i < graph->root_count; i++) semis[visits[graph->roots[i]]] = 0;
  if (!scratch_focus(scratch, reach->shared, visits, links)) return false;
  find_semidominators(walk, reach, visits, links, semis, cuts);
  scratch_free(scratch, cuts.records);
  scratch_free(scratch, cuts.subtrees);
  scratch_free(scratch, visits);
  scratch_free(scratch, links);

  uint32_t *chain = scratch_array(scratch, uint32_t, walk->count);
  Step *branch = scratch_array(scratch, Step, walk->count);
  if (!chain || !branch) return false;
  find_immediate_dominators(walk, semis, chain, branch);
  scratch_free(scratch, chain);
  scratch_free(scratch, branch);
  scratch_free(scratch, semis);
  return true;
}

// Rearranges an array by visit into one by position, and frees it.
static uint32_t *by_position(uint32_t *values, const Position *positions, uint32_t count, Scratch *scratch) {
  uint32_t *arranged = scatter(values, positions, count, count, scratch);
  if (arranged) arranged[0] = values[0];
  scratch_free(scratch, values);
  return arranged;
}

bool dominators_order(Tree *tree, Walk *walk, uint32_t object_count, Scratch *scratch) {
  uint32_t count = walk->count, *dominators = walk->parents;
  uint32_t *descendants = scratch_array(scratch, uint32_t, count);
  Position *positions = scratch_array(scratch, Position, count);
  if (!descendants || !positions || !scratch_focus(scratch, descendants)) return false;
  // A dominator is visited before all that it dominates. First each visit learns how far it starts from the
  // end of its dominator's range, and then where that is.
  for (uint32_t visit = count - 1; visit > 0; visit--) {
    positions[visit] = descendants[dominators[visit]] += descendants[visit] + 1;
  }
  for (uint32_t visit = 1; visit < count; visit++) {
    uint32_t dominator = dominators[visit];
    positions[visit] = positions[dominator] + descendants[dominator] + 1 - positions[visit];
    dominators[visit] = positions[dominator];
  }
  walk->objects[0] = NO_OBJECT;
  *tree = (Tree){.count = count};
  tree->descendants = by_position(descendants, positions, count, scratch);
  tree->parents = by_position(dominators, positions, count, scratch);
  tree->objects = by_position(walk->objects, positions, count, scratch);
  scratch_free(scratch, positions);
  *walk = (Walk){0};
  if (!tree->descendants || !tree->parents || !tree->objects) return false;
  tree->positions = scatter(NULL, tree->objects, count, object_count, scratch);
  return tree->positions;
}
