#include "analyzer/cli/commands.h"

#include "analyzer/analysis/redact.h"
#include "analyzer/cli/serve.h"
#include "analyzer/cli/shell.h"
#include "analyzer/report/diagram.h"
#include "analyzer/report/findings.h"
#include "analyzer/report/html.h"
#include "analyzer/sql/export.h"
#include "common/text.h"

// The findings come first, since they are what the user waits for.
static bool run_report(Call *call) {
  Page *page = &call->page;
  if (!view_findings(page)) return false;
  fflush(page->out->file);
  if (!report_write_files(page->analysis, call->options->query, page->error)) return false;
  output_heading(page->out, "Report: %s/report.html", page->analysis->heap->folder);
  return true;
}

static bool run_diagram(Call *call) {
  call->page.query.target = call->argument_count > 1 ? call->arguments[0] : NULL;
  return diagram_save_target(&call->page, call->arguments[call->argument_count - 1]);
}

static bool run_export(Call *call) {
  return export_database(call->page.analysis, call->arguments[0], call->page.query.values, call->page.error);
}

static bool run_redact(Call *call) {
  return redact_dump(call->options->heap.path, call->arguments[0], call->page.error);
}

enum { KEYED = COMMAND_KEYED, ALONE = COMMAND_NOT_IN_SHELL };

// clang-format off
const Command commands[] = {
  {{"report",      NULL, "DUMP",               "Name the leaks and write the report; the default"},    0, 0, 0,     .run = run_report},
  {{"histogram",   NULL, "DUMP [CLASS]",       "Objects and sizes by class, package or loader"},       0, 1, 0,     .view = view_histogram},
  {{"dominators",  NULL, "DUMP [OBJECT]",      "What keeps most memory alive, at the top or under an object"}, 0, 1, 0, .view = view_dominators},
  {{"inspect",     NULL, "DUMP OBJECT",        "An object's fields, contents and referrers"},          1, 1, KEYED, .view = view_inspect},
  {{"path",        NULL, "DUMP OBJECT|CLASS",  "The chain from a GC root, or the chains to all instances merged"}, 1, 1, 0, .view = view_path},
  {{"instances",   NULL, "DUMP CLASS",         "The instances that retain most, and who holds them"},  1, 1, 0,     .view = view_instances},
  {{"retained",    NULL, "DUMP OBJECT|CLASS",  "What would be freed with it, by class"},               1, 1, 0,     .view = view_retained},
  {{"threads",     NULL, "DUMP [NAME]",        "Stacks, with their locals and what those retain"},     0, 1, KEYED, .view = view_threads},
  {{"loaders",     NULL, "DUMP",               "Class loaders, what pins leaked ones, and duplicate classes"}, 0, 0, KEYED, .view = view_loaders},
  {{"waste",       NULL, "DUMP",               "Duplicates, empty and sparse collections and boxes, by field"}, 0, 0, KEYED, .view = view_waste},
  {{"offheap",     NULL, "DUMP",               "Direct and mapped buffers, by the field that holds them"}, 0, 0, 0, .view = view_off_heap},
  {{"finalizers",  NULL, "DUMP",               "Objects that wait to be finalized"},                   0, 0, 0,     .view = view_finalizers},
  {{"unreachable", NULL, "DUMP [CLASS]",       "The garbage in the dump, by class"},                   0, 1, 0,     .view = view_unreachable},
  {{"properties",  NULL, "DUMP",               "The system properties"},                               0, 0, 0,     .view = view_properties},
  {{"sql",         NULL, "DUMP QUERY",         "Run SQL on the objects and their references"},         1, 1, 0,     .view = view_sql},
  {{"diff",        NULL, "BEFORE AFTER",       "What grew between two dumps, by field and by class"},  1, 1, KEYED | COMMAND_TWO_DUMPS | ALONE, .view = view_growth},
  {{"diagram",     NULL, "DUMP [OBJECT|CLASS] FILE", "Draw into FILE.svg, .png, .pdf or .dot"},        1, 2, 0,     .run = run_diagram},
  {{"shell",       NULL, "DUMP",               "A prompt for these commands and for SQL"},             0, 0, ALONE, .run = shell_run},
  {{"serve",       NULL, "DUMP",               "Browse the heap from a browser on this machine"},      0, 0, ALONE, .run = serve_run},
  {{"export",      NULL, "DUMP FILE",          "Write an SQLite file of plain tables, for any other tool"}, 1, 1, 0, .run = run_export},
  {{"redact",      NULL, "DUMP FILE",          "Copy the dump with its values blanked, and the same graph"}, 1, 1, COMMAND_OWN_INPUT | ALONE, .run = run_redact},
};
// clang-format on

