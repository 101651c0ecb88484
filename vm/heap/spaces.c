#include "vm/heap/spaces.h"

#include "vm/heap/pages.h"
#include "vm/os/fatal.h"
#include "vm/os/memory.h"

Spaces spaces;
uint8_t *heap_cards;

// Pages between the generations that are known to read as zero. Changes only with the world stopped.
static char *untouched_start, *untouched_end;

void *spaces_new_table(size_t entry_bytes, unsigned shift) {
  uintptr_t first = (uintptr_t)spaces.start >> shift, last = (uintptr_t)spaces.end >> shift;
  char *table = memory_reserve((last - first + 1) * entry_bytes);
  if (!table) cannot_continue("there is no address space for the collector's tables");
  return (void *)((uintptr_t)table - first * entry_bytes);
}

bool spaces_reserve(size_t size_bytes) {
  char *start = memory_reserve_between(size_bytes, LOW_MEMORY_END, HEAP_MEMORY_END);
  if (!start) return false;
  char *end = start + size_bytes;
  heap_cards = memory_reserve_low(align_up(((uintptr_t)end >> CARD_SHIFT) + sizeof(uint64_t), MIB));
  if (!heap_cards) cannot_continue("there is no address space for the card table");
  Space empty = {end, end, end};
  spaces = (Spaces){start, end, .old = {start, start, end}, .eden = empty, .from = empty, .to = empty};
  spaces.card_objects = spaces_new_table(sizeof(Ref), CARD_SHIFT);
  pages_init();
  untouched_start = start;
  untouched_end = end;
  return true;
}

void spaces_restart_at(char *top) {
  untouched_start = MAX(untouched_start, spaces.old.top);
  spaces.old.top = top;
  memset(heap_cards + ((uintptr_t)spaces.start >> CARD_SHIFT), CARD_CLEAN,
         align_up(top - spaces.start, CARD_BYTES) >> CARD_SHIFT);
  spaces_place_survivors(0);
}

void spaces_place_survivors(size_t size_bytes) {
  char *second = spaces.end - size_bytes, *first = second - size_bytes;
  spaces.from = (Space){first, first, second};
  spaces.to = (Space){second, second, spaces.end};
  spaces.eden.end = first;
  spaces_place_eden(0);
}

void spaces_place_eden(size_t size_bytes) {
  assert(size_bytes <= spaces_room_bytes() && size_bytes % SPACE_ALIGNMENT == 0);
  spaces.old.end = spaces.eden.start = spaces.eden.top = spaces.eden.end - size_bytes;
  untouched_start = MAX(untouched_start, spaces.old.top);
  untouched_end = MIN(untouched_end, spaces.eden.start);
}

void spaces_release_from(char *start) {
  char *first = (char *)align_up((uintptr_t)start, HUGE_PAGE_BYTES);
  char *end = (char *)align_down((uintptr_t)spaces.eden.start, HUGE_PAGE_BYTES);
  if (first >= end || (first >= untouched_start && end <= untouched_end)) return;
  pages_release(first, end);
  untouched_start = first;
  untouched_end = end;
}

void spaces_zero_old(char *start, size_t size_bytes) {
  char *end = start + size_bytes;
  if (end <= untouched_end) end = MIN(end, MAX(start, untouched_start));
  memset(start, 0, end - start);
}

char *space_claim(Space *space, const char *limit, size_t least_bytes, size_t *size_bytes) {
  for (char *top = load_relaxed(&space->top);;) {
    if (limit - top < (ptrdiff_t)least_bytes) return NULL;
    size_t taken = MIN(*size_bytes, (size_t)(limit - top));
    if (!compare_exchange(&space->top, &top, top + taken)) continue;
    *size_bytes = taken;
    pages_prepare(top, taken);
    return top;
  }
}

void spaces_fill(char *start, const char *end) {
  if (start == end) return;
  *(Object *)start = (Object){.status = (uint32_t)((end - start) >> REF_SHIFT)};
  if (!is_young(start)) old_record_object(start, end - start);
}

void space_each_object(const Space *space, void (*visit)(Object *object, void *context), void *context) {
  for (char *at = space->start; at < space->top;) {
    Object *object = (Object *)at;
    at += is_filler(object) ? filler_bytes(object) : object_bytes(object);
    if (!is_filler(object)) visit(object, context);
  }
}
