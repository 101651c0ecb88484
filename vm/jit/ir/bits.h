// Sets of small numbers, as arrays of words.
#pragma once

#include "common/base.h"

static inline uint32_t bits_words(uint32_t count) { return (count + 63) / 64; }
static inline bool bits_has(const uint64_t *bits, uint32_t n) { return bits[n / 64] >> n % 64 & 1; }
static inline void bits_add(uint64_t *bits, uint32_t n) { bits[n / 64] |= (uint64_t)1 << n % 64; }
static inline void bits_remove(uint64_t *bits, uint32_t n) { bits[n / 64] &= ~((uint64_t)1 << n % 64); }

// Returns whether the set grew.
static inline bool bits_add_all(uint64_t *bits, const uint64_t *more, uint32_t words) {
  uint64_t added = 0;
  for (uint32_t i = 0; i < words; i++) {
    added |= more[i] & ~bits[i];
    bits[i] |= more[i];
  }
  return added;
}

// Declares `n` and gives it each member of a one-word set, which is read once.
#define each_bit(n, word) \
  for (uint64_t rest_ = (word), n; rest_ && (n = __builtin_ctzll(rest_), true); rest_ &= rest_ - 1)
