#include "vm/heap/marks.h"

Marks marks;

static void list_regions(const Space *space) {
  if (space->top == space->start) return;
  uint32_t last = ((uintptr_t)space->top - 1) >> REGION_SHIFT;
  for (uint32_t region = (uintptr_t)space->start >> REGION_SHIFT; region <= last; region++)
    if (!marks.used.count || vec_last(&marks.used) < region) vec_push(&marks.used, region);
}

void marks_init(void) {
  marks.bits = spaces_new_table(sizeof *marks.bits, CARD_SHIFT);
  marks.destinations = spaces_new_table(sizeof *marks.destinations, CARD_SHIFT);
  marks.regions = spaces_new_table(sizeof *marks.regions, REGION_SHIFT);
}

void marks_begin(void) {
  bool from_first = spaces.from.start < spaces.to.start;
  list_regions(&spaces.old);
  list_regions(&spaces.eden);
  list_regions(from_first ? &spaces.from : &spaces.to);
  list_regions(from_first ? &spaces.to : &spaces.from);
}

void marks_clear(void) {
  vec_each (region, &marks.used) {
    memset(marks.bits + (size_t)*region * (REGION_WORDS / 64), 0, REGION_WORDS / 8);
    marks.regions[*region] = (Region){0};
  }
  marks.used.count = 0;
}

void marks_set_range(Ref start, Ref end) {
  size_t first = start / 64, last = (end - 1) / 64;
  uint64_t from_start = UINT64_MAX << start % 64, until_end = UINT64_MAX >> (63 - (end - 1) % 64);
  if (first == last) {
    fetch_or(&marks.bits[first], from_start & until_end);
    return;
  }
  fetch_or(&marks.bits[first], from_start);
  for (size_t index = first + 1; index < last; index++) store_relaxed(&marks.bits[index], UINT64_MAX);
  fetch_or(&marks.bits[last], until_end);
  for (uint32_t region = start / REGION_WORDS + 1; region <= (end - 1) / REGION_WORDS; region++)
    marks.regions[region].covered_until = end;
}

void marks_each_object(void (*visit)(Object *object, void *context), void *context) {
  vec_each (region, &marks.used) {
    Ref end = (*region + 1) * REGION_WORDS;
    for (Ref at = region_first_word(*region); (at = marks_find(at, end, true)) < end;) {
      Object *object = ref_decode(at);
      at += object_bytes(object) >> REF_SHIFT;
      visit(object, context);
    }
  }
}
