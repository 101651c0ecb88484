// The second and third pass over a heap; see snapshot.h. Both find an object's references with the same code,
// which counts them in one pass and stores them in the other.
#include "analyzer/graph/snapshot.h"

#include "analyzer/graph/bitmap.h"
#include "common/parallel.h"

#include <inttypes.h>

#define INLINE static inline __attribute__((always_inline))

enum { CACHED_CLASSES = 256, PEAK_BYTES_PER_OBJECT = 40, DUMP_BYTES_PER_PEAK_BYTE = 2 };

typedef struct Pass {
  Snapshot *snapshot;
  uint64_t *threads; // A bitmap of the objects that have locals.
  Map locals;        // From a thread's object to the first of its locals among the roots.
  _Atomic uint64_t short_record_offset;
} Pass;

// References to far addresses, each a cache miss in the index. They wait here so that the misses overlap.
typedef struct FarReferences {
  size_t count;
  struct {
    uint64_t address;
    ObjectId *entry;
  } items[64];
} FarReferences;

// Where an object's edges go. While they are only counted, `entries` is NULL.
typedef struct EdgeList {
  const AddressIndex *index;
  FarReferences *far;
  ObjectId source;
  uint64_t source_address;
  ObjectId *entries;
  uint32_t length;
} EdgeList;

// A reference to nothing leaves the entry as padding.
INLINE void resolve(const AddressIndex *index, uint64_t address, ObjectId *entry) {
  ObjectId target = address_index_find(index, address);
  if (LIKELY(target != NO_OBJECT)) *entry = target;
}

static void resolve_far(const AddressIndex *index, FarReferences *far) {
  for (size_t i = 0; i < far->count; i++)
    __builtin_prefetch(address_index_word(index, far->items[i].address));
  for (size_t i = 0; i < far->count; i++) resolve(index, far->items[i].address, far->items[i].entry);
  far->count = 0;
}

INLINE void add_entry(EdgeList *list, ObjectId entry) {
  if (list->entries) list->entries[list->length] = entry;
  list->length++;
}

INLINE void add_reference(EdgeList *list, uint64_t address) {
  enum { NEAR_BYTES = 1 << 20 };
  if (!list->entries) list->length += address != 0;
  if (!list->entries || !address) return;
  ObjectId *entry = &list->entries[list->length++];
  *entry = list->source;
  if (address - list->source_address + NEAR_BYTES < 2 * (uint64_t)NEAR_BYTES) {
    resolve(list->index, address, entry);
    return;
  }
  FarReferences *far = list->far;
  far->items[far->count].address = address;
  far->items[far->count].entry = entry;
  if (++far->count == COUNT_OF(far->items)) resolve_far(list->index, far);
}

static uint32_t add_locals(const Pass *pass, EdgeList list) {
  const Root *local = map_get(&pass->locals, list.source);
  const Root *end = pass->snapshot->roots.items + pass->snapshot->roots.count;
  if (local) add_entry(&list, strength_marker(LOCAL));
  for (; local && local < end && local->thread == list.source; local++) add_entry(&list, local->object);
  return list.length;
}

INLINE void add_fields(EdgeList *list, const JavaClass *class, const uint8_t *values, unsigned id_bytes) {
  uint64_t referent = 0;
  for (const JavaClass *owner = class; owner && owner->value_bytes; owner = owner->super) {
    for (uint32_t i = 0; i < owner->reference_count; i++) {
      add_reference(list, hprof_load_id(values + owner->reference_offsets[i], id_bytes));
    }
    if (UNLIKELY(owner->referent)) referent = hprof_load_id(values + owner->referent->offset, id_bytes);
    values += owner->own_value_bytes;
  }
  if (UNLIKELY(referent)) {
    add_entry(list, strength_marker(class->referent_strength));
    add_reference(list, referent);
  }
}

