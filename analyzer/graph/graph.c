#include "analyzer/graph/graph.h"

#include "analyzer/graph/bitmap.h"

enum { LONG_LIST_MINIMUM = 1024, LONG_LIST_FRACTION = 1024 };

bool lists_init(Lists *lists, uint32_t count, Scratch *scratch) {
  *lists = (Lists){.low_offsets = scratch_array(scratch, uint32_t, count + 1),
                   .group_offsets = scratch_array(scratch, uint64_t, (count >> LIST_GROUP_BITS) + 1)};
  return lists->low_offsets && lists->group_offsets;
}

// Turns the lengths into offsets.
static bool add_up_lengths(Lists *lists, uint32_t count, Scratch *scratch) {
  uint64_t offset = 0;
  for (uint64_t first = 0; first <= count; first += 1 << LIST_GROUP_BITS) {
    uint64_t group_offset = lists->group_offsets[first >> LIST_GROUP_BITS] = offset;
    for (uint64_t i = first, end = MIN(first + (1 << LIST_GROUP_BITS), count + 1); i < end; i++) {
      uint32_t length = lists->low_offsets[i];
      lists->low_offsets[i] = (uint32_t)offset;
      offset += length;
    }
    if (offset - group_offset > UINT32_MAX) {
      scratch->failed = true;
      return error_set(&scratch->error, "%d neighbouring objects have over 4 billion references, the limit",
                       1 << LIST_GROUP_BITS);
    }
  }
  lists->entry_count = offset;
  return true;
}

bool lists_lay_out(Lists *lists, uint32_t count, Scratch *scratch) {
  if (add_up_lengths(lists, count, scratch))
    lists->entries = scratch_array(scratch, ObjectId, lists->entry_count);
  return lists->entries;
}

void lists_close_up(Lists *lists, uint32_t count, Scratch *scratch) {
  const ObjectId *from = lists->entries;
  ObjectId *to = lists->entries;
  for (ObjectId object = 0; object < count; object++) {
    const ObjectId *start = to;
    for (const ObjectId *end = from + lists_length(lists, object); from < end; from++) {
      *to = *from;
      to += *from != NO_OBJECT;
    }
    lists->low_offsets[object] = (uint32_t)(to - start);
  }
  lists->low_offsets[count] = 0;
  add_up_lengths(lists, count, scratch);
}

void lists_destroy(Lists *lists, Scratch *scratch) {
  scratch_free(scratch, lists->low_offsets);
  scratch_free(scratch, lists->group_offsets);
  scratch_free(scratch, lists->entries);
  *lists = (Lists){0};
}

// Sorts the strong edges and pads over their duplicates, but for the first, which may be to the class.
// `present` is all zeros before and after.
static void sort_list(Graph *graph, ObjectId object, uint64_t *present) {
  ObjectId *first = lists_at(&graph->edges, object), *entry = first + !is_marker(*first), *end = entry;
  for (ObjectId *limit = first + lists_length(&graph->edges, object); end < limit && !is_marker(*end);
       end++) {
    bitmap_set(present, *end);
  }
  for (size_t word = 0; word < bitmap_words(graph->object_count); word++) {
    for (uint64_t bits = present[word]; bits; bits &= bits - 1) *entry++ = word * 64 + __builtin_ctzll(bits);
    present[word] = 0;
  }
  while (entry < end) *entry++ = object;
}

bool graph_sort_long_lists(Graph *graph, Scratch *scratch) {
  uint64_t *present = scratch_array(scratch, uint64_t, bitmap_words(graph->object_count));
  if (!present) return false;
  uint32_t long_length = MAX(graph->object_count / LONG_LIST_FRACTION, LONG_LIST_MINIMUM);
  for (ObjectId object = 0; object < graph->object_count; object++) {
    if (lists_length(&graph->edges, object) >= long_length) sort_list(graph, object, present);
  }
  scratch_free(scratch, present);
  return true;
}
