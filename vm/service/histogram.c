#include "vm/service/histogram.h"

#include "common/map.h"
#include "vm/heap/heap.h"
#include "vm/runtime/safepoint.h"
#include "vm/service/names.h"

#include <inttypes.h>

typedef struct Row {
  const Class *cls;
  uint64_t instances, size_bytes;
} Row;

typedef struct Histogram {
  Map by_class;
  VEC(Row *) rows;
  Arena arena;
} Histogram;

static void count_object(Object *object, void *context) {
  Histogram *histogram = context;
  Row *row = map_get(&histogram->by_class, object->class_word);
  if (!row) {
    row = arena_new(&histogram->arena, Row);
    row->cls = object_class(object);
    map_put(&histogram->by_class, object->class_word, row);
    vec_push(&histogram->rows, row);
  }
  row->instances++;
  row->size_bytes += object_bytes(object);
}

static int compare_rows(const void *a, const void *b) {
  const Row *first = *(Row *const *)a, *second = *(Row *const *)b;
  if (first->size_bytes != second->size_bytes) return COMPARE(second->size_bytes, first->size_bytes);
  return strcmp(first->cls->name->text, second->cls->name->text);
}

static void print_rows(const Histogram *histogram, Buffer *out) {
  buffer_puts(out, " num     #instances         #bytes  class name (module)\n"
                   "-------------------------------------------------------\n");
  Row total = {0};
  for (size_t i = 0; i < histogram->rows.count; i++) {
    const Row *row = histogram->rows.items[i];
    buffer_printf(out, "%4zu: %13" PRIu64 "  %13" PRIu64 "  ", i + 1, row->instances, row->size_bytes);
    print_class_name(out, row->cls);
    print_module_of(out, row->cls, " (", ")");
    buffer_puts(out, "\n");
    total.instances += row->instances;
    total.size_bytes += row->size_bytes;
  }
  buffer_printf(out, "Total %13" PRIu64 "  %13" PRIu64 "\n", total.instances, total.size_bytes);
}

void histogram_print(Thread *t, bool live_only, Buffer *out) {
  if (live_only) heap_collect(t, "Heap Inspection Initiated GC");
  Histogram histogram = {0};
  world_stop(t);
  heap_each_object(count_object, &histogram);
  vec_sort(&histogram.rows, compare_rows);
  print_rows(&histogram, out);
  world_resume(t);
  map_destroy(&histogram.by_class);
  vec_destroy(&histogram.rows);
  arena_destroy(&histogram.arena);
}
