#include "analyzer/report/views.h"

#include "analyzer/analysis/values.h"
#include "analyzer/analysis/waste.h"

enum { SAMPLED_INSTANCES = 50000 };

typedef struct Row {
  WasteKind kind;
  const Charge *charge;
} Row;

static int compare_rows(const void *left, const void *right) {
  const Row *a = left, *b = right;
  if (a->charge->bytes != b->charge->bytes) return COMPARE(b->charge->bytes, a->charge->bytes);
  return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->charge, b->charge);
}

static void show_waste(Page *page, uint64_t instance_limit, bool values) {
  Heap *heap = page->analysis->heap;
  size_t limit = page_limit(page, 15, 100);
  Waste waste = waste_of(page->analysis, instance_limit, values ? limit : 0);
  VEC(Row) rows = {0};
  if (waste.partial)
    output_note(page->out, "This is what a part of the heap shows. For all of it, run cjmat waste.");
  output_table(page->out, "totals", NULL, TABLE_PLAIN, "kind objects wasted share");
  for (WasteKind kind = 0; kind < WASTE_KIND_COUNT; kind++) {
    Charge total = ledger_total(&waste.ledgers[kind]);
    output_row(page->out, cell_text(waste_kind_names[kind]), cell_count(total.count), cell_bytes(total.bytes),
               page_share(page, total.bytes));
    vec_each (charge, &waste.ledgers[kind]) vec_push(&rows, (Row){kind, charge});
  }
  vec_sort(&rows, compare_rows);
  output_table(page->out, "owners", "By the field that holds it", TABLE_PLAIN,
               "held_by kind objects wasted example");
  for (size_t i = 0; i < MIN(rows.count, limit); i++) {
    const Charge *charge = rows.items[i].charge;
    output_row(page->out, cell_text(charge->owner->label), cell_text(waste_kind_names[rows.items[i].kind]),
               cell_count(charge->count), cell_bytes(charge->bytes),
               cell_address(heap_address(heap, charge->example)));
  }
  output_omitted(page->out, rows.count, limit);
  if (values)
    output_table(page->out, "duplicates", "The most wasteful duplicates", TABLE_PLAIN,
                 "copies wasted type example value");
  vec_each (duplicate, &waste.duplicates) {
    Object example = heap_object(heap, duplicate->example);
    output_row(page->out, cell_count(duplicate->copies), cell_bytes(duplicate->wasted_bytes),
               cell_text(example.class->name), cell_address(example.address),
               cell_text(object_preview(page->analysis, &example, &page->arena)));
  }
  vec_destroy(&rows);
  waste_destroy(&waste);
}

bool view_waste(Page *page) {
  show_waste(page, UINT64_MAX, true);
  return true;
}

bool view_waste_sample(Page *page) {
  show_waste(page, page->query.exact ? UINT64_MAX : SAMPLED_INSTANCES, page->query.values);
  return true;
}
