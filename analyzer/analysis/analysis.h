// A heap, with what has been worked out about it so far. All commands and reports ask their questions of this
// layer; it returns data and prints nothing. What it returns lasts until the analysis is closed, unless the
// caller supplies an arena.
#pragma once

#include "analyzer/store/instances.h"
#include "analyzer/store/object.h"
#include "analyzer/store/open.h"
#include "analyzer/store/traces.h"

typedef struct Analysis {
  Heap *heap;
  Arena arena;
  Scratch scratch;
  Database queries; // For a user's SQL, once there is any.
  // Each of these belongs to the file of its name, and is NULL until first needed.
  const struct Shape **collections;
  struct Owners *owners;
  struct Threads *threads;
  struct Loaders *loaders;
  struct Suspects *suspects;
} Analysis;

// Returns NULL on failure.
Analysis *analysis_open(const HeapOptions *options, Error *error);
void analysis_close(Analysis *analysis);

// Zeroed memory whose size follows the heap's. Free it with scratch_free, or leave it to the analysis.
void *analysis_array(Analysis *analysis, uint64_t count, size_t item_bytes) __attribute__((returns_nonnull));

// Copies a vector's items into the arena, destroys the vector, and returns the copy.
#define vec_into_arena(vec, arena)                                                     \
  ({                                                                                   \
    void *copy_ = arena_copy(arena, (vec)->items, (vec)->count * VEC_ITEM_BYTES(vec)); \
    vec_destroy(vec);                                                                  \
    copy_;                                                                             \
  })
