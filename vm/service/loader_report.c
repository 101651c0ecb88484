#include "vm/service/loader_report.h"

#include "vm/classes/loader.h"
#include "vm/runtime/access.h"
#include "vm/runtime/safepoint.h"
#include "vm/service/names.h"

typedef struct Row {
  const Loader *loader;
  size_t class_count, metadata_bytes; // Its hidden classes included.
} Row;

typedef struct Report {
  Map by_loader;
  VEC(Row *) rows;
  Arena arena;
} Report;

static void count_class(Class *cls, void *context) {
  Report *report = context;
  Row *row = map_get(&report->by_loader, (uintptr_t)cls->loader);
  if (!row) {
    row = arena_new(&report->arena, Row);
    row->loader = cls->loader;
    map_put(&report->by_loader, (uintptr_t)cls->loader, row);
    vec_push(&report->rows, row);
  }
  row->class_count += !class_is_array(cls) && !class_is_primitive(cls);
  if (cls == cls->owner->first_class) row->metadata_bytes += cls->owner->metaspace.size_bytes;
}

static int compare_rows(const void *a, const void *b) {
  return COMPARE((*(Row *const *)b)->metadata_bytes, (*(Row *const *)a)->metadata_bytes);
}

static void print_row(Buffer *out, const Row *row) {
  const Object *loader = loader_object(row->loader);
  const Object *parent = loader ? field_get(known_field(known.ClassLoader, "parent"), loader).ref : NULL;
  buffer_printf(out, "0x%016zx  0x%016zx %8zu %10zu  ", (size_t)loader, (size_t)parent, row->class_count,
                row->metadata_bytes);
  if (loader) print_class_name(out, object_class(loader));
  buffer_puts(out, loader ? "\n" : "<boot class loader>\n");
}

void loader_report_print(Thread *t, Buffer *out) {
  Report report = {0};
  Row total = {0};
  world_stop(t);
  classes_each(count_class, &report);
  vec_sort(&report.rows, compare_rows);
  buffer_puts(out, "ClassLoader         Parent              Classes    ChunkSz  Type\n");
  vec_each (row, &report.rows) {
    print_row(out, *row);
    total.class_count += (*row)->class_count;
    total.metadata_bytes += (*row)->metadata_bytes;
  }
  world_resume(t);
  buffer_printf(out, "Total = %-30zu %8zu %10zu\n", report.rows.count, total.class_count,
                total.metadata_bytes);
  map_destroy(&report.by_loader);
  vec_destroy(&report.rows);
  arena_destroy(&report.arena);
}
