#include "analyzer/analysis/memo.h"

enum { FEW_FRACTION = 256 };

void memo_put(Memo *memo, Analysis *analysis, ObjectId object, uint32_t number) {
  if (memo->all) {
    memo->all[object] = number;
    return;
  }
  map_put(&memo->few, object, (void *)(uintptr_t)number);
  if (memo->few.count < analysis->heap->object_count / FEW_FRACTION) return;
  memo->all = analysis_array(analysis, analysis->heap->object_count, sizeof(uint32_t));
  map_each (entry, &memo->few) memo->all[entry->key] = (uint32_t)(uintptr_t)entry->value;
  map_destroy(&memo->few);
}

void memo_destroy(Memo *memo, Analysis *analysis) {
  map_destroy(&memo->few);
  scratch_free(&analysis->scratch, memo->all);
}
