#include "analyzer/graph/reach.h"

#include "analyzer/graph/bitmap.h"

enum { LOOK_AHEAD = 16, WIDE_LEVEL_MINIMUM = 1 << 14, WIDE_LEVEL_FRACTION = 1024 };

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
  uint64_t *reached_before; // A copy of the bitmap from the start of a wide level.
  bool on_disk;
  uintptr_t last_pages[2];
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

PREFETCHER prefetch_targets(const Lists *edges, const Reach *reach, ObjectId source) {
  enum { FEW = 8 };
  const ObjectId *targets = lists_at(edges, source);
  for (uint32_t i = MIN(lists_length(edges, source), FEW); i-- > 0;) {
    bitmap_prefetch(reach->reached, targets[i]);
    bitmap_prefetch(reach->shared, targets[i]);
  }
}

// Follows the edges of the objects that are in the queue now.
static inline void search_level(Search *search, const Lists *edges, const Reach *reach, bool read_ahead) {
  ObjectId *queue = search->queue;
  uint32_t tail = search->tail, end = tail;
  for (uint32_t head = search->head; head < end; head++) {
    if (UNLIKELY(read_ahead) && tail - head > 5 * LOOK_AHEAD) {
      scratch_read_ahead(&edges->low_offsets[queue[head + 5 * LOOK_AHEAD]], &search->last_pages[0]);
      scratch_read_ahead(lists_at(edges, queue[head + 3 * LOOK_AHEAD]), &search->last_pages[1]);
    }
    if (tail - head > 3 * LOOK_AHEAD) {
      __builtin_prefetch(&edges->low_offsets[queue[head + 3 * LOOK_AHEAD]]);
      __builtin_prefetch(lists_at(edges, queue[head + 2 * LOOK_AHEAD]));
      prefetch_targets(edges, reach, queue[head + LOOK_AHEAD]);
    }
    ObjectId source = queue[head];
    const ObjectId *targets = lists_at(edges, source);
    for (uint32_t i = 0, length = lists_length(edges, source); i < length; i++) {
      if (LIKELY(!is_marker(targets[i]))) {
        tail = follow(reach, queue, tail, source, targets[i]);
      } else if (targets[i] > strength_marker(search->weakest)) {
        vec_push(&search->deferred[targets[i] - strength_marker(STRONG)], (Deferred){source, i + 1});
        break;
      }
    }
  }
  search->head = end;
  search->tail = tail;
}

// Puts the queue in the order of addresses, so that the next level sweeps through the edges. Where those are
// in a file, jumping about in them would take hours.
static void sort_queue(Search *search) {
  ObjectId *next = search->queue + search->head;
  for (size_t word = 0; word < bitmap_words(search->graph->object_count); word++) {
    for (uint64_t bits = search->reach->reached[word] ^ search->reached_before[word]; bits; bits &= bits - 1)
      *next++ = word * 64 + __builtin_ctzll(bits);
  }
}

static void note_outposts(Search *search) {
  Reach *reach = search->reach;
  for (uint32_t i = search->head; i < search->tail; i++)
    reach->outposts[reach->outpost_count++] = search->queue[i];
}

static void drain(Search *search) {
  const Lists edges = search->graph->edges;
  const Reach reach = *search->reach;
  uint32_t count = search->graph->object_count, wide = MAX(count / WIDE_LEVEL_FRACTION, WIDE_LEVEL_MINIMUM);
  bool sorted = false;
  for (uint32_t level = 1; search->head < search->tail; level++) {
    bool is_wide = search->tail - search->head >= wide;
    if (is_wide) memcpy(search->reached_before, reach.reached, bitmap_words(count) * sizeof(uint64_t));
    search_level(search, &edges, &reach, search->on_disk && !sorted);
    if (is_wide) sort_queue(search);
    sorted = is_wide;
    if (level % OUTPOST_STEPS == 0) note_outposts(search);
  }
}

static void follow_deferred(Search *search, Strength strength) {
  search->weakest = strength;
  uint32_t first = search->tail;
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
  for (uint32_t i = first; strength >= SOFT && i < search->tail; i++)
    search->reach->weakness[search->queue[i]] = strength;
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
                   .via = scratch_array(scratch, uint32_t, graph->object_count),
                   .weakness = scratch_array(scratch, uint8_t, graph->object_count),
                   .outposts = scratch_array(scratch, ObjectId, graph->object_count)};
  Search search = {graph, reach, .queue = scratch_array(scratch, ObjectId, graph->object_count),
                   .reached_before = scratch_array(scratch, uint64_t, words), .on_disk = scratch->on_disk};
  if (!scratch_focus(scratch, reach->reached, reach->shared, search.reached_before, reach->via,
                     graph->edges.low_offsets, graph->edges.entries))
    return false;

  for (uint32_t i = 0; i < graph->owning_root_count; i++) start_at(&search, graph->roots[i]);
  drain(&search);
  follow_deferred(&search, LOCAL);
  for (uint32_t i = graph->owning_root_count; i < graph->root_count; i++) start_at(&search, graph->roots[i]);
  drain(&search);
  for (Strength strength = SOFT; strength < STRENGTH_COUNT; strength++) follow_deferred(&search, strength);

  bool ok = !adopt_orphans || adopt_all(&search, scratch);
  for (Strength strength = 0; strength < STRENGTH_COUNT; strength++) vec_destroy(&search.deferred[strength]);
  scratch_free(scratch, search.queue);
  scratch_free(scratch, search.reached_before);
  return ok;
}
