// A small seeded generator (SplitMix64), for identity hashes, sampling and property tests. Not for secrets.
#pragma once

#include "common/base.h"

typedef struct Random {
  uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
  uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31);
}

static inline uint64_t random_below(Random *random, uint64_t limit) {
  return (uint64_t)(((__uint128_t)random_next(random) * limit) >> 64);
}
