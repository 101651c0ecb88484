#include "analyzer/analysis/ledger.h"

void ledger_charge(Analysis *analysis, Ledger *ledger, ObjectId object, uint64_t bytes) {
  const Owner *owner = owner_of(analysis, object);
  while (ledger->count <= owner->number) vec_push(ledger, (Charge){0});
  Charge *charge = &ledger->items[owner->number];
  charge->owner = owner;
  charge->bytes += bytes;
  charge->count++;
  if (!(charge->count & (charge->count - 1))) charge->example = object;
}

static int compare_charges(const void *left, const void *right) {
  const Charge *a = left, *b = right;
  return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : strcmp(a->owner->label, b->owner->label);
}

void ledger_sort(Ledger *ledger) {
  size_t kept = 0;
  vec_each (charge, ledger) {
    if (charge->count) ledger->items[kept++] = *charge;
  }
  ledger->count = kept;
  vec_sort(ledger, compare_charges);
}

Charge ledger_total(const Ledger *ledger) {
  Charge total = {0};
  vec_each (charge, ledger) {
    total.count += charge->count;
    total.bytes += charge->bytes;
  }
  return total;
}
