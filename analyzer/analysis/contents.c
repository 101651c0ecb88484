#include "analyzer/analysis/contents.h"

#include "analyzer/analysis/threads.h"

#include <math.h>

enum { MAX_SITES = 10 };

static int compare_positions(const void *a, const void *b) {
  return COMPARE(*(const Position *)a, *(const Position *)b);
}

uint64_t subtrees_settle(Heap *heap, Subtrees *subtrees) {
  size_t ordered = 1, kept = 0;
  while (ordered < subtrees->count && subtrees->items[ordered - 1] <= subtrees->items[ordered]) ordered++;
  if (ordered < subtrees->count) vec_sort(subtrees, compare_positions);
  uint64_t bytes = 0;
  Position end = 1;
  vec_each (top, subtrees) {
    if (*top < end) continue;
    end = tree_end(heap, *top);
    bytes += tree_range_bytes(heap, *top, end);
    subtrees->items[kept++] = *top;
  }
  subtrees->count = kept;
  return bytes;
}

uint64_t subtrees_overlap(Heap *heap, const Subtrees *a, const Subtrees *b) {
  uint64_t bytes = 0;
  for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
    Position a_end = tree_end(heap, a->items[i]), b_end = tree_end(heap, b->items[j]);
    Position begin = MAX(a->items[i], b->items[j]), end = MIN(a_end, b_end);
    if (begin < end) bytes += tree_range_bytes(heap, begin, end);
    i += a_end == end;
    j += b_end == end;
  }
  return bytes;
}

// `sign` is 1 or -1.
static void add_range(Heap *heap, ClassShare *shares, Position begin, Position end, uint64_t sign) {
  uint64_t before = column_get(&heap->columns, COLUMN_BYTES_BEFORE, begin);
  for (Position position = begin; position < end;) {
    uint64_t number = column_get(&heap->columns, COLUMN_CLASS, position);
    Position first = position++;
    while (position < end && column_get(&heap->columns, COLUMN_CLASS, position) == number) position++;
    uint64_t after = column_get(&heap->columns, COLUMN_BYTES_BEFORE, position);
    shares[number].objects += sign * (position - first);
    shares[number].bytes += sign * (after - before);
    before = after;
  }
}

static int compare_shares(const void *left, const void *right) {
  const ClassShare *a = left, *b = right;
  return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(a->class->number, b->class->number);
}

// A leak is most of its heap, so it is often quicker to take what is outside it from the totals.
static void count_classes(Heap *heap, const Subtrees *subtrees, Contents *contents, Arena *arena) {
  bool by_complement = contents->objects > heap->position_count / 2;
  ClassShare *shares = xcalloc(heap->classes.all.count, sizeof *shares);
  vec_each (class, &heap->classes.all) {
    Totals start = by_complement ? (*class)->reachable : (Totals){0};
    shares[(*class)->number] = (ClassShare){*class, start.objects, start.bytes};
  }
  Position end = 1;
  vec_each (top, subtrees) {
    if (by_complement) add_range(heap, shares, end, *top, UINT64_MAX);
    end = tree_end(heap, *top);
    if (!by_complement) add_range(heap, shares, *top, end, 1);
  }
  if (by_complement) add_range(heap, shares, end, heap->position_count, UINT64_MAX);
  for (size_t i = 0; i < heap->classes.all.count; i++) {
    if (shares[i].objects) shares[contents->class_count++] = shares[i];
  }
  qsort(shares, contents->class_count, sizeof *shares, compare_shares);
  contents->classes = arena_copy(arena, shares, contents->class_count * sizeof *shares);
  free(shares);
}

StackTrace allocation_trace(Heap *heap, Position position) {
  if (!heap->summary.has_allocation_traces) return (StackTrace){0};
  return heap_trace(heap, column_get(&heap->columns, COLUMN_TRACE, position));
}

// Samples fall on bytes as in a Poisson process, so an object stands for its size over its chance of being
// hit.
static double sample_weight(uint64_t size_bytes, uint64_t mean_bytes) {
  double size = (double)size_bytes;
  return mean_bytes && size_bytes ? size / -expm1(-size / (double)mean_bytes) : size;
}

typedef VEC(Site) Sites;

// A site for each trace, with bytes in place of a share.
static Sites weigh_traces(Heap *heap, const Subtrees *subtrees) {
  Map by_serial = {0};
  Arena arena = {0};
  Site *site = NULL;
  vec_each (top, subtrees) {
    for (Position position = *top, end = tree_end(heap, *top); position < end; position++) {
      uint32_t serial = column_get(&heap->columns, COLUMN_TRACE, position);
      if (!site || site->trace_serial != serial) site = map_get(&by_serial, serial);
      if (!site) {
        site = arena_copy(&arena, &(Site){.trace_serial = serial, .trace = heap_trace(heap, serial)},
                          sizeof *site);
        map_put(&by_serial, serial, site);
      }
      if (!site->trace.count) continue;
      site->share += sample_weight(tree_shallow(heap, position), heap->summary.sample_bytes);
      site->samples++;
    }
  }
  Sites sites = {0};
  map_each (entry, &by_serial) {
    site = entry->value;
    if (site->share > 0) vec_push(&sites, *site);
  }
  map_destroy(&by_serial);
  arena_destroy(&arena);
  return sites;
}

static int compare_sites(const void *left, const void *right) {
  const Site *a = left, *b = right;
  return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a->trace_serial, b->trace_serial);
}

static void find_sites(Heap *heap, const Subtrees *subtrees, Contents *contents, Arena *arena) {
  Sites sites = weigh_traces(heap, subtrees);
  vec_sort(&sites, compare_sites);
  TextMap by_line = {0};
  double total = 0;
  vec_each (site, &sites) {
    const char *line = own_frame_text(&by_line.arena, site->trace);
    Site *heaviest = text_map_get(&by_line, line);
    total += site->share;
    if (heaviest) {
      heaviest->share += site->share;
      heaviest->samples += site->samples;
      site->share = 0;
    } else {
      text_map_put(&by_line, line, site);
    }
  }
  text_map_destroy(&by_line);
  vec_sort(&sites, compare_sites);
  while (sites.count && (sites.count > MAX_SITES || vec_last(&sites).share == 0)) sites.count--;
  vec_each (site, &sites) site->share /= total;
  contents->site_count = sites.count;
  contents->sites = vec_into_arena(&sites, arena);
}

Contents contents_of(Analysis *analysis, const Subtrees *settled, Arena *arena) {
  Heap *heap = analysis->heap;
  Contents contents = {.sites = arena_array(arena, Site, 0)};
  vec_each (top, settled) {
    contents.objects += tree_end(heap, *top) - *top;
    contents.bytes += tree_retained(heap, *top);
  }
  count_classes(heap, settled, &contents, arena);
  if (heap->summary.has_allocation_traces) find_sites(heap, settled, &contents, arena);
  return contents;
}

Contents contents_retained_by(Analysis *analysis, Position position, Arena *arena) {
  return contents_of(analysis, &(Subtrees){&position, 1, 1}, arena);
}
