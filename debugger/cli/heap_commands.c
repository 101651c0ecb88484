// Dumping the heap and asking questions about it.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/report.h"
#include "debugger/control/analysis.h"
#include "debugger/control/heap.h"
#include "debugger/expr/evaluate.h"

#include <inttypes.h>

enum { DEFAULT_INSTANCES = 10, DEFAULT_LINES = 10, DEFAULT_CLASSES = 20 };

static bool dump_heap(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  const char *path = parse_path(arguments, &debugger->scratch, &debugger->error);
  if (!path || !heap_dump(debugger, path, (Value){0}, NULL)) return false;
  say_line("Heap dumped to %s; \"cjmat %s\" analyses it.", path, path);
  return true;
}

static bool evaluate_object(Shell *shell, const char *text, Value *object) {
  if (!debugger_require_program(&shell->debugger)) return false;
  Scope scope = shell_scope(shell);
  return evaluate_text(&scope, text, object) &&
         (value_is_object(*object) || shell_fail(shell, "\"%s\" is not one of the program's objects", text));
}

static bool info_heap(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  int limit = DEFAULT_CLASSES;
  take_word(&arguments, "--limit"); // As the analyzer's own output suggests.
  if (!parse_count(arguments, &limit, &debugger->error)) return false;
  HeapAnalysis heap;
  bool ok = heap_analysis_open(&heap, debugger, (Value){0}) &&
            analyzer_print_histogram(heap.analysis, limit, console_stream(), &debugger->error);
  heap_analysis_close(&heap);
  return ok;
}

static bool info_leaks(Shell *shell, const char *arguments UNUSED) {
  Debugger *debugger = &shell->debugger;
  HeapAnalysis heap;
  bool ok = heap_analysis_open(&heap, debugger, (Value){0}) &&
            analyzer_print_suspects(heap.analysis, console_stream(), &debugger->error);
  heap_analysis_close(&heap);
  return ok;
}

static bool is_garbage(Shell *shell) {
  return error_prefix(&shell->debugger.error, "Nothing in the program keeps this object alive");
}

static bool why(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  const char *picture = NULL;
  if (take_word(&arguments, "-o")) {
    size_t length = strcspn(arguments, " \t");
    if (!(picture = parse_path(arena_strndup(&debugger->scratch, arguments, length), &debugger->scratch,
                               &debugger->error)))
      return false;
    arguments = skip_spaces(arguments + length);
  }
  Value object;
  if (!evaluate_object(shell, arguments, &object)) return false;
  HeapAnalysis heap;
  bool ok = heap_analysis_open(&heap, debugger, object) &&
            (analyzer_print_path(heap.analysis, heap.address, console_stream(), &debugger->error) ||
             is_garbage(shell)) &&
            (!picture || analyzer_draw_path(heap.analysis, heap.address, picture, &debugger->error));
  heap_analysis_close(&heap);
  if (ok && picture) say_line("Drawn in %s.", picture);
  return ok;
}

static bool retained(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  Value object;
  if (!evaluate_object(shell, arguments, &object)) return false;
  HeapAnalysis heap;
  bool ok = heap_analysis_open(&heap, debugger, object) &&
            (analyzer_print_retained(heap.analysis, heap.address, console_stream(), &debugger->error) ||
             is_garbage(shell));
  heap_analysis_close(&heap);
  return ok;
}

static bool instances(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  size_t name_length = strcspn(arguments, " \t");
  const char *rest = skip_spaces(arguments + name_length);
  int limit = DEFAULT_INSTANCES;
  if (!debugger_require_program(debugger)) return false;
  if (!name_length || (*rest && (!take_limit(&rest, &limit) || *rest)))
    return shell_fail(shell, "A class is needed, and then perhaps a count");
  Scope scope = shell_scope(shell);
  Node *named = parse_expression(arena_printf(scope.arena, "%.*s.class", (int)name_length, arguments),
                                 scope.arena, scope.error);
  Value class_object;
  Type *type = named && evaluate(&scope, named, &class_object)
                   ? object_reflected_type(scope.target, class_object)
                   : NULL;
  Values found = {0};
  uint64_t total;
  bool ok = type && heap_find_instances(debugger, type, limit ? (size_t)limit : SIZE_MAX, &found, &total);
  if (ok) say_line("%" PRIu64 " instance%s of %s%s", total, plural(total), type->name, total ? ":" : ".");
  objects_prefetch(scope.target, found.items, found.count);
  vec_each (instance, &found) show_recorded_value(shell, *instance, FORMAT_BRIEF);
  if (ok && found.count < total) say_line("... and %" PRIu64 " more.", total - found.count);
  vec_destroy(&found);
  return ok;
}

