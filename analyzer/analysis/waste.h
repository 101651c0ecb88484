// Memory that a program could do without, charged to the fields that hold it.
#pragma once

#include "analyzer/analysis/ledger.h"

#define WASTE_KINDS(X)                        \
  X(DUPLICATE_STRINGS, "duplicate strings")   \
  X(DUPLICATE_ARRAYS, "duplicate arrays")     \
  X(EMPTY_COLLECTIONS, "empty collections")   \
  X(SPARSE_COLLECTIONS, "sparse collections") \
  X(BOXES, "boxed primitives")

typedef enum WasteKind {
#define X(name, text) WASTE_##name,
  WASTE_KINDS(X)
#undef X
      WASTE_KIND_COUNT
} WasteKind;

extern const char *const waste_kind_names[WASTE_KIND_COUNT];

typedef struct Duplicate {
  ObjectId example; // A string or an array.
  uint64_t copies, wasted_bytes;
} Duplicate;

typedef struct Waste {
  Ledger ledgers[WASTE_KIND_COUNT]; // Sorted.
  VEC(Duplicate) duplicates;        // Those that waste most, first.
  bool partial;                     // Some objects were not examined, so the figures are lower bounds.
} Waste;

// Examines at most `instance_limit` instances of each class and as many KiB of arrays, and lists at most
// `duplicate_limit` duplicates.
Waste waste_of(Analysis *analysis, uint64_t instance_limit, size_t duplicate_limit);
void waste_destroy(Waste *waste);
