#include "analyzer/report/html.h"

#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"
#include "analyzer/report/diagram.h"
#include "analyzer/report/findings.h"
#include "analyzer/report/wording.h"
#include "analyzer/store/folder.h"

#include <unistd.h>

// Defines a string with the contents of a file beside this one.
#define EMBED(name, file)                                                                                   \
  __asm__(".pushsection .rodata\n" #name ": .incbin \"" REPORT_ASSETS "/" file "\"\n.byte 0\n.popsection"); \
  extern const char name[] __attribute__((visibility("hidden")))

EMBED(report_style, "report.css");
EMBED(report_script, "report.js");

void html_begin(Page *page, const char *title, const char *navigation) {
  FILE *file = page->out->file;
  fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
        "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<meta name=referrer "
        "content=no-referrer>\n"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline';"
        " script-src 'unsafe-inline'; form-action 'self'\">\n<title>",
        file);
  html_escape(file, arena_printable(&page->arena, title, strlen(title)));
  fprintf(file, "</title>\n<style>\n%s</style>\n<nav>%s</nav>\n<main>\n<h1>", report_style, navigation);
  html_escape(file, arena_printable(&page->arena, title, strlen(title)));
  fputs("</h1>\n", file);
}

void html_end(Page *page) {
  output_markup(page->out, "</main>\n<script>\n");
  output_markup(page->out, report_script);
  output_markup(page->out, "</script>\n</html>\n");
}

static void embed_svg(Page *page, const char *svg) {
  const char *element = strstr(svg, "<svg");
  output_markup(page->out, "<figure>");
  output_markup(page->out, element ? element : "");
  output_markup(page->out, "</figure>\n");
}

bool html_diagram(Page *page, const char *dot) {
  Buffer svg = {0};
  bool ok = diagram_render(dot, "svg", &svg, page->error);
  embed_svg(page, buffer_text(&svg));
  buffer_destroy(&svg);
  return ok;
}

static const char *picture_path(Page *page, size_t number, const char *extension) {
  return arena_printf(&page->arena, "%s/suspect-%zu.%s", page->analysis->heap->folder, number, extension);
}

static bool show_suspect(Page *page, const Suspect *suspect, size_t number, bool save) {
  Buffer dot = {0}, svg = {0};
  diagram_of_suspect(page, suspect, &dot);
  bool ok = diagram_render(buffer_text(&dot), "svg", &svg, page->error);
  if (save) {
    ok = ok && draft_write_file(picture_path(page, number, "dot"), dot.data, dot.length, page->error) &&
         draft_write_file(picture_path(page, number, "svg"), svg.data, svg.length, page->error);
  }
  output_markup(page->out, arena_printf(&page->arena, "<section id=suspect-%zu>", number));
  output_heading(page->out, "Suspect %zu: %s", number, suspect->owner->label);
  if (number == 1) {
    output_note(
        page->out,
        "Java frees an object once nothing refers to it. This chain of references leads to the memory from"
        " a GC root, something that is always alive. Cut the chain, or stop adding at its end, and the"
        " memory is freed.");
  }
  output_markup(page->out, "<div class=columns>");
  embed_svg(page, buffer_text(&svg));
  output_markup(page->out, "<div>");
  show_suspect_contents(page, suspect);
  output_markup(page->out, "</div></div>\n");
  show_suspect_chain(page, suspect);
  output_markup(page->out, "</section>\n");
  buffer_destroy(&dot);
  buffer_destroy(&svg);
  return ok;
}

static void show_headlines(Page *page, const Suspects *suspects) {
  Output *out = page->out;
  output_markup(out, suspects->count ? "<section id=verdict class=\"verdict bad\">"
                                     : "<section id=verdict class=verdict>");
  show_truncation(page);
  for (size_t i = 0; i < suspects->count; i++) {
    const Suspect *suspect = &suspects->items[i];
    output_markup(out, arena_printf(&page->arena, "<a class=headline href=#suspect-%zu>", i + 1));
    output_heading(out, "%s", suspect_headline(suspect, &page->arena));
    output_markup(out, arena_printf(&page->arena, "</a><div class=bar><div style=width:%.1f%%></div></div>",
                                    100 * suspect->share));
    output_note(out, "%s", suspect_explanation(page->analysis, suspect, &page->arena));
  }
  show_verdict(page);
  output_markup(out, "</section>\n");
}

