#include "analyzer/analysis/waste.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/values.h"

enum {
  BATCH = 64,
  LARGE = 255,
  MAX_OVERHEAD_WORDS = 10,
  SPARSE_FRACTION = 4,
  SMALLEST_SPARSE_CAPACITY = 32,
};

const char *const waste_kind_names[WASTE_KIND_COUNT] = {
#define X(name, text) text,
    WASTE_KINDS(X)
#undef X
};

// Arrays count as equal when their hashes and sizes do.
typedef struct Content {
  uint64_t hash : 56;
  uint64_t words : 8; // More than one copy takes, with its string; or LARGE.
  Position first;     // 0 in a free slot.
  uint32_t copies;
} Content;

typedef struct Search {
  Analysis *analysis;
  Waste waste;
  uint64_t instance_limit, bytes_to_read;
  size_t duplicate_limit;
  uint64_t floor_bytes; // What a duplicate must waste to be among the worst.
  const JavaClass *string_class;
  Content *contents;
  uint64_t content_slots;
} Search;

typedef void Examiner(Search *search, const Position *positions, size_t count);

static void examine_instances(Search *search, const JavaClass *class, Examiner *examine) {
  Heap *heap = search->analysis->heap;
  InstanceCursor cursor = heap_some_instances(heap, class, search->instance_limit);
  search->waste.partial |= class->reachable.objects > search->instance_limit;
  Position batch[BATCH];
  size_t count = 0;
  for (uint64_t left = search->instance_limit; left && heap_next_instance(heap, &cursor); left--) {
    batch[count++] = cursor.position;
    if (count < BATCH) continue;
    examine(search, batch, count);
    count = 0;
  }
  examine(search, batch, count);
  instance_cursor_destroy(&cursor);
}

// The string that the array belongs to, or else the array.
static Position copy_at(const Search *search, Position array) {
  Heap *heap = search->analysis->heap;
  return array > 1 && tree_class(heap, array - 1) == search->string_class && tree_end(heap, array - 1) > array
             ? array - 1
             : array;
}

static void examine_arrays(Search *search, const Position *positions, size_t count) {
  Heap *heap = search->analysis->heap;
  Content seen[BATCH];
  Content *slots[BATCH];
  for (size_t i = 0; i < count; i++) heap_prefetch_object(heap, tree_object(heap, positions[i]));
  for (size_t i = 0; i < count; i++) {
    Object array = tree_object_at(heap, positions[i]);
    bool affordable = array.data_bytes <= search->bytes_to_read;
    search->bytes_to_read -= affordable ? array.data_bytes : 0;
    search->waste.partial |= !affordable;
    uint64_t hash =
        array.data && affordable ? hash_bytes(array.data, array.data_bytes) : hash_u64(positions[i]);
    seen[i] =
        (Content){hash >> 8, MIN(array.data_bytes / WORD_BYTES + MAX_OVERHEAD_WORDS, LARGE), positions[i], 1};
    slots[i] = search->contents + (uint64_t)((__uint128_t)hash_u64(hash) * search->content_slots >> 64);
    __builtin_prefetch(slots[i], 1);
  }
  for (size_t i = 0; i < count; i++) {
    Content *slot = slots[i];
    while (slot->first && (slot->hash != seen[i].hash || slot->words != seen[i].words))
      slot = slot + 1 < search->contents + search->content_slots ? slot + 1 : search->contents;
    if (!slot->copies++) {
      *slot = seen[i];
      continue;
    }
    Position copy = copy_at(search, positions[i]);
    WasteKind kind = copy == positions[i] ? WASTE_DUPLICATE_ARRAYS : WASTE_DUPLICATE_STRINGS;
    ledger_charge(search->analysis, &search->waste.ledgers[kind], tree_object(heap, copy),
                  tree_retained(heap, copy));
  }
}

static int compare_duplicates(const void *left, const void *right) {
  const Duplicate *a = left, *b = right;
  return a->wasted_bytes != b->wasted_bytes ? COMPARE(b->wasted_bytes, a->wasted_bytes)
                                            : COMPARE(a->example, b->example);
}

static void keep_worst_duplicates(Search *search) {
  vec_sort(&search->waste.duplicates, compare_duplicates);
  search->waste.duplicates.count = MIN(search->waste.duplicates.count, search->duplicate_limit);
}

