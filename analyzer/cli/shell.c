#include "analyzer/cli/shell.h"

#include "analyzer/sql/catalog.h"
#include "common/text.h"

#include <editline/readline.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

typedef struct Shell {
  const Call *start;
  Buffer sql; // A statement that has not ended yet.
  bool interactive, done, failed;
} Shell;

static volatile sig_atomic_t interrupt_pending;
static const Classes *completed_classes;

static void on_interrupt(int signal UNUSED) { interrupt_pending = true; }
static int is_interrupted(void *unused UNUSED) { return interrupt_pending; }

// Returns the next command, table or class that starts with the prefix, for libedit to free.
static char *next_completion(const char *prefix, int state) {
  static size_t next;
  if (!state) next = 0;
  size_t word_count = command_count + virtual_table_count;
  while (next < word_count + (*prefix ? 2 * completed_classes->all.count : 0)) {
    size_t index = next++;
    const char *word = index < command_count ? commands[index].entry.name
                       : index < word_count  ? virtual_tables[index - command_count].name
                                             : completed_classes->all.items[(index - word_count) / 2]->name;
    if (index >= word_count && (index - word_count) % 2) word = class_simple_name(word);
    if (text_starts_with(word, prefix)) return xstrdup(word);
  }
  return NULL;
}

static void print_help(void) {
  for (const Command *command = commands; command < commands + command_count; command++) {
    if (command->flags & COMMAND_NOT_IN_SHELL) continue;
    const char *usage = command->entry.usage + strlen("DUMP");
    printf("  %s%-*s %s\n", command->entry.name, 30 - (int)strlen(command->entry.name), usage,
           command->entry.summary);
  }
  puts("Commands take --format, --limit and the other options of cjmat --help. Anything else is SQL, up to a "
       "semicolon.\n"
       "quit or Ctrl-D leaves.");
}

static void run_words(Shell *shell, const Command *command, const char *const *words, size_t count,
                      bool are_parsed) {
  Options options = {.format = shell->start->options->format, .query = shell->start->options->query};
  Error error;
  if (!are_parsed) vec_push(&options.words, words[0]);
  bool ok = (!are_parsed || options_parse(&options, words, count, &error)) &&
            command_accepts(command, options.words.count, &error);
  Call call = {{shell->start->page.analysis, .error = &error, .interrupted = is_interrupted},
               &options,
               options.words.items,
               options.words.count};
  interrupt_pending = false;
  if (!ok || !command_run(command, &call)) {
    print_error(&error);
    shell->failed = true;
    shell->done = call.page.analysis->heap->database.failed;
  }
  options_destroy(&options);
}

static void run_sql(Shell *shell) {
  const char *text = buffer_text(&shell->sql);
  run_words(shell, command_find("sql"), &text, 1, false);
  shell->sql.length = 0;
}

// Returns false if the line is not a command's.
static bool run_command_line(Shell *shell, const char *line) {
  Tokenizer *tokenizer = tok_init(NULL);
  int count = 0;
  const char **words = NULL;
  bool split = tok_str(tokenizer, line, &count, &words) == 0, handled = split;
  const char *first = split && count ? words[0] : "";
  const Command *command = command_find(first);
  if (text_equals(first, "quit") || text_equals(first, "exit")) {
    shell->done = true;
  } else if (text_equals(first, "help")) {
    print_help();
  } else if (command && !(command->flags & COMMAND_NOT_IN_SHELL)) {
    run_words(shell, command, words + 1, (size_t)count - 1, true);
  } else if (count == 1 && !strpbrk(first, ";(") && !sqlite3_keyword_check(first, (int)strlen(first)) &&
             *first != '-') {
    fprintf(stderr, "cjmat: unknown command; try help\n");
    shell->failed = true;
  } else {
    handled = split && !count;
  }
  tok_end(tokenizer);
  return handled;
}

static char *read_line(const Shell *shell) {
  if (shell->interactive) return readline(shell->sql.length ? "   ...> " : "cjmat> ");
  char *line = NULL;
  if (getline(&line, &(size_t){0}, stdin) >= 0) return line;
  free(line);
  return NULL;
}

static void take_line(Shell *shell, char *line) {
  line[strcspn(line, "\r\n")] = '\0';
  if (text_starts_with(line, BYTE_ORDER_MARK)) line += strlen(BYTE_ORDER_MARK);
  if (shell->interactive && *line) add_history(line);
  if (!shell->sql.length && (text_starts_with(line, "--") || run_command_line(shell, line))) return;
  buffer_printf(&shell->sql, "%s\n", line);
  if (sqlite3_complete(buffer_text(&shell->sql))) run_sql(shell);
}

bool shell_run(Call *call) {
  Shell shell = {call, .interactive = isatty(STDIN_FILENO)};
  const Heap *heap = call->page.analysis->heap;
  const char *history = arena_printf(&call->page.arena, "%s/history", heap->folder);
  if (shell.interactive) {
    setlocale(LC_CTYPE, "");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    completed_classes = &heap->classes;
    rl_completion_entry_function = next_completion;
    read_history(history);
    puts("Type help for the commands, or SQL ending in a semicolon.");
  }
  while (!shell.done) {
    interrupt_pending = false;
    char *line = read_line(&shell);
    if (line) take_line(&shell, line);
    if (!line && shell.interactive) putchar('\n');
    if (!line && interrupt_pending) shell.sql.length = 0;
    shell.done |= !line && !interrupt_pending;
    free(line);
  }
  if (shell.sql.length && !shell.interactive) run_sql(&shell);
  if (shell.interactive) write_history(history);
  buffer_destroy(&shell.sql);
  return shell.interactive || !shell.failed || error_set(call->page.error, "a line of the script failed");
}
