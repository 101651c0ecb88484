#include "debugger/cli/shell.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/prompt.h"
#include "debugger/control/lifecycle.h"
#include "debugger/jdwp/interrupt.h"

#include <unistd.h>

enum { DEFAULT_ELEMENTS = 200, DEFAULT_LIST_SIZE = 10, MAX_SCRIPT_DEPTH = 32 };

typedef struct Script {
  Texts lines;
  size_t next;
} Script;

static void print_notice(const char *line) {
  say_line("%s", line);
  console_flush();
}

static void print_output(const char *text) {
  say_verbatim(text);
  console_flush();
}

void shell_init(Shell *shell) {
  *shell = (Shell){.format = {.elements = DEFAULT_ELEMENTS}, .list_size = DEFAULT_LIST_SIZE};
  debugger_init(&shell->debugger, (Observer){print_notice, print_output});
}

void lines_destroy(Lines *lines) {
  vec_each (line, lines) free(*line);
  vec_destroy(lines);
}

void shell_destroy(Shell *shell) {
  console_flush();
  debugger_destroy(&shell->debugger);
  if (shell->prompt) prompt_close(shell->prompt);
  vec_each (display, &shell->displays) free(display->expression);
  vec_destroy(&shell->displays);
  lines_destroy(&shell->triggered);
  free(shell->listing.path);
  free(shell->repeat);
}

Scope shell_scope(Shell *shell) { return debugger_scope(&shell->debugger, shell->debugger.frame); }

static bool dispatch(Shell *shell, const char *line, bool sets_repeat) {
  char *text = trimmed_copy(line);
  const char *arguments;
  const Command *command =
      *text && *text != '#' ? command_parse(text, &arguments, &shell->debugger.error) : NULL;
  if (sets_repeat) {
    free(shell->repeat);
    shell->repeat =
        !command || !command->repeat ? NULL : xstrdup(command->repeat == REPEAT_BARE ? command->name : text);
  }
  bool ok = command ? command->run(shell, arguments) : !*text || *text == '#';
  free(text);
  return ok;
}

bool shell_dispatch(Shell *shell, const char *line) { return dispatch(shell, line, false); }

static bool run_and_report(Shell *shell, const char *line, bool sets_repeat) {
  Debugger *debugger = &shell->debugger;
  bool ok = dispatch(shell, line, sets_repeat);
  if (!ok && *debugger->error.message) say_error(debugger->error.message);
  if (debugger->target && debugger->target->link.lost) {
    say_line("[Program %s]", debugger_await_end(debugger));
    ok = false;
  }
  shell->any_failed |= !ok;
  debugger_release(debugger);
  console_flush();
  return ok;
}

// As in gdb, a command that resumes the program ends a breakpoint's list. The next stop may bring another.
static bool run_line(Shell *shell, const char *line, bool sets_repeat) {
  bool ok = run_and_report(shell, line, sets_repeat);
  while (ok && shell->triggered.count && !shell->quitting && !interrupt_pending()) {
    Lines commands = shell->triggered;
    shell->triggered = (Lines){0};
    uint64_t resumptions = shell->resumptions;
    for (size_t i = 0; ok && i < commands.count && shell->resumptions == resumptions && !shell->quitting; i++)
      ok = run_and_report(shell, commands.items[i], false);
    lines_destroy(&commands);
  }
  lines_destroy(&shell->triggered);
  interrupt_take();
  shell->quitting |= interrupt_is_final();
  return ok;
}

// Returns the number of the line that failed, or 0.
static size_t run_script(Shell *shell, Texts lines, bool stops_at_failure) {
  Script script = {lines, 0}, *outer = shell->script;
  shell->script = &script;
  shell->script_depth++;
  size_t failed = 0;
  while (script.next < lines.count && !shell->quitting && !failed) {
    size_t number = ++script.next;
    if (!run_line(shell, lines.items[number - 1], false) && stops_at_failure) failed = number;
  }
  shell->script_depth--;
  shell->script = outer;
  return failed;
}

void shell_run_lines(Shell *shell, const Strings *lines) {
  run_script(shell, (Texts){lines->items, lines->count}, false);
}

bool shell_run_file(Shell *shell, const char *path) {
  if (shell->script_depth >= MAX_SCRIPT_DEPTH)
    return shell_fail(shell, "Command files are nested more than %d deep", MAX_SCRIPT_DEPTH);
  Buffer text = {0};
  Arena arena = {0};
  path = arena_strdup(&arena, path);
  bool ok = buffer_read_file(&text, path, &shell->debugger.error);
  if (ok && text.length && memchr(text.data, 0, text.length))
    ok = shell_fail(shell, "%s is not UTF-8 text", path);
  size_t failed = ok ? run_script(shell, split_lines(buffer_text(&text), &arena), true) : 0;
  if (failed) ok = shell_fail(shell, "%s:%zu: The rest of the file was skipped", path, failed);
  buffer_destroy(&text);
  arena_destroy(&arena);
  return ok;
}

// A byte at a time, since the program may share this input.
static char *read_plain_line(void) {
  Buffer line = {0};
  char byte;
  ssize_t length;
  while ((length = read(STDIN_FILENO, &byte, 1)) == 1 && byte != '\n') buffer_u8(&line, byte);
  const char *text = buffer_text(&line);
  char *copy = length == 1 || line.length ? xstrdup(without_byte_order_mark(text)) : NULL;
  buffer_destroy(&line);
  return copy;
}

char *shell_read_line(Shell *shell, const char *prompt) {
  Script *script = shell->script;
  if (script) return script->next < script->lines.count ? xstrdup(script->lines.items[script->next++]) : NULL;
  if (shell->prompt) return prompt_read(shell->prompt, prompt);
  say_verbatim(prompt);
  console_flush();
  return read_plain_line();
}

void shell_interact(Shell *shell) {
  if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) shell->prompt = prompt_open(shell);
  while (!shell->quitting) {
    char *line = shell_read_line(shell, "(cjdb) ");
    if (!line) return say_line("quit");
    bool is_empty = !*skip_spaces(line);
    if (!is_empty || shell->repeat) run_line(shell, is_empty ? shell->repeat : line, !is_empty);
    free(line);
  }
}
