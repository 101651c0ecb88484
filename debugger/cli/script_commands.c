// Command files, conditions, loops, the user's own commands, and running other programs.
#include "debugger/cli/script_commands.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/expr/evaluate.h"
#include "debugger/expr/lexer.h"
#include "debugger/jdwp/interrupt.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#define ARGUMENT_MARK "$arg"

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

static bool run_in_sh(Shell *shell, const char *command, const char *input_path) {
  Debugger *debugger = &shell->debugger;
  Process process;
  console_flush();
  if (!process_start(&process, (const char *[]){"/bin/sh", "-c", command, NULL},
                     &(Redirection){.input = input_path, .takes_terminal = true}, &debugger->error))
    return false;
  while (!process_wait(&process) && !interrupt_is_final()) shell->interruptions++;
  process_kill(&process);
  return !process.wait_status ||
         shell_fail(shell, "The command %s", process_describe_end(&process, &debugger->scratch));
}

static bool shell_command(Shell *shell, const char *arguments) { return run_in_sh(shell, arguments, NULL); }

static bool run_into_file(Shell *shell, const char *command, char *path_template) {
  int fd = mkostemp(path_template, O_CLOEXEC);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  if (!file) return error_set_errno(&shell->debugger.error, "Cannot write %s", path_template);
  FILE *previous = console_divert(file);
  bool ok = shell_dispatch(shell, command), failed = ferror(file);
  console_divert(previous);
  return fclose(file) || failed ? error_set_errno(&shell->debugger.error, "Cannot write %s", path_template)
                                : ok;
}

static bool pipe_command(Shell *shell, const char *arguments) {
  const char *folder = debugger_private_folder(&shell->debugger);
  if (!folder) return false;
  char *command = xstrdup(arguments), *path = xasprintf("%s/pipe-XXXXXX", folder);
  const char *filter = split_at_keyword(command, "|");
  bool ok =
      filter && *filter && *command
          ? run_into_file(shell, command, path) && run_in_sh(shell, filter, path)
          : shell_fail(
                shell,
                "Two commands with \" | \" between them are needed, as in: pipe info threads | grep pool");
  unlink(path);
  free(path);
  free(command);
  return ok;
}

static bool test(Shell *shell, const char *condition, bool *holds) {
  Scope scope = shell_scope(shell);
  Node *root = parse_expression(condition, scope.arena, scope.error);
  return root && evaluate_condition(&scope, root, holds);
}

static bool if_command(Shell *shell, const char *arguments) {
  Lines lines;
  bool holds = false, ok = shell_read_block(shell, &lines) && test(shell, arguments, &holds);
  size_t then_count = 0;
  for (int depth = 0; then_count < lines.count && (depth || !text_equals(lines.items[then_count], "else"));)
    depth += block_nesting(lines.items[then_count++]);
  Texts all = lines_as_texts(&lines);
  if (ok && holds)
    ok = shell_run_block(shell, (Texts){all.items, then_count});
  else if (ok && then_count < all.count)
    ok = shell_run_block(shell, (Texts){all.items + then_count + 1, all.count - then_count - 1});
  lines_destroy(&lines);
  return ok;
}

static bool while_command(Shell *shell, const char *arguments) {
  Lines lines;
  uint64_t interruptions = shell->interruptions;
  bool ok = shell_read_block(shell, &lines), holds = true;
  while (ok && holds && shell_goes_on(shell) && shell->interruptions == interruptions &&
         !interrupt_pending()) {
    debugger_release(&shell->debugger);
    ok = test(shell, arguments, &holds) && (!holds || shell_run_block(shell, lines_as_texts(&lines)));
  }
  lines_destroy(&lines);
  return ok;
}

