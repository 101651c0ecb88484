#include "analyzer/graph/reach.h"

#include "analyzer/graph/bitmap.h"
#include "common/parallel.h"

enum { LOOK_AHEAD = 16, MAX_REFERRER_PARTS = 4 };

// The rest of a list, from its marker on.
typedef struct Deferred {
  ObjectId source;
  uint32_t index;
} Deferred;

typedef struct Search {
  Graph *graph;
  Reach *reach;
  ObjectId *queue;
  uint32_t head, tail;
  Strength weakest; // Of the edges that are followed now.
  VEC(Deferred) deferred[STRENGTH_COUNT];
} Search;

static void start_at(Search *search, ObjectId root) {
  if (bitmap_get(search->reach->reached, root)) return;
  bitmap_set(search->reach->reached, root);
  search->queue[search->tail++] = root;
}

// Returns the new tail of the queue.
static inline uint32_t follow(const Reach *reach, ObjectId *queue, uint32_t tail, ObjectId source,
                              ObjectId target) {
  if (bitmap_get(reach->reached, target)) {
    if (target != source) bitmap_set(reach->shared, target);
    return tail;
  }
  bitmap_set(reach->reached, target);
  reach->via[target] = source + 1;
  queue[tail] = target;
  return tail + 1;
}

static void drain(Search *search) {
  const Lists edges = search->graph->edges;
  const Reach reach = *search->reach;
  ObjectId *queue = search->queue;
  uint32_t tail = search->tail;
  for (uint32_t head = search->head; head < tail; head++) {
    if (tail - head > 2 * LOOK_AHEAD) {
      __builtin_prefetch(&edges.low_offsets[queue[head + 2 * LOOK_AHEAD]]);
      __builtin_prefetch(lists_at(&edges, queue[head + LOOK_AHEAD]));
    }
    ObjectId source = queue[head];
    const ObjectId *targets = lists_at(&edges, source);
    for (uint32_t i = 0, length = lists_length(&edges, source); i < length; i++) {
      if (LIKELY(!is_marker(targets[i]))) {
        tail = follow(&reach, queue, tail, source, targets[i]);
      } else if (targets[i] > strength_marker(search->weakest)) {
        vec_push(&search->deferred[targets[i] - strength_marker(STRONG)], (Deferred){source, i + 1});
        break;
      }
    }
  }
  search->head = search->tail = tail;
}

static void follow_deferred(Search *search, Strength strength) {
  search->weakest = strength;
  const Lists *edges = &search->graph->edges;
  for (size_t i = 0; i < search->deferred[strength].count; i++) {
    Deferred rest = search->deferred[strength].items[i];
    for (uint32_t index = rest.index; index < lists_length(edges, rest.source); index++) {
      ObjectId target = lists_at(edges, rest.source)[index];
      if (is_marker(target)) continue;
      search->tail = follow(search->reach, search->queue, search->tail, rest.source, target);
      if (strength == LOCAL) drain(search);
    }
  }
  drain(search);
}

static void adopt(Search *search, ObjectId orphan) {
  search->graph->roots[search->graph->root_count++] = orphan;
  start_at(search, orphan);
  drain(search);
}

static bool adopt_all(Search *search, Scratch *scratch) {
  const Graph *graph = search->graph;
  uint64_t *referred = scratch_array(scratch, uint64_t, bitmap_words(graph->object_count));
  if (!referred) return false;
  for (ObjectId source = 0; source < graph->object_count; source++) {
    const ObjectId *targets = lists_at(&graph->edges, source);
    for (uint32_t i = 0; i < lists_length(&graph->edges, source); i++) {
      if (!is_marker(targets[i]) && targets[i] != source) bitmap_set(referred, targets[i]);
    }
  }
  for (int in_cycles = 0; in_cycles <= 1; in_cycles++) {
    for (ObjectId object = 0; object < graph->object_count; object++) {
      if (bitmap_get(search->reach->reached, object)) continue;
      if (in_cycles || !bitmap_get(referred, object)) adopt(search, object);
    }
  }
  scratch_free(scratch, referred);
  return true;
}

