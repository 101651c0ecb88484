// Commands about the debugger itself: help, settings, command files and leaving.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/complete.h"
#include "debugger/cli/console.h"
#include "debugger/cli/help.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/evaluate.h"

enum { MAX_CALL_TIMEOUT_SECONDS = 1000000 };

static bool help(Shell *shell, const char *arguments) {
  if (*arguments) return help_on_command(arguments, &shell->debugger.error);
  help_overview();
  return true;
}

static bool apropos(Shell *shell, const char *arguments) {
  return help_search(arguments) || shell_fail(shell, "No command's help has \"%s\"", arguments);
}

static bool quit(Shell *shell, const char *arguments) {
  Scope scope = shell_scope(shell);
  Value status = value_integer(JDWP_TAG_INT, -1);
  if (*arguments && !evaluate_text(&scope, arguments, &status)) return false;
  if (!tag_is_integral(status.tag)) return shell_fail(shell, "\"%s\" is not an exit status", arguments);
  shell->exit_status = *arguments ? (uint8_t)status.integer : -1;
  return shell->quitting = true;
}

static bool complete(Shell *shell, const char *arguments) {
  Completions completions = complete_line(shell, arguments);
  vec_each (candidate, &completions.candidates)
    say_line("%.*s%s", (int)completions.start, arguments, *candidate);
  vec_destroy(&completions.candidates);
  return true;
}

static bool parse_limit(Shell *shell, const char *arguments, int *limit) {
  return (take_limit(&arguments, limit) && !*arguments) ||
         shell_fail(shell, "A number or \"unlimited\" is needed");
}

static bool set_elements(Shell *shell, const char *arguments) {
  int limit;
  if (!parse_limit(shell, arguments, &limit)) return false;
  shell->format.elements = limit ? (size_t)limit : SIZE_MAX;
  return true;
}

static bool set_depth(Shell *shell, const char *arguments) {
  int limit = 0;
  bool is_automatic = text_equals(arguments, "auto");
  if (!is_automatic && !parse_limit(shell, arguments, &limit)) return false;
  shell->format.depth = is_automatic ? 0 : limit ? MIN(limit, FORMAT_MAX_DEPTH) : FORMAT_MAX_DEPTH;
  return true;
}

static bool set_pretty(Shell *shell, const char *arguments) {
  return parse_switch(*arguments ? arguments : "on", &shell->format.pretty, &shell->debugger.error);
}

static bool set_list_size(Shell *shell, const char *arguments) {
  int limit;
  if (!parse_limit(shell, arguments, &limit)) return false;
  shell->list_size = limit ? limit : INT32_MAX;
  return true;
}

static bool set_call_timeout(Shell *shell, const char *arguments) {
  int limit;
  if (!parse_limit(shell, arguments, &limit)) return false;
  shell->debugger.call_timeout_seconds = MIN(limit, MAX_CALL_TIMEOUT_SECONDS);
  return true;
}

static bool set_style(Shell *shell, const char *arguments) {
  bool enabled;
  take_word(&arguments, "enabled");
  if (!parse_switch(arguments, &enabled, &shell->debugger.error)) return false;
  console_set_colour(enabled);
  return true;
}

static const char *const LOCKINGS[] = {[LOCKING_OFF] = "off", [LOCKING_STEP] = "step", [LOCKING_ON] = "on"};

static bool set_locking(Shell *shell, const char *arguments) {
  for (Locking locking = 0; locking < COUNT_OF(LOCKINGS); locking++) {
    if (!text_equals(arguments, LOCKINGS[locking])) continue;
    shell->debugger.locking = locking;
    return true;
  }
  return shell_fail(shell, "\"off\", \"step\" or \"on\" is needed");
}

static const char *log_path(const Shell *shell) { return shell->log_path ? shell->log_path : "cjdb.txt"; }

static bool set_logging(Shell *shell, const char *arguments) {
  bool enabled;
  take_word(&arguments, "enabled");
  if (!parse_switch(arguments, &enabled, &shell->debugger.error)) return false;
  if (enabled) say_line("Copying output to %s.", log_path(shell));
  return console_log_to(enabled ? log_path(shell) : NULL, &shell->debugger.error);
}

