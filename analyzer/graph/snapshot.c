#include "analyzer/graph/snapshot.h"

#include "common/parallel.h"
#include "heapdump/input.h"

enum { BATCH_BYTES = 4 << 20 };

typedef struct SpanBatches {
  Snapshot *snapshot;
  const Span *spans;
  VEC(size_t) starts;
  SpanVisitor *visit;
  void *context;
} SpanBatches;

static void visit_batch(void *context, size_t index) {
  SpanBatches *batches = context;
  const Span *first = batches->spans + batches->starts.items[index];
  const Span *end = batches->spans + batches->starts.items[index + 1];
  batches->visit(batches->context, first, (size_t)(end - first));
  hprof_release_pages(batches->snapshot->file, first->begin, end[-1].end);
  batches->snapshot->progress->steps_done++;
}

void snapshot_each_span(Snapshot *snapshot, const Spans *spans, unsigned width, SpanVisitor *visit,
                        void *context) {
  SpanBatches batches = {snapshot, spans->items, .visit = visit, .context = context};
  for (size_t i = 0; i < spans->count; i++) {
    if (!i || spans->items[i].begin - spans->items[vec_last(&batches.starts)].begin >= BATCH_BYTES) {
      vec_push(&batches.starts, i);
    }
  }
  size_t count = batches.starts.count;
  vec_push(&batches.starts, spans->count);
  snapshot->progress->steps = count;
  parallel_for_on(width, count, visit_batch, &batches);
  vec_destroy(&batches.starts);
}

void snapshot_destroy(Snapshot *snapshot) {
  catalog_destroy(&snapshot->catalog);
  vec_destroy(&snapshot->spans);
  address_index_destroy(&snapshot->index);
  classes_destroy(&snapshot->classes);
  vec_destroy(&snapshot->roots);
  stamps_destroy(&snapshot->stamps, snapshot->scratch);
}
