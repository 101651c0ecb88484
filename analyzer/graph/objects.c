// The second and third pass over a heap; see snapshot.h. Both find an object's references with the same code,
// which counts them in one pass and stores them in the other.
#include "analyzer/graph/snapshot.h"

#include "analyzer/graph/bitmap.h"
#include "common/parallel.h"

#include <inttypes.h>

#define INLINE static inline __attribute__((always_inline))

enum { CACHED_CLASSES = 256, PEAK_BYTES_PER_OBJECT = 44, DUMP_BYTES_PER_PEAK_BYTE = 2 };

typedef struct Pass {
  Snapshot *snapshot;
  // By class number. An edge to a root changes no dominator and no path, so most objects need none to their
  // class.
  ObjectId *class_targets;
  uint64_t *threads; // A bitmap of the objects that have locals.
  Map locals;        // From a thread's object to the first of its locals among the roots.
  _Atomic uint64_t short_record_offset;
} Pass;

// Where an object's edges go. While they are only counted, `entries` is NULL.
typedef struct EdgeList {
  const AddressIndex *index;
  ObjectId source;
  ObjectId *entries;
  uint32_t length;
} EdgeList;

INLINE void add_entry(EdgeList *list, ObjectId entry) {
  if (list->entries) list->entries[list->length] = entry;
  list->length++;
}

INLINE void add_reference(EdgeList *list, uint64_t address) {
  if (!list->entries) {
    list->length += address != 0;
  } else if (address) {
    ObjectId target = address_index_find(list->index, address);
    add_entry(list, target == NO_OBJECT ? list->source : target);
  }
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
  ObjectId class_target = pass->class_targets[class->number];
  if (class_target != NO_OBJECT) add_entry(list, class_target);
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
  ObjectId class_target = pass->class_targets[snapshot->classes.class_class->number];
  if (class_target != NO_OBJECT) add_entry(list, class_target);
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

INLINE void measure_span(Pass *pass, Span span, CachedClass *cache, unsigned id_bytes) {
  const Snapshot snapshot = *pass->snapshot; // A copy, which the stores below cannot be feared to change.
  const uint8_t *data = snapshot.file->data, *end = data + span.end;
  HprofItem item;
  for (const uint8_t *at = data + span.begin, *next; at && at < end; at = next) {
    __builtin_prefetch(at + 2048);
    next = hprof_read_item(at, end, id_bytes, &item);
    if (UNLIKELY(!next || !hprof_is_object(item.tag))) continue;
    const JavaClass *class = class_of(&snapshot.classes, cache, &item);
    if (UNLIKELY(item.tag == HPROF_INSTANCE_DUMP && item.length < class->value_bytes)) {
      pass->short_record_offset = (uint64_t)(at - data);
      return;
    }
    EdgeList list = {.source = address_index_find(&snapshot.index, item.id)};
    add_object_edges(pass, &list, class, &item, id_bytes);
    snapshot.graph.edges.low_offsets[list.source] = list.length;
    snapshot.offsets[list.source] = (uint64_t)(at - data);
    snapshot.class_numbers[list.source] = class->number;
    snapshot.size_words[list.source] = MIN(size_of(&snapshot.layout, class, &item) / WORD_BYTES, UINT32_MAX);
    if (snapshot.trace_serials) snapshot.trace_serials[list.source] = item.trace_serial;
  }
}

INLINE void connect_span(const Pass *pass, Span span, unsigned id_bytes) {
  const Snapshot snapshot = *pass->snapshot;
  const uint8_t *data = snapshot.file->data, *end = data + span.end;
  HprofItem item;
  for (const uint8_t *at = data + span.begin, *next; at && at < end; at = next) {
    __builtin_prefetch(at + 2048);
    next = hprof_read_item(at, end, id_bytes, &item);
    if (UNLIKELY(!next || !hprof_is_object(item.tag))) continue;
    ObjectId source = address_index_find(&snapshot.index, item.id);
    if (!lists_length(&snapshot.graph.edges, source)) continue;
    if (snapshot.has_duplicates && snapshot.offsets[source] != (uint64_t)(at - data)) continue;
    EdgeList list = {&snapshot.index, source, lists_at(&snapshot.graph.edges, source), 0};
    if (!list.entries) __builtin_unreachable();
    add_object_edges(pass, &list, snapshot.classes.all.items[snapshot.class_numbers[source]], &item,
                     id_bytes);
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
  for (size_t i = 0; i < count; i++) {
    pass->snapshot->file->id_bytes == 8 ? connect_span(pass, spans[i], 8) : connect_span(pass, spans[i], 4);
  }
}

// The boot loader and the classes come after the instances, and so replace any that has the same address.
static void measure_classes(const Pass *pass) {
  Snapshot *snapshot = pass->snapshot;
  const Classes *classes = &snapshot->classes;
  snapshot->graph.edges.low_offsets[BOOT_LOADER] =
      pass->class_targets[classes->loader_class->number] != NO_OBJECT;
  snapshot->offsets[BOOT_LOADER] = 0;
  snapshot->class_numbers[BOOT_LOADER] = classes->loader_class->number;
  snapshot->size_words[BOOT_LOADER] = classes->loader_class->instance_bytes / WORD_BYTES;
  vec_each (class, &classes->all) {
    EdgeList list = {.source = (*class)->object};
    if (list.source == NO_OBJECT) continue;
    add_class_edges(pass, &list, *class);
    snapshot->graph.edges.low_offsets[list.source] = list.length;
    snapshot->offsets[list.source] = snapshot->class_offsets[(*class)->number];
    snapshot->class_numbers[list.source] = classes->class_class->number;
    snapshot->size_words[list.source] = layout_class_bytes(&snapshot->layout, *class) / WORD_BYTES;
  }
}

static void connect_classes(const Pass *pass) {
  const Snapshot *snapshot = pass->snapshot;
  const Lists *edges = &snapshot->graph.edges;
  if (lists_length(edges, BOOT_LOADER))
    *lists_at(edges, BOOT_LOADER) = snapshot->classes.loader_class->object;
  vec_each (class, &snapshot->classes.all) {
    ObjectId source = (*class)->object;
    if (source == NO_OBJECT) continue;
    add_class_edges(pass, &(EdgeList){&snapshot->index, source, lists_at(edges, source), 0}, *class);
  }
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
  vec_each (class, &snapshot->classes.all) {
    ObjectId object = (*class)->object;
    pass->class_targets[(*class)->number] =
        object == NO_OBJECT || bitmap_get(listed, object) ? NO_OBJECT : object;
  }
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
  snapshot->class_numbers = scratch_array(scratch, uint32_t, count);
  snapshot->size_words = scratch_array(scratch, uint32_t, count);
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
  Pass pass = {.snapshot = snapshot, .class_targets = xcalloc(snapshot->classes.all.count, sizeof(ObjectId))};
  bool ok = allocate_columns(snapshot) && list_roots(&pass) && run_passes(&pass, error);
  scratch_free(snapshot->scratch, pass.threads);
  map_destroy(&pass.locals);
  free(pass.class_targets);
  return ok;
}