static bool set_logging_file(Shell *shell, const char *arguments) {
  const char *path = parse_path(arguments, &shell->debugger.scratch, &shell->debugger.error);
  if (!path) return false;
  free(shell->log_path);
  shell->log_path = xstrdup(path);
  return true;
}

static bool accept_setting(Shell *shell UNUSED, const char *arguments UNUSED) { return true; }

static const char *limit_text(Arena *arena, size_t limit, size_t none, const char *if_none) {
  return limit == none ? if_none : arena_printf(arena, "%zu", limit);
}

static bool show(Shell *shell, const char *wanted) {
  Arena *arena = &shell->debugger.scratch;
  const char *words = "";
  vec_each (word, &shell->debugger.program.arguments)
    words = arena_printf(arena, strchr(*word, ' ') ? "%s \"%s\"" : "%s %s", words, *word);
  const char *const settings[][2] = {
      {"args", skip_spaces(words)},
      {"print elements", limit_text(arena, shell->format.elements, SIZE_MAX, "unlimited")},
      {"print max-depth", limit_text(arena, shell->format.depth, 0, "auto")},
      {"print pretty", shell->format.pretty ? "on" : "off"},
      {"listsize", limit_text(arena, shell->list_size, INT32_MAX, "unlimited")},
      {"call-timeout", limit_text(arena, shell->debugger.call_timeout_seconds, 0, "unlimited")},
      {"style", console_has_colour() ? "on" : "off"},
      {"scheduler-locking", LOCKINGS[shell->debugger.locking]},
      {"logging file", log_path(shell)},
      {"version", CJ_VERSION},
  };
  bool any = false;
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    if (!text_starts_with(settings[i][0], wanted)) continue;
    say_line("%-16s%s%s", settings[i][0], *settings[i][1] ? " " : "", settings[i][1]);
    any = true;
  }
  return any || shell_fail(shell, "There is no setting \"%s\"; \"show\" lists them", wanted);
}

// clang-format off
const Command SHELL_COMMANDS[] = {
    {"help", help, "[COMMAND]", "List the commands, or explain one", .aliases = "h", .completion = COMPLETE_COMMAND},
    {"apropos", apropos, "TEXT", .summary = "List the commands whose help has the text"},
    {"complete", complete, "TEXT", .summary = "List the ways in which Tab could complete a line"},
    {"set print elements", set_elements, "N | unlimited", .summary = "Limit the elements and characters shown of a value (200)"},
    {"set print max-depth", set_depth, "N | auto", .summary = "Limit the levels of objects shown (auto: as many as stay readable)"},
    {"set print pretty", set_pretty, "on | off", .summary = "Show each field and entry on a line of its own (off)"},
    {"set listsize", set_list_size, "N", .summary = "Set how many lines list shows (10)"},
    {"set call-timeout", set_call_timeout, "SECONDS | unlimited", .summary = "Limit how long a call in an expression may take (10)"},
    {"set scheduler-locking", set_locking, "off | step | on", "Hold the other threads during steps, or also during continue (off)",
     .details = "A thread that then needs one of them waits until Ctrl-C. It has no effect while the program is recorded."},
    {"set style", set_style, "on | off", .summary = "Switch colour on or off"},
    {"set logging", set_logging, "on | off", "Append the commands and their output to a file",
     .details = "The program's own output is not logged.", .examples = "set logging file session.txt\nset logging on"},
    {"set logging file", set_logging_file, "FILE", "Name the file for the next \"set logging on\" (cjdb.txt)", .completion = COMPLETE_FILE},
    {"set confirm", accept_setting, "off", .summary = "Accepted for gdb's scripts: cjdb never asks"},
    {"set pagination", accept_setting, "off", .summary = "Accepted for gdb's scripts: cjdb never pauses its output"},
    {"set breakpoint pending", accept_setting, "on", .summary = "Accepted for gdb's scripts: breakpoints always wait for their class"},
    {"show", show, "[SETTING]", .summary = "Show the settings, or one"},
    {"quit", quit, "[STATUS]", "Leave; a launched program is killed and an attached one runs on", .aliases = "q exit"},
    {0},
};
// clang-format on
