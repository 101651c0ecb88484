// A number for each of some objects. It is a hash table while they are few, since an array for all of them
// takes longer to clear than a look-up may.
#pragma once

#include "analyzer/analysis/analysis.h"

// A zeroed Memo is empty.
typedef struct Memo {
  Map few;
  uint32_t *all;
} Memo;

// Returns 0 for an object that has none.
static inline uint32_t memo_get(const Memo *memo, ObjectId object) {
  return memo->all ? memo->all[object] : (uint32_t)(uintptr_t)map_get(&memo->few, object);
}

// `number` is not 0.
void memo_put(Memo *memo, Analysis *analysis, ObjectId object, uint32_t number);
void memo_destroy(Memo *memo, Analysis *analysis);
