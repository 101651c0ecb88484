#include "debugger/cli/shell.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/prompt.h"
#include "debugger/cli/script_commands.h"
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

// What a command would go on to say is made of values that never came: "No deadlocks", say.
static bool has_unanswered_request(const void *context) {
  const Target *target = ((const Shell *)context)->debugger.target;
  return target && target->link.unanswered;
}

void shell_init(Shell *shell) {
  *shell =
      (Shell){.format = {.elements = DEFAULT_ELEMENTS}, .list_size = DEFAULT_LIST_SIZE, .exit_status = -1};
  console_mute_while(has_unanswered_request, shell);
  debugger_init(&shell->debugger, (Observer){print_notice, print_output});
}

void lines_destroy(Lines *lines) {
  vec_each (line, lines) free(*line);
  vec_destroy(lines);
}

void shell_destroy(Shell *shell) {
  console_flush();
  console_mute_while(NULL, NULL);
  debugger_destroy(&shell->debugger);
  if (shell->prompt) prompt_close(shell->prompt);
  vec_each (display, &shell->displays) free(display->expression);
  vec_destroy(&shell->displays);
  lines_destroy(&shell->triggered);
  vec_each (command, &shell->user_commands) {
    free(command->name);
    lines_destroy(&command->body);
  }
  vec_destroy(&shell->user_commands);
  free(shell->log_path);
  free(shell->listing.path);
  free(shell->repeat);
}

Scope shell_scope(Shell *shell) { return debugger_scope(&shell->debugger, shell->debugger.frame); }

UserCommand *shell_user_command(const Shell *shell, const char *name, size_t length) {
  vec_each (command, &shell->user_commands)
    if (strlen(command->name) == length && strncmp(command->name, name, length) == 0) return command;
  return NULL;
}

static void set_repeat(Shell *shell, const char *line) {
  free(shell->repeat);
  shell->repeat = line ? xstrdup(line) : NULL;
}

static bool dispatch(Shell *shell, const char *line, bool sets_repeat) {
  char *text = command_copy(line);
  size_t name_length = strcspn(text, " \t");
  const UserCommand *own = shell_user_command(shell, text, name_length);
  const char *arguments = skip_spaces(text + name_length);
  bool is_blank = !*text || *text == '#';
  const Command *command = is_blank || own ? NULL : command_parse(text, &arguments, &shell->debugger.error);
  Repeat repeat = command ? command->repeat : own ? REPEAT_WHOLE : REPEAT_NEVER;
  if (sets_repeat)
    set_repeat(shell, repeat == REPEAT_WHOLE ? text : repeat == REPEAT_BARE ? command->name : NULL);
  bool ok = command ? command->run(shell, arguments)
            : own   ? user_command_run(shell, own, arguments)
                    : is_blank;
  free(text);
  return ok;
}

bool shell_dispatch(Shell *shell, const char *line) { return dispatch(shell, line, false); }

void shell_apply(Shell *shell, const char *line) {
  const char *message = shell->debugger.error.message;
  if (!shell_dispatch(shell, line) && *message)
    say_line("%s%s", message, text_ends_with(message, "?") ? "" : ".");
}

static bool run_and_report(Shell *shell, const char *line, bool sets_repeat) {
  Debugger *debugger = &shell->debugger;
  bool ok = dispatch(shell, line, sets_repeat);
  const Link *link = debugger->target ? &debugger->target->link : NULL;
  const char *breakdown = !link ? NULL : link->lost ? link->loss : link->unanswered;
  debugger_release(debugger);
  if (breakdown) {
    say_fresh_line();
    ok = shell_fail(shell, "%s", breakdown);
  }
  if (!ok && *debugger->error.message) say_error(debugger->error.message);
  if (link && link->lost) {
    say_line("[Program %s]", debugger_await_end(debugger));
    shell->shown_thread = 0;
  }
  shell->any_failed |= !ok;
  console_flush();
  return ok;
}

static size_t run_script(Shell *shell, Texts lines, bool stops_at_failure);

// The next stop may bring more commands, which are run from here, so that the nesting stays flat.
static bool run_triggered(Shell *shell, uint64_t interruptions) {
  bool ok = true;
  while (ok && shell->triggered.count && !shell->quitting && shell->interruptions == interruptions) {
    Lines commands = shell->triggered;
    shell->triggered = (Lines){0};
    shell->triggered_at = shell->resumptions;
    ok = !run_script(shell, lines_as_texts(&commands), true);
    shell->triggered_at = 0;
    lines_destroy(&commands);
  }
  return ok;
}

static bool run_line(Shell *shell, const char *line, bool sets_repeat) {
  uint64_t interruptions = shell->interruptions;
  bool ok = run_and_report(shell, line, sets_repeat);
  shell->interruptions += interrupt_take();
  if (!shell->triggered_at) {
    ok = ok && run_triggered(shell, interruptions);
    lines_destroy(&shell->triggered);
  }
  shell->quitting |= interrupt_is_final();
  return ok;
}

bool shell_goes_on(const Shell *shell) {
  return !shell->quitting && (!shell->triggered_at || shell->triggered_at == shell->resumptions);
}

// Returns the number of the line that failed, or 0.
static size_t run_script(Shell *shell, Texts lines, bool stops_at_failure) {
  Script script = {lines, 0}, *outer = shell->script;
  shell->script = &script;
  shell->script_depth++;
  size_t failed = 0;
  while (script.next < lines.count && shell_goes_on(shell) && !failed) {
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

static bool may_nest(Shell *shell) {
  return shell->script_depth < MAX_SCRIPT_DEPTH ||
         shell_fail(shell, "Command files and blocks are nested more than %d deep", MAX_SCRIPT_DEPTH);
}

bool shell_run_block(Shell *shell, Texts lines) {
  return may_nest(shell) && (!run_script(shell, lines, true) || shell_fail(shell, "%s", ""));
}

bool shell_run_file(Shell *shell, const char *path) {
  if (!may_nest(shell)) return false;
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

// From wherever the current command came from. To be freed; NULL at the end.
static char *read_line(Shell *shell, const char *prompt) {
  Script *script = shell->script;
  if (script) return script->next < script->lines.count ? xstrdup(script->lines.items[script->next++]) : NULL;
  if (!shell->prompt) say_prompt(prompt);
  char *line = shell->prompt ? prompt_read(shell->prompt, prompt) : read_plain_line();
  if (line) console_log_input(prompt, skip_spaces(line));
  return line;
}

int block_nesting(const char *line) {
  if (text_equals(line, "end")) return -1;
  const char *arguments;
  const Command *command = command_parse(line, &arguments, &(Error){0});
  return command && command->opens_block;
}

bool shell_read_block(Shell *shell, Lines *block) {
  *block = (Lines){0};
  char *line;
  for (int depth = 1; depth && (line = read_line(shell, ">")); free(line)) {
    char *command = command_copy(line);
    depth += block_nesting(command);
    if (depth && *command)
      vec_push(block, command);
    else
      free(command);
  }
  return !interrupt_pending() || shell_fail(shell, "Quit");
}

void shell_interact(Shell *shell) {
  if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) shell->prompt = prompt_open(shell);
  while (!shell->quitting) {
    char *line = read_line(shell, "(cjdb) ");
    if (!line && (!interrupt_take() || interrupt_is_final())) return say_line("quit");
    if (!line) {
      say_line("Quit");
      continue;
    }
    bool is_empty = !*skip_spaces(line);
    if (!is_empty || shell->repeat) run_line(shell, is_empty ? shell->repeat : line, !is_empty);
    free(line);
  }
}
