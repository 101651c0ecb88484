// The first pass over a heap; see snapshot.h.
#include "analyzer/graph/snapshot.h"

#include "common/parallel.h"
#include "heapdump/input.h"

enum { SPAN_BYTES = 2 << 20, ALIGNED_SHIFT = 3 };

typedef struct Findings {
  Spans spans;
  VEC(uint64_t) other_offsets; // Of the records of classes and roots.
  uint64_t object_count, address_bits;
  bool has_traces;
} Findings;

typedef struct Survey {
  Snapshot *snapshot;
  pthread_mutex_t lock;
  Findings all;
  uint64_t bad_offset; // Of the first record that could not be read, or UINT64_MAX.
  Span bad_span;
} Survey;

// Returns the offset at which it had to stop.
static uint64_t survey_span(Snapshot *snapshot, Span span, Findings *found, AddressBatch *batch) {
  const HprofFile file = *snapshot->file;
  const uint8_t *at = file.data + span.begin, *end = file.data + span.end, *start = at;
  uint64_t count = 0, address_bits = 0, trace_serial = UINT64_MAX;
  HprofItem item;
  for (const uint8_t *next; at < end && (next = hprof_read_item(at, end, file.id_bytes, &item)); at = next) {
    __builtin_prefetch(at + HPROF_READ_AHEAD_BYTES);
    if (LIKELY(hprof_is_object(item.tag))) {
      address_index_add(&snapshot->index, batch, item.id);
      address_bits |= item.id;
      count++;
      if (UNLIKELY(item.trace_serial != trace_serial) && !found->has_traces) {
        const uint8_t *frame_ids;
        found->has_traces = catalog_trace(&snapshot->catalog, item.trace_serial, &frame_ids) > 0;
        trace_serial = item.trace_serial;
      }
    } else if (item.tag != HPROF_HEAP_DUMP_INFO && item.tag != HPROF_ROOT_UNREACHABLE) {
      vec_push(&found->other_offsets, (uint64_t)(at - file.data));
      if (item.tag == HPROF_CLASS_DUMP) {
        address_index_add(&snapshot->index, batch, item.id);
        address_bits |= item.id;
      }
    }
    if (UNLIKELY(next - start >= SPAN_BYTES)) {
      vec_push(&found->spans, (Span){start - file.data, next - file.data});
      hprof_release_pages(&file, vec_last(&found->spans).begin, vec_last(&found->spans).end);
      start = next;
    }
  }
  if (at > start) vec_push(&found->spans, (Span){start - file.data, at - file.data});
  found->object_count += count;
  found->address_bits |= address_bits;
  return (uint64_t)(at - file.data);
}

static void survey_spans(void *context, const Span *spans, size_t count) {
  Survey *survey = context;
  Findings found = {0}, *all = &survey->all;
  AddressBatch *batch = xcalloc(1, sizeof *batch);
  const Span *span = spans;
  uint64_t stop = 0;
  while (span < spans + count && (stop = survey_span(survey->snapshot, *span, &found, batch)) == span->end)
    span++;
  address_index_flush(&survey->snapshot->index, batch);
  free(batch);

  pthread_mutex_lock(&survey->lock);
  if (span < spans + count && stop < survey->bad_offset) {
    survey->bad_offset = stop;
    survey->bad_span = *span;
  }
  vec_each (checked, &found.spans) vec_push(&all->spans, *checked);
  vec_each (offset, &found.other_offsets) vec_push(&all->other_offsets, *offset);
  all->object_count += found.object_count;
  all->address_bits |= found.address_bits;
  all->has_traces |= found.has_traces;
  pthread_mutex_unlock(&survey->lock);
  vec_destroy(&found.spans);
  vec_destroy(&found.other_offsets);
}