INLINE void add_object_edges(const Pass *pass, EdgeList *list, const JavaClass *class, const HprofItem *item,
                             unsigned id_bytes) {
  if (class->has_edges) add_entry(list, class->object);
  if (item->tag == HPROF_INSTANCE_DUMP) {
    add_fields(list, class, item->data, id_bytes);
  } else if (item->tag == HPROF_OBJECT_ARRAY_DUMP) {
    for (size_t i = 0; i < item->length; i++)
      add_reference(list, hprof_load_id(item->data + i * id_bytes, id_bytes));
  }
  if (UNLIKELY(bitmap_get(pass->threads, list->source))) list->length = add_locals(pass, *list);
}

static void add_class_edges(const Pass *pass, EdgeList *list, const JavaClass *class) {
  const Snapshot *snapshot = pass->snapshot;
  unsigned id_bytes = snapshot->file->id_bytes;
  const uint8_t *data = snapshot->file->data + snapshot->class_offsets[class->number] + 1 + id_bytes;
  if (snapshot->classes.class_class->has_edges) add_entry(list, snapshot->classes.class_class->object);
  add_reference(list, class->super_address);
  add_reference(list, class->loader_address);
  if (!class->loader_address) add_entry(list, BOOT_LOADER);
  for (const Field *field = class->statics; field < class->statics + class->static_count; field++) {
    if (field->type == HPROF_OBJECT) add_reference(list, hprof_load_id(data + field->offset, id_bytes));
  }
}

typedef struct CachedClass {
  uint64_t address;
  const JavaClass *class;
} CachedClass;

INLINE const JavaClass *class_of(const Classes *classes, CachedClass *cache, const HprofItem *item) {
  if (item->element_type != HPROF_OBJECT) return classes->primitive_arrays[item->element_type];
  CachedClass *cached = &cache[hash_u64(item->class_id) % CACHED_CLASSES];
  if (UNLIKELY(cached->address != item->class_id || !cached->class)) {
    *cached = (CachedClass){item->class_id, map_get(&classes->by_address, item->class_id)};
  }
  if (LIKELY(cached->class)) return cached->class;
  return item->tag == HPROF_INSTANCE_DUMP ? classes->unknown : classes->unknown_array;
}

INLINE uint64_t size_of(const Layout *layout, const JavaClass *class, const HprofItem *item) {
  if (item->tag != HPROF_INSTANCE_DUMP) return layout_array_bytes(layout, item->element_type, item->length);
  if (LIKELY(class->object != NO_OBJECT)) return class->instance_bytes;
  return align_up(layout->header_bytes + (uint64_t)item->length, layout->alignment);
}

// Walks the instances and arrays of a span.
typedef struct SpanWalk {
  const uint8_t *data, *at, *end;
  HprofItem item;
  uint64_t offset; // Of the item.
} SpanWalk;

INLINE SpanWalk walk_span(const HprofFile *file, Span span) {
  return (SpanWalk){file->data, file->data + span.begin, .end = file->data + span.end};
}

INLINE bool next_object(SpanWalk *walk, unsigned id_bytes) {
  while (walk->at < walk->end) {
    __builtin_prefetch(walk->at + HPROF_READ_AHEAD_BYTES);
    walk->offset = (uint64_t)(walk->at - walk->data);
    walk->at = hprof_read_item(walk->at, walk->end, id_bytes, &walk->item);
    if (UNLIKELY(!walk->at)) return false; // The file has changed since the survey.
    if (LIKELY(hprof_is_object(walk->item.tag))) return true;
  }
  return false;
}

INLINE void measure_span(Pass *pass, Span span, CachedClass *cache, unsigned id_bytes) {
  const Snapshot snapshot = *pass->snapshot; // A copy, which the stores below cannot be feared to change.
  for (SpanWalk walk = walk_span(snapshot.file, span); next_object(&walk, id_bytes);) {
    const HprofItem *item = &walk.item;
    const JavaClass *class = class_of(&snapshot.classes, cache, item);
    if (UNLIKELY(item->tag == HPROF_INSTANCE_DUMP && item->length < class->value_bytes)) {
      pass->short_record_offset = walk.offset;
      return;
    }
    EdgeList list = {.source = address_index_find(&snapshot.index, item->id)};
    add_object_edges(pass, &list, class, item, id_bytes);
    snapshot.graph.edges.low_offsets[list.source] = list.length;
    snapshot.offsets[list.source] = walk.offset;
    stamps_set(&snapshot.stamps, list.source, class->number, size_of(&snapshot.layout, class, item));
    if (snapshot.trace_serials) snapshot.trace_serials[list.source] = item->trace_serial;
  }
}

