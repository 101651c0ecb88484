// What the intrinsics share.
#pragma once

#include "common/vectorized.h"
#include "vm/interp/intrinsics/intrinsics.h"
#include "vm/runtime/access.h"

// Each table ends with an empty entry.
extern const IntrinsicEntry array_intrinsics[], big_integer_intrinsics[], number_intrinsics[],
    string_intrinsics[];
// These rest on instructions of x86-64, and are empty elsewhere.
extern const IntrinsicEntry base64_intrinsics[], checksum_intrinsics[], cipher_intrinsics[],
    digest_intrinsics[];

#define INTRINSIC(name) static bool name(const Value *args, Value *result UNUSED)

static inline bool give(Value *result, Value value) {
  *result = value;
  return true;
}
static inline bool give_int(Value *result, int64_t value) { return give(result, int_value((int32_t)value)); }

// Where `count` units of 1 << shift bytes lie in a primitive array from unit `start` on. NULL if they do not
// all lie in it.
static inline void *array_span(const Object *array, uint32_t shift, int64_t start, int64_t count) {
  if (!array || start < 0 || count < 0) return NULL;
  if ((start + count) << shift > (int64_t)array_length(array) << object_class(array)->element_shift)
    return NULL;
  return (char *)array_data(array) + (start << shift);
}

// The index of the first byte that differs, or `count`.
size_t bytes_mismatch(const uint8_t *a, const uint8_t *b, size_t count);
// The polynomial of String.hashCode, continued from `hash`.
uint32_t hash_latin1(uint32_t hash, const uint8_t *units, size_t count);