static void find_duplicates(Search *search, const JavaClass *class) {
  Heap *heap = search->analysis->heap;
  search->content_slots = MIN(class->reachable.objects, search->instance_limit) / 4 * 5 + 8;
  search->contents = analysis_array(search->analysis, search->content_slots, sizeof(Content));
  examine_instances(search, class, examine_arrays);
  for (uint64_t i = 0; i < search->content_slots && search->duplicate_limit; i++) {
    const Content *content = &search->contents[i];
    if (content->copies < 2) continue;
    if (content->words < LARGE &&
        (uint64_t)content->words * WORD_BYTES * (content->copies - 1) <= search->floor_bytes)
      continue;
    Position copy = copy_at(search, content->first);
    uint64_t wasted_bytes = tree_retained(heap, copy) * (content->copies - 1);
    if (wasted_bytes <= search->floor_bytes) continue;
    vec_push(&search->waste.duplicates, (Duplicate){tree_object(heap, copy), content->copies, wasted_bytes});
    if (search->waste.duplicates.count / 2 <= search->duplicate_limit) continue;
    keep_worst_duplicates(search);
    search->floor_bytes = vec_last(&search->waste.duplicates).wasted_bytes;
  }
  scratch_free(&search->analysis->scratch, search->contents);
}

static void examine_collections(Search *search, const Position *positions, size_t count) {
  Analysis *analysis = search->analysis;
  Heap *heap = analysis->heap;
  for (size_t i = 0; i < count; i++) {
    Object object = tree_object_at(heap, positions[i]);
    Collection collection;
    if (!collection_open(analysis, &object, &collection)) continue;
    uint64_t size = (uint64_t)collection_size(analysis, &collection);
    Object storage = collection_storage(analysis, &collection);
    if (!size) {
      bool own_storage = storage.kind && tree_parent(heap, heap_position(heap, storage.id)) == positions[i];
      uint64_t bytes = tree_shallow(heap, positions[i]) +
                       (own_storage ? tree_shallow(heap, heap_position(heap, storage.id)) : 0);
      ledger_charge(analysis, &search->waste.ledgers[WASTE_EMPTY_COLLECTIONS], object.id, bytes);
    } else if (storage.length >= SMALLEST_SPARSE_CAPACITY && size < storage.length / SPARSE_FRACTION) {
      ledger_charge(analysis, &search->waste.ledgers[WASTE_SPARSE_COLLECTIONS], object.id,
                    (storage.length - size) * heap->summary.reference_bytes);
    }
  }
}

static void examine_boxes(Search *search, const Position *positions, size_t count) {
  Heap *heap = search->analysis->heap;
  for (size_t i = 0; i < count; i++) {
    ledger_charge(search->analysis, &search->waste.ledgers[WASTE_BOXES], tree_object(heap, positions[i]),
                  tree_shallow(heap, positions[i]));
  }
}

Waste waste_of(Analysis *analysis, uint64_t instance_limit, size_t duplicate_limit) {
  Classes *classes = &analysis->heap->classes;
  Search search = {analysis, .instance_limit = instance_limit,
                   .bytes_to_read = MIN(instance_limit, UINT64_MAX / KIB) * KIB,
                   .duplicate_limit = duplicate_limit,
                   .string_class = classes_find(classes, "java.lang.String")};
  for (HprofType type = 0; type < HPROF_TYPE_LIMIT; type++) {
    if (classes->primitive_arrays[type]) find_duplicates(&search, classes->primitive_arrays[type]);
  }
  keep_worst_duplicates(&search);
  vec_each (class, &classes->all) {
    if (!(*class)->reachable.objects) continue;
    if (class_is_box(*class)) examine_instances(&search, *class, examine_boxes);
    if (class_is_collection(analysis, *class) && !class_is_wrapper(analysis, *class)) {
      examine_instances(&search, *class, examine_collections);
    }
  }
  for (WasteKind kind = 0; kind < WASTE_KIND_COUNT; kind++) ledger_sort(&search.waste.ledgers[kind]);
  return search.waste;
}

void waste_destroy(Waste *waste) {
  for (WasteKind kind = 0; kind < WASTE_KIND_COUNT; kind++) vec_destroy(&waste->ledgers[kind]);
  vec_destroy(&waste->duplicates);
}