INLINE void connect_span(const Pass *pass, Span span, FarReferences *far, unsigned id_bytes) {
  const Snapshot snapshot = *pass->snapshot;
  for (SpanWalk walk = walk_span(snapshot.file, span); next_object(&walk, id_bytes);) {
    ObjectId source = address_index_find(&snapshot.index, walk.item.id);
    if (!lists_length(&snapshot.graph.edges, source)) continue;
    if (snapshot.has_duplicates && snapshot.offsets[source] != walk.offset) continue;
    EdgeList list = {
        &pass->snapshot->index, far, source, walk.item.id, lists_at(&snapshot.graph.edges, source), 0};
    if (!list.entries) __builtin_unreachable();
    add_object_edges(pass, &list, snapshot.classes.all.items[stamps_class(&snapshot.stamps, source)],
                     &walk.item, id_bytes);
  }
}

// Each of these two has its loop compiled once for each size of identifier.
static void measure_spans(void *context, const Span *spans, size_t count) {
  Pass *pass = context;
  CachedClass cache[CACHED_CLASSES] = {0};
  for (size_t i = 0; i < count; i++) {
    pass->snapshot->file->id_bytes == 8 ? measure_span(pass, spans[i], cache, 8)
                                        : measure_span(pass, spans[i], cache, 4);
  }
}

static void connect_spans(void *context, const Span *spans, size_t count) {
  const Pass *pass = context;
  FarReferences far = {0};
  for (size_t i = 0; i < count; i++) {
    pass->snapshot->file->id_bytes == 8 ? connect_span(pass, spans[i], &far, 8)
                                        : connect_span(pass, spans[i], &far, 4);
  }
  resolve_far(&pass->snapshot->index, &far);
}

// The boot loader and the classes come after the instances, and so replace any that has the same address.
static void measure_classes(const Pass *pass) {
  Snapshot *snapshot = pass->snapshot;
  const Classes *classes = &snapshot->classes;
  snapshot->graph.edges.low_offsets[BOOT_LOADER] = classes->loader_class->has_edges;
  snapshot->offsets[BOOT_LOADER] = 0;
  stamps_set(&snapshot->stamps, BOOT_LOADER, classes->loader_class->number,
             classes->loader_class->instance_bytes);
  vec_each (class, &classes->all) {
    EdgeList list = {.source = (*class)->object};
    if (list.source == NO_OBJECT) continue;
    add_class_edges(pass, &list, *class);
    snapshot->graph.edges.low_offsets[list.source] = list.length;
    snapshot->offsets[list.source] = snapshot->class_offsets[(*class)->number];
    stamps_set(&snapshot->stamps, list.source, classes->class_class->number,
               layout_class_bytes(&snapshot->layout, *class));
  }
}

static void connect_classes(const Pass *pass) {
  const Snapshot *snapshot = pass->snapshot;
  const Lists *edges = &snapshot->graph.edges;
  if (lists_length(edges, BOOT_LOADER))
    *lists_at(edges, BOOT_LOADER) = snapshot->classes.loader_class->object;
  FarReferences far = {0};
  vec_each (class, &snapshot->classes.all) {
    ObjectId source = (*class)->object;
    if (source == NO_OBJECT) continue;
    add_class_edges(
        pass, &(EdgeList){&snapshot->index, &far, source, (*class)->address, lists_at(edges, source), 0},
        *class);
  }
  resolve_far(&snapshot->index, &far);
}