static void show_trace_frame(const TraceFrame *frame, Style style) {
  say_styled(style, "%s.%s", frame->class_name, frame->method);
  if (*frame->file && frame->line > 0) say(" at %s:%d", frame->file, frame->line);
}

static bool info_alloc(Shell *shell, const char *arguments) {
  Value object;
  Trace trace;
  int64_t sample_bytes;
  if (!evaluate_object(shell, arguments, &object) ||
      !heap_allocation_trace(&shell->debugger, object, &trace, &sample_bytes))
    return false;
  if (trace.count)
    say_line("Allocated by:");
  else if (sample_bytes)
    say_line("It was not among the sampled objects. \"heap mark\", or -XX:AllocationSampleBytes=1 from the "
             "start, records all.");
  else
    say_line("It was made before recording began, or by the VM itself.");
  for (size_t i = 0; i < trace.count; i++) {
    say("#%-2zu ", i);
    show_trace_frame(&trace.items[i], i == trace_own_frame(&trace) ? STYLE_STRONG : STYLE_PLAIN);
    say_newline();
  }
  return true;
}

static bool heap_mark_command(Shell *shell, const char *arguments) {
  bool sampled = take_word(&arguments, "sampled");
  if (*arguments) return shell_fail(shell, "Only \"sampled\" can follow");
  if (!heap_mark(&shell->debugger, sampled ? -1 : 0)) return false;
  say_line("Marked. \"heap growth\" will show what is allocated from now on and stays alive.");
  return true;
}

static bool heap_growth_command(Shell *shell, const char *arguments) {
  int limit = DEFAULT_LINES;
  Growths growths;
  if (!parse_count(arguments, &limit, &shell->debugger.error) || !heap_growth(&shell->debugger, &growths))
    return false;
  int64_t bytes = 0, objects = 0;
  vec_each (growth, &growths) {
    bytes += growth->bytes;
    objects += growth->objects;
  }
  say_line("%" PRId64 " bytes in %" PRId64 " object%s were allocated since the mark and are still alive.",
           bytes, objects, plural(objects));
  if (growths.count) say_line("%12s %9s  %s", "Bytes", "Objects", "Allocated by");
  for (size_t i = 0; i < MIN(growths.count, (size_t)limit); i++) {
    const Growth *growth = &growths.items[i];
    say("%12" PRId64 " %9" PRId64 "  ", growth->bytes, growth->objects);
    if (growth->trace.count) show_trace_frame(&growth->trace.items[growth->own_frame], STYLE_METHOD);
    say_line("%s (mostly %s)", growth->trace.count ? "" : "the VM", growth->class_name);
  }
  if (growths.count > (size_t)limit) say_line("... and %zu more lines.", growths.count - limit);
  return true;
}

// clang-format off
const Command HEAP_COMMANDS[] = {
    {"dump heap", dump_heap, "FILE", "Write the live objects to an HPROF file",
     "An existing file is never overwritten. After attaching, the file is written on the VM's machine.",
     "dump heap before.hprof", .completion = COMPLETE_FILE},
    {"info heap", info_heap, "[N]", .summary = "Show the classes that take the most memory"},
    {"info leaks", info_leaks, "", "Name the likely leaks and what holds them",
     .details = "Like info heap, why and retained, it analyses a dump that it writes to a private folder in TMPDIR."},
    {"why", why, "[-o PICTURE] EXPRESSION", "Show the chain of references that keeps an object alive (cjvm)",
     "Static fields and other owners are preferred to local variables. The picture is an .svg, .png, .pdf or .dot file.",
     "why session\nwhy -o chain.svg $3", .completion = COMPLETE_EXPRESSION},
    {"retained", retained, "EXPRESSION", "Show what would be freed with an object (cjvm)", NULL,
     "retained cache", .completion = COMPLETE_EXPRESSION},
    {"instances", instances, "CLASS [N | unlimited]", "Count and show the live instances of a class and its subclasses",
     "Each gets a number in the value history.", "instances Order\ninstances byte[] 3", .completion = COMPLETE_LOCATION},
    {"info alloc", info_alloc, "EXPRESSION", "Show the stack that allocated an object (cjvm)",
     "It is known for every object made after \"heap mark\", and for a sample of the others.", .completion = COMPLETE_EXPRESSION},
    {"heap mark", heap_mark_command, "[sampled]", "Start recording where objects are allocated (cjvm)",
     .details = "Recording every object slows allocation down. With \"sampled\" the program keeps its speed, and growth is an estimate."},
    {"heap growth", heap_growth_command, "[N]", "Show what was allocated since the mark and still lives, by line (cjvm)",
     .examples = "heap mark\ncontinue\nheap growth"},
    {0},
};
// clang-format on