static void begin_section(Page *page, const char *id, const char *heading, const char *introduction) {
  output_markup(page->out, arena_printf(&page->arena, "</section>\n<section id=%s>", id));
  output_heading(page->out, "%s", heading);
  if (introduction) output_note(page->out, "%s", introduction);
}

static void show_section(Page *page, View *view, size_t limit) {
  size_t asked = page->query.limit;
  if (!asked) page->query.limit = limit;
  view(page);
  page->query.limit = asked;
}

static bool show_report(Page *page, bool save) {
  const Suspects *suspects = suspects_of(page->analysis);
  show_headlines(page, suspects);
  for (size_t i = 0; i < suspects->count; i++) {
    if (!show_suspect(page, &suspects->items[i], i + 1, save)) return false;
  }
  output_markup(page->out, "<section id=memory>");
  output_heading(page->out, "Where the memory is");
  output_note(page->out,
              "Each box is an object, as large as the memory that would be freed with it: what it retains."
              " The boxes inside it are what it alone keeps alive. Click one to zoom in.");
  html_treemap(page, 0);
  begin_section(page, "objects", "Largest objects",
                "Shallow is an object's own size. Retained adds all that only it keeps alive.");
  page->query.depth = 3;
  show_section(page, view_dominators, 15);
  begin_section(page, "classes", "Largest classes", "Click a column's name to sort by it.");
  show_section(page, view_histogram, 50);
  begin_section(page, "threads", "Threads", NULL);
  show_section(page, view_threads, 30);
  begin_section(page, "waste", "Waste", "Memory that is in use, but that the program could do without.");
  show_section(page, view_waste_sample, 10);
  begin_section(page, "loaders", "Class loaders and memory outside the heap", NULL);
  show_section(page, view_loaders, 10);
  show_section(page, view_off_heap, 10);
  begin_section(page, "about", "About this dump", NULL);
  show_summary(page);
  output_note(
      page->out,
      page->query.values
          ? "This page shows contents of the program's strings and arrays."
          : "This page has names of classes, fields and threads, but no contents of strings or arrays.");
  output_markup(page->out, "</section>\n");
  return true;
}

bool view_report(Page *page) { return show_report(page, false); }

bool report_write_files(Analysis *analysis, Query query, Error *error) {
  static const char navigation[] =
      "<b>cjmat</b><a href=#verdict>Verdict</a><a href=#memory>Memory</a><a href=#objects>Objects</a>"
      "<a href=#classes>Classes</a><a href=#threads>Threads</a><a href=#waste>Waste</a>"
      "<a href=#loaders>Loaders</a><a href=#about>About</a>";
  char *html = NULL;
  size_t size_bytes = 0;
  Output out = {open_memstream(&html, &size_bytes), .format = FORMAT_HTML};
  if (!out.file) return error_set_errno(error, "cannot write the report");
  Page page = {analysis, {.values = query.values, .exact = query.exact}, &out, .error = error};
  for (size_t stale = suspects_of(analysis)->count + 1; unlink(picture_path(&page, stale, "svg")) == 0;
       stale++) {
    unlink(picture_path(&page, stale, "dot"));
  }
  html_begin(&page, arena_printf(&page.arena, "Heap report: %s", basename(analysis->heap->dump_path)),
             navigation);
  bool ok = show_report(&page, true);
  html_end(&page);
  output_finish(&out);
  if (ferror(out.file) | fclose(out.file) || !html) ok = error_set(error, "out of memory for the report");
  ok = ok && heap_check(analysis->heap, error) &&
       draft_write_file(arena_printf(&page.arena, "%s/report.html", analysis->heap->folder), html, size_bytes,
                        error);
  free(html);
  arena_destroy(&page.arena);
  return ok;
}
