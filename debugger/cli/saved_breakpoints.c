#include "debugger/cli/saved_breakpoints.h"

#include "common/text.h"
#include "debugger/cli/files.h"
#include "debugger/control/breakpoints.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define SAVED_FILE_HEADER "# Breakpoints saved by cjdb."

// The command that makes each kind.
static const char *const VERBS[] = {
    [BREAK_CODE] = "break",       [BREAK_DPRINTF] = "dprintf", [BREAK_TRACE] = "trace",
    [BREAK_WATCH] = "watch",      [BREAK_READ] = "rwatch",     [BREAK_ACCESS] = "awatch",
    [BREAK_CATCH] = "catch throw"};

static void write_breakpoint(Buffer *out, const Breakpoint *breakpoint) {
  // The object of such a watchpoint is gone in another run.
  if (breakpoint_is_on_object(breakpoint)) {
    buffer_printf(out, "# %s %s\n", VERBS[breakpoint->kind], breakpoint->spec.text);
    return;
  }
  bool has_temporary_verb = breakpoint->disposition == DISPOSITION_DELETE &&
                            (breakpoint->kind == BREAK_CODE || breakpoint->kind == BREAK_CATCH);
  buffer_printf(out, "%s%s ", has_temporary_verb ? "t" : "", VERBS[breakpoint->kind]);
  if (breakpoint_is_watch(breakpoint) && breakpoint->spec.class_name)
    buffer_printf(out, "%s.%s", breakpoint->spec.class_name, breakpoint->spec.member);
  else
    buffer_puts(out, breakpoint->spec.text);
  if (breakpoint->format) buffer_printf(out, ",%s", breakpoint->format);
  buffer_u8(out, '\n');
  if (breakpoint->condition) buffer_printf(out, "  condition $bpnum %s\n", breakpoint->condition);
  if (breakpoint->ignore_count) buffer_printf(out, "  ignore $bpnum %" PRId64 "\n", breakpoint->ignore_count);
  if (breakpoint->commands.count) buffer_puts(out, "  commands\n");
  vec_each (command, &breakpoint->commands) buffer_printf(out, "    %s\n", *command);
  if (breakpoint->commands.count) buffer_puts(out, "  end\n");
  if (breakpoint->disposition && !has_temporary_verb)
    buffer_printf(out, "  enable %s $bpnum\n",
                  breakpoint->disposition == DISPOSITION_DELETE ? "delete" : "once");
  if (!breakpoint->enabled) buffer_puts(out, "  disable $bpnum\n");
}

static bool holds_something_else(const char *path) {
  char start[sizeof BYTE_ORDER_MARK SAVED_FILE_HEADER] = "";
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  if (!file) return false;
  bool is_foreign = fgets(start, sizeof start, file) &&
                    !text_starts_with(without_byte_order_mark(start), SAVED_FILE_HEADER);
  fclose(file);
  return is_foreign;
}

bool breakpoints_save(Debugger *debugger, const char *path) {
  if (!debugger->breakpoints.count) return error_set(&debugger->error, "There are no breakpoints to save");
  if (holds_something_else(path))
    return error_set(&debugger->error, "%s exists and is not a file of saved breakpoints", path);
  Buffer text = {0};
  buffer_puts(&text, SAVED_FILE_HEADER "\n");
  vec_each (breakpoint, &debugger->breakpoints) write_breakpoint(&text, *breakpoint);
  bool ok = file_replace(path, &text, 0666, &debugger->error);
  buffer_destroy(&text);
  return ok;
}
