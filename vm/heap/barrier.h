// The write barrier: a card table with one byte for each 512 bytes of address space. Storing a reference
// dirties the card of the field or element itself.
#pragma once

#include "vm/runtime/object.h"

enum { CARD_SHIFT = 9, CARD_CLEAN = 0, CARD_DIRTY = 1 };

// Indexed by address >> CARD_SHIFT, and in low memory.
extern uint8_t *heap_cards;

static inline void barrier_after_store(const Ref *slot) {
  store_relaxed(&heap_cards[(uintptr_t)slot >> CARD_SHIFT], CARD_DIRTY);
}

static inline void barrier_after_copy(const void *start, size_t size_bytes) {
  if (!size_bytes) return;
  uintptr_t first = (uintptr_t)start >> CARD_SHIFT, last = ((uintptr_t)start + size_bytes - 1) >> CARD_SHIFT;
  for (uintptr_t card = first; card <= last; card++) store_relaxed(&heap_cards[card], CARD_DIRTY);
}
