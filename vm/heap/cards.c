#include "vm/heap/cards.h"

#include "vm/heap/spaces.h"

enum {
  CARDS_PER_WORD = sizeof(uint64_t),
  CARD_SLOTS = CARD_BYTES / sizeof(Ref),
  CARDS_PER_BATCH = 32,
  PREFETCHED_CARDS = 4,
  CACHE_LINE_BYTES = 64,
};

// A bit for each four bytes of a card.
typedef __uint128_t SlotMask;

static char *card_start(uintptr_t card) { return (char *)(card << CARD_SHIFT); }

void cards_take_dirty(DirtyCards *dirty, uintptr_t first_card, const char *top) {
  dirty->top = top;
  dirty->count = dirty->next = 0;
  uintptr_t end = MIN(first_card + STRIPE_CARDS, ((uintptr_t)top + CARD_BYTES - 1) >> CARD_SHIFT);
  for (uintptr_t word = first_card; word < end; word += CARDS_PER_WORD) {
    for (uint64_t bits = le64toh(load_relaxed((uint64_t *)(heap_cards + word))); bits; bits &= bits - 1) {
      uintptr_t card = word + __builtin_ctzll(bits) / 8;
      if (card >= end) break;
      // Objects are being promoted into the rest of the last card, and may have dirtied it.
      if (card_start(card + 1) <= top) store_relaxed(&heap_cards[card], CARD_CLEAN);
      __builtin_prefetch(&spaces.card_objects[card]);
      dirty->cards[dirty->count++] = card;
    }
  }
}

// Which words of a whole card would be young if they were references. Few are, so most objects need no closer
// look.
static SlotMask find_candidates(const char *start) {
  typedef uint32_t Lanes __attribute__((vector_size(16), may_alias));
  Ref first = ref_encode((Object *)spaces.eden.start), span = ref_encode((Object *)spaces.end) - first;
  const Lanes *words = (const Lanes *)start;
  SlotMask mask = 0;
#pragma GCC unroll 4
  for (unsigned part = 0; part < CARD_SLOTS / 32; part++) {
    Lanes found = {0};
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++) found |= (Lanes)(*words++ - first < span) & (Lanes){1, 2, 4, 8} << 4 * i;
    mask |= (SlotMask)(found[0] | found[1] | found[2] | found[3]) << 32 * part;
  }
  return mask;
}

static bool holds_reference(const Object *object, const Ref *slot) {
  if (is_filler(object)) return false;
  const Class *cls = object_class(object);
  if (cls->shape != SHAPE_INSTANCE) {
    SlotRun run = object_slot_run(object, cls);
    if ((slot >= run.start && slot < run.end) ||
        (cls->shape == SHAPE_REFERENCE && slot == referent_slot(object)))
      return true;
  }
  each_field_slot (field, object, cls)
    if (field <= slot) return field == slot;
  return false;
}

static void scan_card(uintptr_t card, const char *top, Worklist *work) {
  char *start = card_start(card);
  SlotMask candidates =
      start + CARD_BYTES <= top ? find_candidates(start) : ((SlotMask)1 << (top - start) / sizeof(Ref)) - 1;
  Object *object = ref_decode(spaces.card_objects[card]);
  for (char *object_end = (char *)object; candidates; candidates &= candidates - 1) {
    uint64_t low = (uint64_t)candidates;
    Ref *slot =
        (Ref *)start + (low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(candidates >> 64)));
    while (object_end <= (char *)slot) {
      object = (Object *)object_end;
      object_end += is_filler(object) ? filler_bytes(object) : object_bytes(object);
    }
    if (holds_reference(object, slot) && is_young(ref_decode(*slot))) worklist_push(work, (Task)slot);
  }
}

bool cards_push_young_slots(DirtyCards *dirty, Worklist *work) {
  if (dirty->next == dirty->count) return false;
  for (uint32_t end = MIN(dirty->next + CARDS_PER_BATCH, dirty->count); dirty->next < end; dirty->next++) {
    if (dirty->next + PREFETCHED_CARDS < dirty->count) {
      uintptr_t card = dirty->cards[dirty->next + PREFETCHED_CARDS];
      __builtin_prefetch(ref_decode(spaces.card_objects[card]));
      for (size_t at = 0; at < CARD_BYTES; at += CACHE_LINE_BYTES) __builtin_prefetch(card_start(card) + at);
    }
    scan_card(dirty->cards[dirty->next], dirty->top, work);
  }
  return true;
}
