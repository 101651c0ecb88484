#include "analyzer/graph/address_index.h"

enum { PAGE_BYTES = ADDRESS_PAGE_WORDS * sizeof(AddressWord), SLAB_PAGES = 1022 };

// Enough for a heap of 32 GiB plus 32 times the dump, however thinly the objects are spread over it.
#define SPARE_POOL_BYTES GIB

void address_index_init(AddressIndex *index, unsigned shift, uint64_t dump_bytes, Scratch *scratch) {
  *index = (AddressIndex){
      .shift = shift, .scratch = scratch, .page_limit = (SPARE_POOL_BYTES + dump_bytes) / PAGE_BYTES};
  pthread_mutex_init(&index->lock, NULL);
}

void address_index_destroy(AddressIndex *index) {
  if (!index->scratch) return;
  vec_each (slab, &index->slabs) scratch_free(index->scratch, *slab);
  vec_destroy(&index->slabs);
  map_destroy(&index->pages_by_key);
  vec_destroy(&index->pages);
  free(index->slots);
  pthread_mutex_destroy(&index->lock);
  *index = (AddressIndex){0};
}

// Returns NULL if there is no room.
static AddressWord *add_page(AddressIndex *index, uint64_t key) {
  if (index->pages.count == index->page_limit) return NULL;
  if (index->pages.count == index->slabs.count * SLAB_PAGES) {
    AddressWord *slab = scratch_reserve(index->scratch, (size_t)SLAB_PAGES * PAGE_BYTES);
    if (!slab) return NULL;
    vec_push(&index->slabs, slab);
  }
  AddressWord *words = vec_last(&index->slabs) + index->pages.count % SLAB_PAGES * ADDRESS_PAGE_WORDS;
  map_put(&index->pages_by_key, key, words);
  vec_push(&index->pages, (AddressPage){key, words});
  return words;
}

static AddressWord *page_for(AddressIndex *index, uint64_t key) {
  pthread_mutex_lock(&index->lock);
  AddressWord *words = map_get(&index->pages_by_key, key);
  if (!words) words = add_page(index, key);
  index->full |= !words;
  pthread_mutex_unlock(&index->lock);
  return words;
}

void address_index_flush(AddressIndex *index, AddressBatch *batch) {
  if (!batch->bits) return;
  uint64_t key = batch->word_key / ADDRESS_PAGE_WORDS;
  AddressPage *recent = &batch->recent[key % COUNT_OF(batch->recent)];
  if (!recent->words || recent->key != key) *recent = (AddressPage){key, page_for(index, key)};
  if (recent->words) {
    __atomic_fetch_or(&recent->words[batch->word_key % ADDRESS_PAGE_WORDS].bits, batch->bits,
                      __ATOMIC_RELAXED);
  }
  batch->bits = 0;
}

static int compare_pages(const void *a, const void *b) {
  return COMPARE(((const AddressPage *)a)->key, ((const AddressPage *)b)->key);
}

static void build_slots(AddressIndex *index) {
  size_t capacity = 16;
  while (capacity < 4 * index->pages.count) capacity *= 2;
  index->slots = xmalloc(capacity * sizeof *index->slots);
  index->slot_mask = capacity - 1;
  for (size_t i = 0; i < capacity; i++) index->slots[i] = (AddressPage){UINT64_MAX, NULL};
  vec_each (page, &index->pages) {
    size_t slot = hash_u64(page->key) & index->slot_mask;
    while (index->slots[slot].words) slot = (slot + 1) & index->slot_mask;
    index->slots[slot] = *page;
  }
}

bool address_index_seal(AddressIndex *index, Error *error) {
  if (index->full) return error_set(error, "its objects' identifiers are too scattered to be addresses");
  vec_sort(&index->pages, compare_pages);
  uint64_t count = 0;
  vec_each (page, &index->pages) {
    for (size_t i = 0; i < ADDRESS_PAGE_WORDS; i++) {
      page->words[i].rank = (uint32_t)count;
      count += (uint64_t)__builtin_popcount(page->words[i].bits);
    }
  }
  if (count >= MAX_OBJECTS) {
    return error_set(error, "it has %llu objects; the limit is %u", (unsigned long long)count,
                     MAX_OBJECTS - 1);
  }
  index->count = (uint32_t)count;
  build_slots(index);
  return true;
}

void address_index_list(const AddressIndex *index, ObjectId first, size_t count, uint64_t *addresses) {
  const AddressPage *page = index->pages.items;
  for (size_t left = index->pages.count; left > 1; left -= left / 2) {
    if (page[left / 2].words[0].rank <= first) page += left / 2;
  }
  size_t i = 0;
  for (size_t step = ADDRESS_PAGE_WORDS / 2; step; step /= 2) {
    if (page->words[i + step].rank <= first) i += step;
  }
  for (uint32_t skipped = first - page->words[i].rank; count; page++, i = 0) {
    for (; i < ADDRESS_PAGE_WORDS && count; i++) {
      uint64_t place = (page->key << ADDRESS_PAGE_BITS) + i * 32;
      for (uint32_t bits = page->words[i].bits; bits && count; bits &= bits - 1) {
        if (UNLIKELY(skipped)) {
          skipped--;
          continue;
        }
        *addresses++ = (place + (uint64_t)__builtin_ctz(bits)) << index->shift;
        count--;
      }
    }
  }
}