bool reach_find_paths(Reach *reach, Graph *graph, bool adopt_orphans, Scratch *scratch) {
  size_t words = bitmap_words(graph->object_count);
  *reach = (Reach){.reached = scratch_array(scratch, uint64_t, words),
                   .shared = scratch_array(scratch, uint64_t, words),
                   .via = scratch_array(scratch, uint32_t, graph->object_count)};
  Search search = {graph, reach, .queue = scratch_array(scratch, ObjectId, graph->object_count)};
  if (!reach->reached || !reach->shared || !reach->via || !search.queue) return false;
  if (!scratch_focus(scratch, reach->reached, reach->shared, reach->via)) return false;

  for (uint32_t i = 0; i < graph->owning_root_count; i++) start_at(&search, graph->roots[i]);
  drain(&search);
  follow_deferred(&search, LOCAL);
  for (uint32_t i = graph->owning_root_count; i < graph->root_count; i++) start_at(&search, graph->roots[i]);
  drain(&search);
  for (Strength strength = SOFT; strength < STRENGTH_COUNT; strength++) follow_deferred(&search, strength);

  bool ok = !adopt_orphans || adopt_all(&search, scratch);
  for (Strength strength = 0; strength < STRENGTH_COUNT; strength++) vec_destroy(&search.deferred[strength]);
  scratch_free(scratch, search.queue);
  return ok;
}

// Each part reads all edges and keeps those whose targets are its own, so the parts never meet, and each list
// comes out in order.
typedef struct Inversion {
  const Graph *graph;
  Reach *reach;
  uint32_t part_count;
  bool filling;
} Inversion;

typedef struct Edge {
  ObjectId source, target;
} Edge;

// The edges come in batches so that their cache misses overlap.
static void invert_edges(const Inversion *job, const Edge *edges, size_t count) {
  const Lists lists = job->reach->referrers;
  if (!job->filling) {
    for (size_t i = 0; i < count; i++) lists.low_offsets[edges[i].target]++;
    return;
  }
  for (size_t i = 0; i < count; i++) __builtin_prefetch(&lists.low_offsets[edges[i].target], 1);
  for (size_t i = 0; i < count; i++) __builtin_prefetch(lists_at(&lists, edges[i].target), 1);
  for (size_t i = 0; i < count; i++) {
    *lists_at(&lists, edges[i].target) = edges[i].source;
    lists.low_offsets[edges[i].target]++;
  }
}

static void invert_part(void *context, size_t part) {
  const Inversion *job = context;
  const Lists edges = job->graph->edges;
  const uint64_t *reached = job->reach->reached, *shared = job->reach->shared;
  uint32_t count = job->graph->object_count, part_count = job->part_count;
  Edge batch[256] = {0};
  size_t batched = 0;
  const ObjectId *entry = edges.entries;
  for (ObjectId source = 0; source < count; source++) {
    const ObjectId *end = entry + lists_length(&edges, source);
    if (!bitmap_get(reached, source)) entry = end;
    for (; entry < end; entry++) {
      ObjectId target = *entry;
      if (UNLIKELY(is_marker(target))) continue;
      batch[batched] = (Edge){source, target};
      bool own = ((target >> LIST_GROUP_BITS) & (part_count - 1)) == part;
      batched += own & (target != source) & bitmap_get(shared, target);
      if (UNLIKELY(batched == COUNT_OF(batch))) {
        invert_edges(job, batch, batched);
        batched = 0;
      }
    }
  }
  invert_edges(job, batch, batched);
}

bool reach_find_referrers(Reach *reach, const Graph *graph, Scratch *scratch) {
  Lists *lists = &reach->referrers;
  uint32_t count = graph->object_count;
  Inversion job = {graph, reach, .part_count = 1};
  while (job.part_count * 2 <= MIN(parallel_width(), MAX_REFERRER_PARTS)) job.part_count *= 2;
  if (!lists_init(lists, count, scratch) || !scratch_focus(scratch, reach->shared, lists->low_offsets)) {
    return false;
  }
  parallel_for(job.part_count, invert_part, &job);
  if (!lists_lay_out(lists, count, scratch)) return false;
  if (!scratch_focus(scratch, reach->shared, lists->low_offsets, lists->entries)) return false;
  job.filling = true;
  parallel_for(job.part_count, invert_part, &job);
  // Filling moved each offset to the end of its list, which is the start of the next.
  memmove(lists->low_offsets + 1, lists->low_offsets, count * sizeof(uint32_t));
  lists->low_offsets[0] = 0;
  return true;
}
