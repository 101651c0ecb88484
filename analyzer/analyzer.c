#include "analyzer/analyzer.h"

#include "analyzer/analysis/values.h"
#include "analyzer/report/diagram.h"
#include "analyzer/report/wording.h"

#include <inttypes.h>

Analysis *analyzer_open(const char *dump_path, const char *folder, Error *error) {
  return analysis_open(&(HeapOptions){.path = dump_path, .folder = folder}, error);
}

void analyzer_close(Analysis *analysis) { analysis_close(analysis); }

static bool print(Analysis *analysis, View *view, Query query, FILE *file, Error *error) {
  Output out = {file, .format = FORMAT_TABLE};
  Page page = {analysis, query, &out, .error = error};
  page_begin(&page);
  bool ok = view(&page);
  return page_finish(&page) && ok;
}

static bool print_at(Analysis *analysis, View *view, uint64_t address, FILE *file, Error *error) {
  char target[24];
  snprintf(target, sizeof target, "0x%" PRIx64, address);
  return print(analysis, view, (Query){target, .values = true}, file, error);
}

static bool view_totals(Page *page) {
  const Summary *summary = &page->analysis->heap->summary;
  output_note(page->out, "%s in %s.", bytes_text(&page->arena, summary->bytes),
              counted(&page->arena, summary->objects, "object", "objects"));
  return view_histogram(page);
}

static bool view_brief_path(Page *page) {
  Position position;
  if (!page_position(page, &position)) return false;
  Path path = path_through_owner(page->analysis, tree_object(page->analysis->heap, position), &page->arena);
  output_note(page->out, "It is held by %s.", owner_phrase(path.owner, &page->arena));
  show_path(page, &path, NULL, true);
  return true;
}

bool analyzer_print_histogram(Analysis *analysis, size_t limit, FILE *out, Error *error) {
  return print(analysis, view_totals, (Query){.limit = limit}, out, error);
}

bool analyzer_print_suspects(Analysis *analysis, FILE *out, Error *error) {
  return print(analysis, view_suspects, (Query){0}, out, error);
}

bool analyzer_print_path(Analysis *analysis, uint64_t address, FILE *out, Error *error) {
  return print_at(analysis, view_brief_path, address, out, error);
}

bool analyzer_print_retained(Analysis *analysis, uint64_t address, FILE *out, Error *error) {
  return print_at(analysis, view_retained, address, out, error);
}

bool analyzer_draw_path(Analysis *analysis, uint64_t address, const char *picture_path, Error *error) {
  Page page = {analysis, .error = error};
  page.query.target = arena_printf(&page.arena, "0x%" PRIx64, address);
  bool ok = diagram_save_target(&page, picture_path);
  arena_destroy(&page.arena);
  return ok;
}
