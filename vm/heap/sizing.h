// The policy: how large the spaces are, when objects are promoted, and when a full collection is due. All of
// it runs with the world stopped.
#pragma once

#include "common/error.h"
#include "vm/heap/young.h"

typedef struct Sizing {
  size_t young_max_bytes;
  size_t old_capacity_bytes;  // A full collection is due when the old generation holds more.
  size_t survivor_bytes;      // The part of each survivor space that is in use.
  size_t expected_copy_bytes; // Of the next young collection.
  uint32_t tenuring_threshold;
  bool tight;                  // So little is free that eden has it all, and every collection is a full one.
  uint32_t futile_collections; // Consecutive full ones beyond GCTimeLimit and GCHeapFreeLimit.
} Sizing;

extern Sizing sizing;

// Checks the flags, fills in those that are 0, and reserves the heap. Without `generations` it is all eden.
bool sizing_init(bool generations, Error *error);

// `collected_bytes` is what the young generation held.
void sizing_after_young(const YoungResult *result, size_t collected_bytes, int64_t start_nanos);
// Leaves room for `request_bytes` in the old generation, if it can.
void sizing_after_full(size_t request_bytes, int64_t start_nanos);

bool sizing_wants_full(void);
// Larger objects are allocated in the old generation.
size_t sizing_large_object_bytes(void);
// The size above which survivors make the tenuring threshold fall.
size_t sizing_desired_survivor_bytes(void);
