// From an object's address to its number: a bit for each place where an object may start, and beside each 32
// bits the count of those set before them. It needs no sorting, whatever the order of the dump, and at 3% of
// the heap's size it answers most look-ups from the cache.
#pragma once

#include "analyzer/graph/graph.h"
#include "common/map.h"

enum { ADDRESS_PAGE_WORDS = 512, ADDRESS_PAGE_BITS = 14 };

typedef struct AddressWord {
  uint32_t bits, rank;
} AddressWord;

typedef struct AddressPage {
  uint64_t key;
  AddressWord *words; // NULL in a free slot.
} AddressPage;

typedef struct AddressIndex {
  unsigned shift; // Addresses are multiples of 1 << shift.
  bool full;      // The addresses were too scattered.
  uint32_t count;
  pthread_mutex_t lock;
  Map pages_by_key;
  Scratch *scratch;
  size_t page_limit;
  VEC(AddressWord *) slabs; // Of pages.
  VEC(AddressPage) pages;   // In order, once sealed.
  AddressPage *slots;       // The same as a hash table that look-ups can inline.
  size_t slot_mask;
} AddressIndex;

// What one thread has added but not yet stored. Starts zeroed.
typedef struct AddressBatch {
  uint64_t word_key;
  uint32_t bits;
  AddressPage recent[4096]; // Spares the lock when a dump is in the order of a graph search, as ZGC's are.
} AddressBatch;

void address_index_init(AddressIndex *index, unsigned shift, uint64_t dump_bytes, Scratch *scratch);
void address_index_destroy(AddressIndex *index);

void address_index_flush(AddressIndex *index, AddressBatch *batch);

static inline void address_index_add(AddressIndex *index, AddressBatch *batch, uint64_t address) {
  uint64_t place = address >> index->shift;
  if (place / 32 != batch->word_key) {
    address_index_flush(index, batch);
    batch->word_key = place / 32;
  }
  batch->bits |= (uint32_t)1 << place % 32;
}

// Numbers the objects, after which nothing may be added. Fails if there are too many.
bool address_index_seal(AddressIndex *index, Error *error);

// The word that has the address's bit, or an empty one.
static inline const AddressWord *address_index_word(const AddressIndex *index, uint64_t address) {
  static const AddressWord empty;
  uint64_t place = address >> index->shift, key = place >> ADDRESS_PAGE_BITS;
  size_t slot = hash_u64(key) & index->slot_mask;
  while (UNLIKELY(index->slots[slot].key != key)) {
    if (!index->slots[slot].words) return &empty;
    slot = (slot + 1) & index->slot_mask;
  }
  return &index->slots[slot].words[place / 32 % ADDRESS_PAGE_WORDS];
}

// Returns NO_OBJECT if no object is there.
static inline ObjectId address_index_find(const AddressIndex *index, uint64_t address) {
  AddressWord word = *address_index_word(index, address);
  uint64_t place = address >> index->shift;
  uint32_t bit = (uint32_t)1 << place % 32;
  if (UNLIKELY(!(word.bits & bit) || place << index->shift != address)) return NO_OBJECT;
  return word.rank + (uint32_t)__builtin_popcount(word.bits & (bit - 1));
}

// Stores the addresses of `count` objects from `first` on.
void address_index_list(const AddressIndex *index, ObjectId first, size_t count, uint64_t *addresses);
