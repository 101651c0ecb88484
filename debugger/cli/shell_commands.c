// Commands about the debugger itself: help, settings, command files and leaving.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/complete.h"
#include "debugger/cli/console.h"
#include "debugger/cli/help.h"
#include "debugger/expr/lexer.h"

enum { MAX_CALL_TIMEOUT_SECONDS = 1000000 };

static bool help(Shell *shell, const char *arguments) {
  if (*arguments) return help_on_command(arguments, &shell->debugger.error);
  help_overview();
  return true;
}

static bool quit(Shell *shell, const char *arguments UNUSED) { return shell->quitting = true; }

static bool source(Shell *shell, const char *arguments) {
  const char *path = parse_path(arguments, &shell->debugger.scratch, &shell->debugger.error);
  return path && shell_run_file(shell, path);
}

// The text takes the escapes of a string.
static bool echo(Shell *shell, const char *arguments) {
  Buffer quoted = {0};
  buffer_u8(&quoted, '"');
  for (const char *at = arguments; *at; at++)
    buffer_printf(&quoted, *at == '"' && (at == arguments || at[-1] != '\\') ? "\\%c" : "%c", *at);
  buffer_u8(&quoted, '"');
  const Token *tokens = lex(buffer_text(&quoted), &shell->debugger.scratch, &shell->debugger.error);
  if (tokens) say_verbatim(tokens->value.text);
  buffer_destroy(&quoted);
  return tokens;
}

static bool shell_command(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  Process process;
  console_flush();
  if (!process_start(&process, (const char *[]){"/bin/sh", "-c", arguments, NULL}, &(Redirection){0},
                     &debugger->error))
    return false;
  process_wait(&process);
  relay_pause(&process.relay, &debugger->typed_ahead);
  process_kill(&process);
  return !process.wait_status ||
         shell_fail(shell, "The command %s", process_describe_end(&process, &debugger->scratch));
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

static bool accept_setting(Shell *shell UNUSED, const char *arguments UNUSED) { return true; }

static void show_limit(const char *name, size_t limit, const char *if_none) {
  if (limit)
    say_line("%-16s %zu", name, limit);
  else
    say_line("%-16s %s", name, if_none);
}

static bool show(Shell *shell, const char *arguments UNUSED) {
  say("%-16s", "args");
  vec_each (argument, &shell->debugger.program.arguments)
    say(strchr(*argument, ' ') ? " \"%s\"" : " %s", *argument);
  say_newline();
  show_limit("print elements", shell->format.elements == SIZE_MAX ? 0 : shell->format.elements, "unlimited");
  show_limit("print max-depth", shell->format.depth, "auto");
  say_line("%-16s %s", "print pretty", shell->format.pretty ? "on" : "off");
  show_limit("listsize", shell->list_size == INT32_MAX ? 0 : shell->list_size, "unlimited");
  show_limit("call-timeout", shell->debugger.call_timeout_seconds, "unlimited");
  say_line("%-16s %s", "style", console_has_colour() ? "on" : "off");
  return true;
}

// clang-format off
const Command SHELL_COMMANDS[] = {
    {"help", help, "[COMMAND]", "List the commands, or explain one", .aliases = "h", .completion = COMPLETE_COMMAND},
    {"source", source, "FILE", "Run the commands in a file", "It stops at the first that fails.", .completion = COMPLETE_FILE},
    {"echo", echo, "TEXT", "Print text, with escapes as in a string", .examples = "echo -- after the loop --\\n"},
    {"shell", shell_command, "COMMAND", "Run a shell command", .aliases = "!", .completion = COMPLETE_FILE},
    {"complete", complete, "TEXT", .summary = "List the ways in which Tab could complete a line"},
    {"set print elements", set_elements, "N | unlimited", .summary = "Limit the elements and characters shown of a value (200)"},
    {"set print max-depth", set_depth, "N | auto", .summary = "Limit the levels of objects shown (auto: as many as stay readable)"},
    {"set print pretty", set_pretty, "on | off", .summary = "Show each field and entry on a line of its own (off)"},
    {"set listsize", set_list_size, "N", .summary = "Set how many lines list shows (10)"},
    {"set call-timeout", set_call_timeout, "SECONDS | unlimited", .summary = "Limit how long a call in an expression may take (10)"},
    {"set style", set_style, "on | off", .summary = "Switch colour on or off"},
    {"set confirm", accept_setting, "off", .summary = "Accepted for gdb's scripts: cjdb never asks"},
    {"set pagination", accept_setting, "off", .summary = "Accepted for gdb's scripts: cjdb never pauses its output"},
    {"set breakpoint pending", accept_setting, "on", .summary = "Accepted for gdb's scripts: breakpoints always wait for their class"},
    {"show", show, "", .summary = "Show the settings"},
    {"quit", quit, "", "Leave; a launched program is killed and an attached one runs on", .aliases = "q exit"},
    {0},
};
// clang-format on