// Also orders spans, which start with their offset.
static int compare_offsets(const void *a, const void *b) {
  return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool index_addresses(Survey *survey, unsigned shift, Error *error) {
  Snapshot *snapshot = survey->snapshot;
  Catalog *catalog = &snapshot->catalog;
  address_index_init(&snapshot->index, shift, snapshot->file->size_bytes, snapshot->scratch);
  survey->all.spans.count = survey->all.other_offsets.count = survey->all.object_count = 0;
  survey->bad_offset = UINT64_MAX;
  address_index_flush(&snapshot->index, &(AddressBatch){.bits = 1}); // The boot loader, at address 0.
  snapshot_each_span(snapshot, &catalog->heap, parallel_width(), survey_spans, survey);
  vec_sort(&survey->all.spans, compare_offsets);
  vec_sort(&survey->all.other_offsets, compare_offsets);
  if (survey->bad_offset == UINT64_MAX) return true;

  bool cut_off = catalog->last_span_cut_off && survey->bad_span.end == vec_last(&catalog->heap).end;
  return hprof_explain_item(snapshot->file, survey->bad_offset, survey->bad_span.end, cut_off, error) ==
         HPROF_CUT_OFF;
}

static void read_members(Snapshot *snapshot, JavaClass *class, const HprofItem *item) {
  const HprofFile *file = snapshot->file;
  Arena *arena = &snapshot->classes.arena;
  HprofClassCursor members = hprof_class_cursor(item->data, file->data + file->size_bytes, file->id_bytes);
  class->super_address = members.super_id;
  class->loader_address = members.loader_id;
  VEC(Field) fields = {0};
  for (HprofMember member; hprof_next_member(&members, &member);) {
    const char *name = member.kind == HPROF_CONSTANT
                           ? "<constant>"
                           : catalog_string(&snapshot->catalog, arena, member.name_id);
    vec_push(&fields, (Field){name, member.type, member.value ? member.value - item->data : 0});
    (*(member.value ? &class->static_count : &class->field_count))++;
  }
  class->statics = arena_copy(arena, fields.items, fields.count * sizeof(Field));
  class->fields = class->statics + class->static_count;
  vec_destroy(&fields);
}

static void read_class(Snapshot *snapshot, const HprofItem *item, uint64_t offset) {
  Classes *classes = &snapshot->classes;
  if (!item->id || map_get(&classes->by_address, item->id)) return;
  JavaClass *class =
      classes_add(classes, catalog_class_name(&snapshot->catalog, &classes->arena, item->id), item->id);
  class->object = address_index_find(&snapshot->index, item->id);
  snapshot->class_offsets[class->number] = offset;
  read_members(snapshot, class, item);
}

static void read_root(Snapshot *snapshot, const HprofItem *item) {
  unsigned words = hprof_root_kinds[item->tag].words;
  Root root = {.kind = item->tag,
               .object = address_index_find(&snapshot->index, item->id),
               .thread = NO_OBJECT,
               .thread_serial = words >= 1 ? load_be32(item->data) : 0,
               .number = words >= 2 ? load_be32(item->data + 4) : UINT32_MAX,
               .address = item->id};
  if (item->id && root.object != NO_OBJECT) vec_push(&snapshot->roots, root);
}

// Old dumps name array classes that they have no record of, and a dump that was cut off may lack any class.
static void add_classes_without_records(Snapshot *snapshot) {
  Classes *classes = &snapshot->classes;
  map_each (entry, &snapshot->catalog.classes_by_address) {
    if (!entry->key || map_get(&classes->by_address, entry->key)) continue;
    classes_add(classes, catalog_class_name(&snapshot->catalog, &classes->arena, entry->key), entry->key);
  }
}

static bool is_local(HprofSubTag kind) {
  return kind >= HPROF_ROOT_JNI_LOCAL && kind <= HPROF_ROOT_THREAD_BLOCK && kind != HPROF_ROOT_STICKY_CLASS;
}

// System classes come first, so that where two paths are equally short, the one through a static field wins.
static int compare_roots(const void *left, const void *right) {
  const Root *a = left, *b = right;
  if (a->thread != b->thread) return COMPARE(a->thread + 1, b->thread + 1);
  if (a->thread != NO_OBJECT && a->number != b->number) return COMPARE(b->number + 1, a->number + 1);
  if (a->kind != b->kind) {
    return COMPARE(a->kind == HPROF_ROOT_STICKY_CLASS ? 0 : a->kind,
                   b->kind == HPROF_ROOT_STICKY_CLASS ? 0 : b->kind);
  }
  return COMPARE(a->object, b->object);
}

static void settle_roots(Snapshot *snapshot) {
  Map threads = {0};
  bool has_sticky_classes = false;
  vec_each (root, &snapshot->roots) {
    if (root->kind == HPROF_ROOT_THREAD_OBJECT) map_put(&threads, root->thread_serial, root);
    has_sticky_classes |= root->kind == HPROF_ROOT_STICKY_CLASS;
  }
  vec_each (root, &snapshot->roots) {
    const Root *thread = is_local(root->kind) ? map_get(&threads, root->thread_serial) : NULL;
    if (thread && !map_get(&snapshot->classes.by_address, thread->address)) root->thread = thread->object;
  }
  map_destroy(&threads);
  bool truncated = snapshot->catalog.truncated;
  vec_each (each, &snapshot->classes.all) {
    const JavaClass *class = *each;
    bool boot = !class->loader_address && !class->is_array;
    if (class->object == NO_OBJECT || !(truncated || (boot && !has_sticky_classes))) continue;
    vec_push(&snapshot->roots, (Root){.kind = boot ? HPROF_ROOT_STICKY_CLASS : HPROF_ROOT_UNKNOWN,
                                      .object = class->object,
                                      .thread = NO_OBJECT,
                                      .address = class->address});
  }
  vec_sort(&snapshot->roots, compare_roots);
}

static bool read_classes_and_roots(Snapshot *snapshot, const Findings *found, Error *error) {
  const HprofFile *file = snapshot->file;
  snapshot->class_offsets = arena_array(&snapshot->classes.arena, uint64_t, found->other_offsets.count);
  vec_each (offset, &found->other_offsets) {
    HprofItem item;
    hprof_read_rare_item(file->data + *offset, file->data + file->size_bytes, file->id_bytes, &item);
    if (item.tag == HPROF_CLASS_DUMP) {
      read_class(snapshot, &item, *offset);
    } else {
      read_root(snapshot, &item);
    }
  }
  snapshot->has_duplicates = 1 + found->object_count + snapshot->classes.all.count != snapshot->index.count;
  add_classes_without_records(snapshot);
  if (!classes_link(&snapshot->classes, file->id_bytes, error)) return false;
  settle_roots(snapshot);
  return true;
}

bool snapshot_survey(Snapshot *snapshot, const HprofFile *file, unsigned number, Scratch *scratch,
                     Progress *progress, Error *error) {
  *snapshot = (Snapshot){.file = file, .scratch = scratch, .progress = progress};
  Survey survey = {.snapshot = snapshot, .lock = PTHREAD_MUTEX_INITIALIZER};
  bool ok =
      catalog_read(&snapshot->catalog, file, number, error) && index_addresses(&survey, ALIGNED_SHIFT, error);
  if (ok && survey.all.address_bits % (1 << ALIGNED_SHIFT)) { // The old hprof agent numbers its objects.
    address_index_destroy(&snapshot->index);
    ok = index_addresses(&survey, 0, error);
  }
  snapshot->spans = survey.all.spans;
  snapshot->has_traces = survey.all.has_traces;
  ok = ok && address_index_seal(&snapshot->index, error) &&
       read_classes_and_roots(snapshot, &survey.all, error);
  vec_destroy(&survey.all.other_offsets);
  if (!ok) return false;
  snapshot->layout =
      layout_infer(file, &snapshot->spans, &snapshot->classes, &snapshot->index, survey.all.address_bits);
  vec_each (class, &snapshot->classes.all) {
    (*class)->instance_bytes = (*class)->is_array ? 0 : layout_instance_bytes(&snapshot->layout, *class);
  }
  return true;
}
