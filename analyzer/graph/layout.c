#include "analyzer/graph/layout.h"

#include "heapdump/input.h"

enum {
  SAMPLED_SPANS = 64,
  SAMPLES_PER_SPAN = 2048,
  MAX_SAMPLED_LENGTH = 256,
  MAX_ALIGNMENT = 256,
  OBJECTS_TO_TRUST_ALIGNMENT = 1000,
};

// A kind of object, and the least distance from one of them to the next object.
typedef struct Sample {
  const JavaClass *class; // NULL for an array.
  HprofType element_type;
  uint32_t length;
  uint64_t room_bytes;
} Sample;

static uint64_t fields_bytes(const Layout *layout, const Field *fields, uint32_t count) {
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < count; i++) bytes += hprof_type_bytes(fields[i].type, layout->reference_bytes);
  return bytes;
}

// Sizes are powers of two, so the gaps that remain after filling never add up to a whole word.
uint64_t layout_instance_bytes(const Layout *layout, const JavaClass *class) {
  uint64_t bytes = layout->header_bytes;
  for (; class; class = class->super) {
    bytes += align_up(fields_bytes(layout, class->fields, class->field_count),
                      layout->fills_gaps ? 1 : layout->reference_bytes);
  }
  return align_up(bytes, layout->alignment);
}

uint64_t layout_class_bytes(const Layout *layout, const JavaClass *class) {
  return align_up(fields_bytes(layout, class->statics, class->static_count), layout->alignment);
}

static void add_sample(Map *samples, Arena *arena, const HprofItem *item, const Classes *classes,
                       const AddressIndex *index) {
  Sample sample = {.element_type = item->element_type, .length = item->length};
  if (item->tag == HPROF_INSTANCE_DUMP) {
    sample.class = map_get(&classes->by_address, item->class_id);
    if (!sample.class) return;
  } else if (item->length > MAX_SAMPLED_LENGTH) {
    return;
  }
  ObjectId next = address_index_find(index, item->id) + 1;
  if (next == index->count) return;
  address_index_list(index, next, 1, &sample.room_bytes);
  sample.room_bytes -= item->id;
  uint64_t key =
      sample.class ? (uint64_t)(sample.class->number + 1) << 32 : sample.length << 8 | sample.element_type;
  Sample *known = map_get(samples, key);
  if (known) {
    known->room_bytes = MIN(known->room_bytes, sample.room_bytes);
  } else {
    map_put(samples, key, arena_copy(arena, &sample, sizeof sample));
  }
}

// A size that fits exactly speaks for a layout. One that overlaps the next object speaks against it.
static int64_t score(const Layout *layout, const Map *samples) {
  int64_t total = 0;
  map_each (entry, samples) {
    const Sample *sample = entry->value;
    uint64_t bytes = sample->class ? layout_instance_bytes(layout, sample->class)
                                   : layout_array_bytes(layout, sample->element_type, sample->length);
    total += (bytes == sample->room_bytes) - (bytes > sample->room_bytes);
  }
  return total;
}

static Layout best_layout(const Layout *candidates, size_t count, unsigned alignment, const Map *samples) {
  Layout best = candidates[0];
  int64_t best_score = INT64_MIN;
  for (size_t i = 0; i < 2 * count; i++) {
    Layout candidate = candidates[i % count];
    if (i >= count) candidate.alignment = alignment;
    int64_t candidate_score = score(&candidate, samples);
    if (candidate_score <= best_score) continue;
    best = candidate;
    best_score = candidate_score;
  }
  return best;
}

Layout layout_infer(const HprofFile *file, const Spans *spans, const Classes *classes,
                    const AddressIndex *index, uint64_t address_bits) {
  // The likeliest come first, and win ties.
  static const Layout narrow[] = {{8, 4, 12, 8, false}, {8, 4, 12, 8, true}};
  static const Layout until_14[] = {{16, 8, 24, 8, false}, {12, 4, 16, 8, false}, {8, 4, 12, 8, true}};
  static const Layout from_15[] = {{12, 4, 16, 8, true}, {12, 8, 16, 8, true}, {8, 4, 12, 8, true},
                                   {8, 8, 12, 8, true},  {16, 8, 24, 8, true}, {16, 4, 24, 8, true},
                                   {16, 8, 20, 8, true}, {16, 4, 20, 8, true}};
  if (file->android) {
    const JavaClass *object = classes_find(classes, "java.lang.Object");
    return (Layout){object && object->field_count ? 0 : 8, 4, 12, 8, true}; // ART lists the header as fields.
  }
  uint64_t offset = 0;
  bool modern = class_find_field(classes->class_class, "classData", &offset);
  const Layout *candidates = file->id_bytes == 4 ? narrow + modern : modern ? from_15 : until_14;
  size_t count = file->id_bytes == 4 ? 1 : modern ? COUNT_OF(from_15) : COUNT_OF(until_14);
  if (!index->shift) return candidates[0]; // The identifiers are no addresses.

  Map samples = {0};
  Arena arena = {0};
  for (size_t i = 0; i < spans->count; i += spans->count / SAMPLED_SPANS + 1) {
    const uint8_t *at = file->data + spans->items[i].begin, *end = file->data + spans->items[i].end;
    HprofItem item;
    for (size_t taken = 0; at && at < end && (taken < SAMPLES_PER_SPAN || spans->count < 4);) {
      at = hprof_read_item(at, end, file->id_bytes, &item);
      if (!at || !hprof_is_object(item.tag)) continue;
      add_sample(&samples, &arena, &item, classes, index);
      taken++;
    }
    hprof_release_pages(file, spans->items[i].begin, spans->items[i].end);
  }
  unsigned alignment = 1U << __builtin_ctzll(address_bits | MAX_ALIGNMENT);
  Layout best =
      best_layout(candidates, count, index->count < OBJECTS_TO_TRUST_ALIGNMENT ? 8 : alignment, &samples);
  map_destroy(&samples);
  arena_destroy(&arena);
  return best;
}
