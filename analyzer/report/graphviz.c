#include "analyzer/report/diagram.h"

#include "analyzer/store/folder.h"
#include "common/text.h"

#include <graphviz/gvc.h>

// Graphviz is made to be set up once, and keeps some memory from each picture.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
// Pango loads its fonts on a thread of its own. A program with a list of its own adds this to it.
__attribute__((weak, visibility("default"))) const char *__lsan_default_suppressions(void) {
  return "leak:libfontconfig";
}
#else
static void __lsan_disable(void) {}
static void __lsan_enable(void) {}
#endif

static atomic_bool rendering;

bool diagram_is_rendering(void) { return rendering; }

static bool draw(const char *dot, const char *format, FILE *file) {
  static GVC_t *context;
  if (!context) context = gvContext();
  agseterr(AGMAX);
  Agraph_t *graph = agmemread(dot);
  if (!graph) return false;
  if (text_equals(format, "png")) agsafeset(graph, "dpi", "144", "");
  bool ok = gvLayout(context, graph, "dot") == 0 && gvRender(context, graph, format, file) == 0;
  gvFreeLayout(context, graph);
  agclose(graph);
  return ok;
}

bool diagram_render(const char *dot, const char *format, Buffer *picture, Error *error) {
  if (text_equals(format, "dot")) {
    buffer_puts(picture, dot);
    return true;
  }
  if (!text_equals(format, "svg") && !text_equals(format, "png") && !text_equals(format, "pdf")) {
    return error_set(error, "a diagram's file name ends in .svg, .png, .pdf or .dot");
  }
  char *data = NULL;
  size_t size_bytes = 0;
  FILE *file = open_memstream(&data, &size_bytes);
  __lsan_disable();
  rendering = true;
  bool ok = file && draw(dot, format, file);
  rendering = false;
  __lsan_enable();
  if (file && (ferror(file) | fclose(file) || !data)) ok = false;
  if (ok) buffer_append(picture, data, size_bytes);
  free(data);
  return ok || error_set(error, "Graphviz could not draw the diagram as %s", format);
}

bool diagram_save_target(Page *page, const char *path) {
  const char *extension = strrchr(path, '.');
  Buffer dot = {0}, picture = {0};
  bool ok = diagram_of_target(page, &dot) && heap_check(page->analysis->heap, page->error) &&
            diagram_render(buffer_text(&dot), extension ? extension + 1 : "", &picture, page->error) &&
            draft_write_file(path, picture.data, picture.length, page->error);
  buffer_destroy(&dot);
  buffer_destroy(&picture);
  return ok;
}