static bool owns_its_object(HprofSubTag kind) {
  return kind == HPROF_ROOT_STICKY_CLASS || kind == HPROF_ROOT_THREAD_OBJECT ||
         kind == HPROF_ROOT_JNI_GLOBAL || kind == HPROF_ROOT_UNKNOWN;
}

static bool list_roots(Pass *pass) {
  Snapshot *snapshot = pass->snapshot;
  Graph *graph = &snapshot->graph;
  uint64_t *listed = scratch_reserve(snapshot->scratch, bitmap_words(graph->object_count) * sizeof *listed);
  pass->threads = scratch_reserve(snapshot->scratch, bitmap_words(graph->object_count) * sizeof *listed);
  graph->roots = scratch_array(snapshot->scratch, ObjectId,
                               snapshot->catalog.truncated ? graph->object_count : snapshot->roots.count);
  if (!listed || !pass->threads || !graph->roots) return false;
  for (int owning = 1; owning >= 0; owning--) {
    graph->owning_root_count = graph->root_count;
    vec_each (root, &snapshot->roots) {
      if (root->thread != NO_OBJECT || owns_its_object(root->kind) != owning) continue;
      if (!bitmap_get(listed, root->object)) graph->roots[graph->root_count++] = root->object;
      bitmap_set(listed, root->object);
    }
  }
  vec_each (root, &snapshot->roots) {
    if (root->thread == NO_OBJECT || bitmap_get(pass->threads, root->thread)) continue;
    bitmap_set(pass->threads, root->thread);
    map_put(&pass->locals, root->thread, root);
  }
  vec_each (class, &snapshot->classes.all)
    (*class)->has_edges = (*class)->object != NO_OBJECT && !bitmap_get(listed, (*class)->object);
  scratch_free(snapshot->scratch, listed);
  return true;
}

static bool allocate_columns(Snapshot *snapshot) {
  Scratch *scratch = snapshot->scratch;
  uint32_t count = snapshot->graph.object_count = snapshot->index.count;
  // What is not an object's header may be references.
  enum { HEADER_BYTES = 18 };
  uint64_t body_bytes =
      snapshot->file->size_bytes - MIN((uint64_t)count * HEADER_BYTES, snapshot->file->size_bytes);
  scratch_expect(scratch, (uint64_t)count * PEAK_BYTES_PER_OBJECT + body_bytes / DUMP_BYTES_PER_PEAK_BYTE);
  snapshot->offsets = scratch_array(scratch, uint64_t, count);
  stamps_init(&snapshot->stamps, count, snapshot->classes.all.count, scratch);
  if (snapshot->has_traces) snapshot->trace_serials = scratch_array(scratch, uint32_t, count);
  return lists_init(&snapshot->graph.edges, count, scratch) && !scratch->failed;
}

static bool run_passes(Pass *pass, Error *error) {
  Snapshot *snapshot = pass->snapshot;
  progress_enter(snapshot->progress, "Reading objects", 18);
  // Of two records with the same identifier, the later one counts.
  snapshot_each_span(snapshot, &snapshot->spans, snapshot->has_duplicates ? 1 : parallel_width(),
                     measure_spans, pass);
  if (pass->short_record_offset) {
    return error_set(error, "at offset %" PRIu64 ": an instance has fewer values than its class has fields",
                     (uint64_t)pass->short_record_offset);
  }
  measure_classes(pass);
  if (!lists_lay_out(&snapshot->graph.edges, snapshot->graph.object_count, snapshot->scratch)) return false;
  progress_enter(snapshot->progress, "Reading references", 30);
  snapshot_each_span(snapshot, &snapshot->spans, parallel_width(), connect_spans, pass);
  connect_classes(pass);
  return graph_sort_long_lists(&snapshot->graph, snapshot->scratch);
}

bool snapshot_read_objects(Snapshot *snapshot, Error *error) {
  Pass pass = {.snapshot = snapshot};
  bool ok = allocate_columns(snapshot) && list_roots(&pass) && run_passes(&pass, error);
  scratch_free(snapshot->scratch, pass.threads);
  map_destroy(&pass.locals);
  return ok;
}
