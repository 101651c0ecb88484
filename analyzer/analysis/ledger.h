// Bytes charged to owners.
#pragma once

#include "analyzer/analysis/owners.h"

typedef struct Charge {
  const Owner *owner;
  uint64_t count, bytes;
  ObjectId
      example; // From the later half of those charged, so that an odd first one is not taken for typical.
} Charge;

// A zeroed Ledger is empty. Until it is sorted, it is indexed by the owners' numbers.
typedef VEC(Charge) Ledger;

void ledger_charge(Analysis *analysis, Ledger *ledger, ObjectId object, uint64_t bytes);
// Keeps only the owners that were charged, the largest first.
void ledger_sort(Ledger *ledger);
Charge ledger_total(const Ledger *ledger);
