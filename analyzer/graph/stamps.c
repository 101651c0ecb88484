#include "analyzer/graph/stamps.h"

typedef struct LargeSizes {
  pthread_mutex_t lock;
  Map by_object;
} LargeSizes;

bool stamps_init(Stamps *stamps, uint32_t object_count, size_t class_count, Scratch *scratch) {
  *stamps = (Stamps){scratch_array(scratch, uint32_t, object_count), .large = xcalloc(1, sizeof(LargeSizes))};
  while ((size_t)1 << stamps->class_bits < class_count) stamps->class_bits++;
  pthread_mutex_init(&stamps->large->lock, NULL);
  return stamps->by_object;
}

void stamps_destroy(Stamps *stamps, Scratch *scratch) {
  if (!stamps->large) return;
  scratch_free(scratch, stamps->by_object);
  pthread_mutex_destroy(&stamps->large->lock);
  map_destroy(&stamps->large->by_object);
  free(stamps->large);
  *stamps = (Stamps){0};
}

void stamps_set_large(LargeSizes *large, ObjectId object, uint64_t size_bytes) {
  pthread_mutex_lock(&large->lock);
  map_put(&large->by_object, object, (void *)(uintptr_t)size_bytes);
  pthread_mutex_unlock(&large->lock);
}

uint64_t stamps_get_large(const LargeSizes *large, ObjectId object) {
  return (uintptr_t)map_get(&large->by_object, object);
}
