// Any bytes as a heap dump: they are refused, or else analysed, shown in every view and redacted.
#include "analyzer/analysis/redact.h"
#include "analyzer/report/diagram.h"
#include "analyzer/report/html.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

enum { INSPECTED_OBJECTS = 4 };

static char folder[] = P_tmpdir "/cjvm-fuzz-XXXXXX";
static char *dump_path, *copy_path, *database_path, *unpacked_path;

static void remove_files(void) {
  unlink(dump_path);
  unlink(copy_path);
  unlink(database_path);
  unlink(unpacked_path);
}

static void remove_folder(void) { rmdir(folder); }

static void make_folder(void) {
  if (!mkdtemp(folder) || atexit(remove_folder) != 0) abort();
  dump_path = xasprintf("%s/dump", folder);
  copy_path = xasprintf("%s/copy", folder);
  database_path = xasprintf("%s/heap.db", folder);
  unpacked_path = xasprintf("%s/unpacked.hprof", folder);
}

static bool view_diagram(Page *page) {
  Buffer dot = {0};
  bool ok = diagram_of_target(page, &dot);
  buffer_destroy(&dot);
  return ok;
}

static bool view_treemap(Page *page) {
  html_treemap(page, 0);
  return true;
}

// A database that was only just built must never turn out damaged.
static void show(Analysis *analysis, View *view, const char *target, FILE *sink) {
  Error error;
  Output out = {sink, .format = hash_u64(analysis->heap->dump.size_bytes) % (FORMAT_HTML + 1)};
  Page page = {analysis, {target, .values = true}, &out, .error = &error, .baseline = analysis};
  view(&page);
  if (!page_finish(&page)) abort();
}

static void show_everything(Analysis *analysis, FILE *sink) {
  static View *const of_heap[] = {view_waste_sample, view_findings, view_threads,    view_loaders,
                                  view_waste,        view_off_heap, view_finalizers, view_properties,
                                  view_growth,       view_diagram,  view_treemap,    view_unreachable};
  static View *const of_target[] = {view_inspect, view_path,      view_retained,
                                    view_diagram, view_instances, view_dominators};
  for (size_t i = 0; i < COUNT_OF(of_heap); i++) show(analysis, of_heap[i], NULL, sink);
  show(analysis, view_diagram, "suspect-1", sink);
  show(analysis, view_sql,
       "SELECT count(*) FROM refs;"
       "SELECT dominator, preview(address), size(address), held_by(address), allocated_at(address),"
       " string(address), unbox(address), field(address, 'next.value'), (SELECT count(value) FROM "
       "fields(address)),"
       " (SELECT count(element) FROM elements(address)), (SELECT count(*) FROM root_path(o.address)),"
       " (SELECT count(field) FROM refs WHERE target = address) FROM objects o LIMIT 40",
       sink);
  for (unsigned turn = 0; turn <= INSPECTED_OBJECTS; turn++) {
    ObjectId object = hash_u64(analysis->heap->summary.bytes + turn) % analysis->heap->object_count;
    char target[24] = "*";
    if (turn)
      snprintf(target, sizeof target, "0x%llx", (unsigned long long)heap_address(analysis->heap, object));
    for (size_t i = 0; i < COUNT_OF(of_target); i++) show(analysis, of_target[i], target, sink);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  if (!dump_path) make_folder();
  FILE *file = fopen(dump_path, "wb"), *sink = fopen("/dev/null", "w");
  if (!file || !sink || fwrite(data, 1, size_bytes, file) != size_bytes || fclose(file) != 0) abort();
  Error error;
  Analysis *analysis = analysis_open(&(HeapOptions){dump_path, folder, .memory_bytes = GIB}, &error);
  if (analysis) {
    show_everything(analysis, sink);
    redact_dump(dump_path, copy_path, &error);
  }
  analysis_close(analysis);
  fclose(sink);
  remove_files();
  return 0;
}
