// A growable array of any type: `VEC(int) numbers = {0};`. The macros evaluate `vec` more than once.
#pragma once

#include "common/alloc.h"

#include <stdlib.h>
#include <string.h>

#define VEC(Type)           \
  struct {                  \
    Type *items;            \
    size_t count, capacity; \
  }

// Returns `items`, moved if need be, with room for at least `needed` items.
static inline void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes) {
  if (LIKELY(items && needed <= *capacity)) return items;
  *capacity = MAX(MAX(needed, 8), *capacity * 2);
  return xrealloc(items, *capacity * item_bytes);
}

#define VEC_ITEM_BYTES(vec) sizeof(__typeof__(*(vec)->items))
#define vec_reserve(vec, needed) \
  ((vec)->items = vec_grow((vec)->items, &(vec)->capacity, needed, VEC_ITEM_BYTES(vec)))
#define vec_push(vec, ...)                           \
  ({                                                 \
    __typeof__(*(vec)->items) pushed_ = __VA_ARGS__; \
    vec_reserve(vec, (vec)->count + 1);              \
    (void)((vec)->items[(vec)->count++] = pushed_);  \
  })
#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
// Keeps the order of the other items.
#define vec_remove(vec, index)                                                                         \
  ({                                                                                                   \
    size_t at_ = (index);                                                                              \
    memmove((vec)->items + at_, (vec)->items + at_ + 1, (--(vec)->count - at_) * VEC_ITEM_BYTES(vec)); \
  })
#define vec_sort(vec, compare) \
  ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, VEC_ITEM_BYTES(vec), compare) : (void)0)
#define vec_destroy(vec) (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))
// Declares `item`, a pointer to each item in turn. The vector must not grow meanwhile.
#define vec_each(item, vec) \
  for (__typeof__((vec)->items + 0) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
