// Finding the old generation's references to young objects, a stripe of the card table at a time.
#pragma once

#include "vm/heap/worklist.h"

enum { STRIPE_CARDS = 2048 };

typedef struct DirtyCards {
  const char *top; // Of the objects to look at.
  uint32_t count, next;
  uint32_t cards[STRIPE_CARDS];
} DirtyCards;

// Lists the dirty cards of the stripe that starts with this card, and cleans them.
void cards_take_dirty(DirtyCards *dirty, uintptr_t first_card, const char *top);
// Pushes the address of each slot that holds a young object, for the next few cards. An old Reference's
// referent counts too, so it is kept until the next full collection. Returns false if no card was left.
bool cards_push_young_slots(DirtyCards *dirty, Worklist *work);