static bool check_new_name(Shell *shell, const char *name) {
  bool is_word = isalpha((unsigned char)*name);
  for (const char *at = name; *at; at++) is_word &= isalnum((unsigned char)*at) || *at == '-' || *at == '_';
  if (!is_word) return shell_fail(shell, "A command's name is one word of letters, digits, - and _");
  const char *rest;
  char *built_in = command_match(name, &rest, &(Error){0});
  bool is_taken =
      (built_in && text_equals(built_in, name)) || text_equals(name, "end") || text_equals(name, "else");
  free(built_in);
  return !is_taken || shell_fail(shell, "\"%s\" is built in, and cannot be defined", name);
}

static bool define(Shell *shell, const char *arguments) {
  if (!shell->script) {
    if (!check_new_name(shell, arguments)) return false;
    say_line("Type commands for \"%s\", one per line. End with a line saying just \"end\".", arguments);
  }
  Lines body;
  if (!shell_read_block(shell, &body) || !check_new_name(shell, arguments)) {
    lines_destroy(&body);
    return false;
  }
  UserCommand *known = shell_user_command(shell, arguments, strlen(arguments));
  if (known) {
    lines_destroy(&known->body);
    known->body = body;
  } else {
    vec_push(&shell->user_commands, (UserCommand){xstrdup(arguments), body});
  }
  return true;
}

// An argument that was not given stays as it is, and so is a $ variable without a value.
static char *substitute(const char *line, const Strings *words) {
  Buffer out = {0};
  for (const char *mark; (mark = strstr(line, ARGUMENT_MARK));) {
    buffer_append(&out, line, mark - line);
    const char *suffix = mark + strlen(ARGUMENT_MARK);
    size_t digits = strspn(suffix, "0123456789"), index = digits ? strtoul(suffix, NULL, 10) : SIZE_MAX;
    bool is_count = *suffix == 'c' && !is_name_character(suffix[1]);
    line = suffix + digits + is_count;
    if (is_count)
      buffer_printf(&out, "%zu", words->count);
    else if (index < words->count)
      buffer_puts(&out, words->items[index]);
    else
      buffer_append(&out, mark, line - mark);
  }
  buffer_puts(&out, line);
  return buffer_take(&out);
}

bool user_command_run(Shell *shell, const UserCommand *command, const char *arguments) {
  Arena arena = {0};
  Strings words = {0};
  for (size_t length; (length = operand_length(arguments)); arguments = skip_spaces(arguments + length))
    vec_push(&words, arena_strndup(&arena, arguments, length));
  Lines lines = {0};
  vec_each (line, &command->body) vec_push(&lines, substitute(*line, &words));
  bool ok = shell_run_block(shell, lines_as_texts(&lines));
  lines_destroy(&lines);
  vec_destroy(&words);
  arena_destroy(&arena);
  return ok;
}

// clang-format off
const Command SCRIPT_COMMANDS[] = {
    {"source", source, "FILE", "Run the commands in a file", "It stops at the first that fails.", .completion = COMPLETE_FILE},
    {"echo", echo, "TEXT", "Print text, with escapes as in a string", .examples = "echo -- after the loop --\\n"},
    {"shell", shell_command, "COMMAND", "Run a shell command", .aliases = "!", .completion = COMPLETE_FILE},
    {"pipe", pipe_command, "COMMAND | SHELL-COMMAND", "Give a command's output to a shell command", NULL,
     "pipe info threads | grep pool\n| thread apply all bt | less", "|", .completion = COMPLETE_COMMAND},
    {"if", if_command, "CONDITION", "Run the lines up to \"else\" or \"end\" if a condition holds", NULL,
     "if order.items > 2\nprint order\nelse\ncontinue\nend", .completion = COMPLETE_EXPRESSION, .opens_block = true},
    {"while", while_command, "CONDITION", "Run the lines up to \"end\" for as long as a condition holds", NULL,
     "set $node = head\nwhile $node != null\nprint $node.value\nset $node = $node.next\nend",
     .completion = COMPLETE_EXPRESSION, .opens_block = true},
    {"define", define, "NAME", "Make a command of the lines up to \"end\"",
     "In them, $arg0, $arg1, ... stand for its arguments, and $argc for their number.",
     "define size\nprint $arg0.size()\nend", .opens_block = true},
    {0},
};
// clang-format on
