// Turns the edges around; see reach.h. One pass counts each object's referrers, and another stores them.
#include "analyzer/graph/reach.h"

#include "analyzer/graph/bitmap.h"
#include "common/parallel.h"

enum { MAX_PARTS = 4, BATCH_EDGES = 256, EDGES_AHEAD = 64 };

// Each part reads all edges and keeps those whose targets are its own, so the parts never meet, and each list
// comes out in order.
typedef struct Inversion {
  const Graph *graph;
  const Reach *reach;
  uint32_t part_count;
  ObjectId first_target, target_count; // The window that this pass is for.
  bool filling;
} Inversion;

typedef struct Edge {
  ObjectId source, target;
} Edge;

// The edges come in batches so that their cache misses overlap.
static void invert_edges(const Inversion *job, const Edge *edges, size_t count) {
  const Lists lists = job->reach->referrers;
  for (size_t i = 0; i < count; i++) __builtin_prefetch(&lists.low_offsets[edges[i].target], 1);
  for (size_t i = 0; job->filling && i < count; i++) __builtin_prefetch(lists_at(&lists, edges[i].target), 1);
  for (size_t i = 0; i < count; i++) {
    if (job->filling) *lists_at(&lists, edges[i].target) = edges[i].source;
    lists.low_offsets[edges[i].target]++;
  }
}

static void invert_part(void *context, size_t part) {
  const Inversion job = *(const Inversion *)context;
  const Lists edges = job.graph->edges;
  const uint64_t *reached = job.reach->reached, *shared = job.reach->shared;
  Edge batch[BATCH_EDGES] = {0};
  size_t batched = 0;
  const ObjectId *entry = edges.entries;
  for (ObjectId source = 0, count = job.graph->object_count; source < count; source++) {
    const ObjectId *end = entry + lists_length(&edges, source);
    if (!bitmap_get(reached, source)) entry = end;
    for (; entry < end; entry++) {
      ObjectId target = *entry;
      bitmap_prefetch(shared, entry[EDGES_AHEAD]);
      if (UNLIKELY(target - job.first_target >= job.target_count)) continue; // As is any marker.
      batch[batched] = (Edge){source, target};
      bool own = ((target >> LIST_GROUP_BITS) & (job.part_count - 1)) == part;
      batched += own & (target != source) & bitmap_get(shared, target);
      if (UNLIKELY(batched == BATCH_EDGES)) {
        invert_edges(&job, batch, batched);
        batched = 0;
      }
    }
  }
  invert_edges(&job, batch, batched);
}

static ScratchPart offsets_of(const Lists *lists, ObjectId first, ObjectId end) {
  return (ScratchPart){lists->low_offsets + first, (uint64_t)(end - first) * sizeof(uint32_t)};
}

// Empty until the lists are laid out.
static ScratchPart entries_of(const Lists *lists, ObjectId first, ObjectId end) {
  if (!lists->entries) return (ScratchPart){0};
  return (ScratchPart){lists_at(lists, first),
                       (lists_offset(lists, end) - lists_offset(lists, first)) * sizeof(ObjectId)};
}

// A pass writes all over its targets' lists, so it takes no more targets than have room in memory.
static ObjectId window_end(const Lists *lists, ObjectId first, ObjectId count, uint64_t room_bytes) {
  enum { STEP = 1 << 16 };
  for (ObjectId end = first;;) {
    ObjectId next = end + MIN(count - end, STEP);
    uint64_t size_bytes =
        offsets_of(lists, first, next).size_bytes + entries_of(lists, first, next).size_bytes;
    if (end == count || (end > first && size_bytes > room_bytes)) return end;
    end = next;
  }
}

static bool invert_in_windows(Inversion *job, Scratch *scratch) {
  const Lists *lists = &job->reach->referrers;
  uint32_t count = job->graph->object_count;
  ScratchPart shared = {job->reach->shared, bitmap_words(count) * sizeof(uint64_t)};
  for (ObjectId first = 0, end; first < count; first = end) {
    end = window_end(lists, first, count, scratch_room_bytes(scratch) / 8 * 7);
    ScratchPart parts[] = {shared, offsets_of(lists, first, end), entries_of(lists, first, end)};
    if (!scratch_focus_on_parts(scratch, parts, COUNT_OF(parts))) return false;
    job->first_target = first;
    job->target_count = end - first;
    parallel_for(job->part_count, invert_part, job);
  }
  return true;
}

bool reach_find_referrers(Reach *reach, const Graph *graph, Scratch *scratch) {
  Lists *lists = &reach->referrers;
  uint32_t count = graph->object_count;
  Inversion job = {graph, reach, .part_count = 1};
  while (job.part_count * 2 <= MIN(parallel_width(), MAX_PARTS)) job.part_count *= 2;
  if (!lists_init(lists, count, scratch) || !invert_in_windows(&job, scratch)) return false;
  job.filling = true;
  if (!lists_lay_out(lists, count, scratch) || !invert_in_windows(&job, scratch)) return false;
  // Filling moved each offset to the end of its list, which is the start of the next.
  memmove(lists->low_offsets + 1, lists->low_offsets, count * sizeof(uint32_t));
  lists->low_offsets[0] = 0;
  return true;
}