const size_t command_count = COUNT_OF(commands);
const Command *const main_command = &commands[0];

const Command *command_find(const char *name) {
  for (size_t i = 0; i < command_count; i++) {
    if (text_equals(commands[i].entry.name, name)) return &commands[i];
  }
  return NULL;
}

bool command_accepts(const Command *command, size_t argument_count, Error *error) {
  return (argument_count >= command->least_arguments && argument_count <= command->most_arguments) ||
         error_set(error, "usage: cjmat %s %s", command->entry.name, command->entry.usage);
}

bool command_run(const Command *command, Call *call) {
  Output out = {stdout, call->options->format, .keyed = command->flags & COMMAND_KEYED};
  Page *page = &call->page;
  page->out = &out;
  page->query = call->options->query;
  page->query.target = call->argument_count ? call->arguments[0] : NULL;
  page_begin(page);
  if (page->analysis) show_truncation(page);
  bool ok = command->view ? command->view(page) : command->run(call);
  ok = page_finish(page) && ok;
  page->out = NULL;
  if (ok && (fflush(stdout) != 0 || ferror(stdout)))
    return error_set_errno(page->error, "cannot write to standard output");
  return ok;
}

bool print_manual(const char *kind, Error *error) {
  static const ManualEntry arguments[] = {
      {"DUMP", .summary = "An HPROF file, plain, gzip or zip; - for a pipe; or a .cjmat folder"},
      {"OBJECT", .summary = "An address, a static field such as Cache.entries, a class, or suspect-1"},
      {"CLASS", .summary = "A name with or without its package; * matches anything"}};
  static const ManualEntry examples[] = {
      {"cjmat java_pid123.hprof", .summary = "Find the leak"},
      {"cjmat inspect app.hprof suspect-1", .summary = "Look inside it"},
      {"cjmat path app.hprof com.acme.Session", .summary = "Why are these alive"},
      {"cjmat diagram app.hprof Cache.entries cache.png", .summary = "Draw an object"},
      {"cjmat diff early.hprof late.hprof --fail-if 'growth>10%'", .summary = "Fail a build on a leak"},
      {"cjmat sql app.hprof \"SELECT string(address) FROM objects WHERE class = 'java.lang.String' AND "
       "retained > 1e5\"",
       .summary = "Print the long strings"}};
  static const ManualEntry statuses[] = {{"0", .summary = "Success, also for a dump that was cut off"},
                                         {"1", .summary = "A --fail-if check held"},
                                         {"2", .summary = "An error"}};
  ManualEntry entries[COUNT_OF(commands)];
  for (size_t i = 0; i < command_count; i++) entries[i] = commands[i].entry;
  ManualSection sections[] = {{"Commands", MANUAL_SUBCOMMANDS, entries, command_count},
                              {"Arguments", MANUAL_PROSE, arguments, COUNT_OF(arguments)},
                              {"Options", MANUAL_OPTIONS, option_entries, OPTION_COUNT},
                              {"Examples", MANUAL_PROSE, examples, COUNT_OF(examples)},
                              {"Exit status", MANUAL_PROSE, statuses, COUNT_OF(statuses)}};
  Manual manual = {
      "cjmat",
      "find what holds the memory in a Java heap dump",
      "  cjmat [OPTIONS] DUMP\n  cjmat COMMAND [OPTIONS] DUMP [ARGUMENTS]",
      "Finds what holds the memory in a Java heap dump. The first run builds a database in the folder\n"
      "DUMP.cjmat, and later commands answer from it.",
      sections,
      COUNT_OF(sections)};
  return manual_write(&manual, kind, stdout, error);
}

// A message may quote a file's name or a user's words.
void print_error(const Error *error) {
  Buffer text = {0};
  for (const char *line = error->message, *end = line; *end; line = end + 1) {
    end = line + strcspn(line, "\n");
    text_append_printable(&text, line, (size_t)(end - line));
    buffer_puts(&text, "\n");
  }
  fflush(stdout);
  fprintf(stderr, "cjmat: %s", buffer_text(&text));
  buffer_destroy(&text);
}
