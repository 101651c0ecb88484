#include "debugger/cli/prompt.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/complete.h"
#include "debugger/cli/console.h"
#include "debugger/cli/files.h"
#include "debugger/jdwp/interrupt.h"

#include <errno.h>
#include <histedit.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

enum { HISTORY_LINES = 1000, MOST_COMPLETIONS_LISTED = 200, DEFAULT_COLUMNS = 80 };

struct Prompt {
  Shell *shell;
  EditLine *editor;
  History *history;
  char *history_path; // Or NULL.
  const char *text;
};

// For LeakSanitizer: libedit never frees its copy of the name of a function that was added.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
  return "leak:wcsdup\nleak:libfontconfig\n"; // The latter is for the analyzer's diagrams.
}

static Prompt *prompt_of(EditLine *editor) {
  Prompt *prompt = NULL;
  el_get(editor, EL_CLIENTDATA, &prompt);
  return prompt;
}

static const char *prompt_text(EditLine *editor) { return prompt_of(editor)->text; }

static void list_candidates(const Strings *candidates) {
  struct winsize size = {0};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  size_t shown = MIN(candidates->count, MOST_COMPLETIONS_LISTED), width = 1;
  for (size_t i = 0; i < shown; i++) width = MAX(width, strlen(candidates->items[i]) + 2);
  size_t per_line = MAX((size.ws_col ? size.ws_col : DEFAULT_COLUMNS) / width, 1);
  for (size_t i = 0; i < shown; i++) {
    if (i % per_line == 0) say_newline();
    say("%-*s", (int)width, candidates->items[i]);
  }
  say_newline();
  if (shown < candidates->count) say_line("... and %zu more", candidates->count - shown);
  console_flush();
}

// They are sorted, so the first and the last differ most. A character is not cut in two.
static size_t common_length(const Strings *candidates) {
  const char *first = candidates->items[0], *last = vec_last(candidates);
  size_t length = 0;
  while (first[length] && first[length] == last[length]) length++;
  while (length && (first[length] & 0xc0) == 0x80) length--;
  return length;
}

static unsigned char complete(EditLine *editor, int key UNUSED) {
  Shell *shell = prompt_of(editor)->shell;
  const LineInfo *info = el_line(editor);
  const char *line = arena_strndup(&shell->debugger.scratch, info->buffer, info->cursor - info->buffer);
  Completions completions = complete_line(shell, line);
  const Strings *candidates = &completions.candidates;
  size_t typed = strlen(line) - completions.start, common = candidates->count ? common_length(candidates) : 0;
  unsigned char action = common > typed ? CC_REFRESH : candidates->count > 1 ? CC_REDISPLAY : CC_REFRESH_BEEP;
  if (action == CC_REFRESH)
    el_insertstr(editor,
                 arena_strndup(&shell->debugger.scratch, candidates->items[0] + typed, common - typed));
  if (action == CC_REDISPLAY) list_candidates(candidates);
  vec_destroy(&completions.candidates);
  return action;
}

// libedit's own reader would sleep through a Ctrl-C that came just before it began to wait.
static int read_character(EditLine *editor UNUSED, wchar_t *character) {
  for (mbstate_t state = {0}; !interrupt_pending();) {
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, INTERRUPT_POLL_MILLIS) <= 0) continue;
    char byte;
    ssize_t count = read(STDIN_FILENO, &byte, 1);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return (int)count;
    size_t decoded = mbrtowc(character, &byte, 1, &state);
    if (decoded <= 1) return 1;
    if (decoded == (size_t)-1) state = (mbstate_t){0};
  }
  errno = EINTR;
  return -1;
}

Prompt *prompt_open(Shell *shell) {
  Prompt *prompt = xmalloc(sizeof *prompt);
  *prompt = (Prompt){shell, el_init("cjdb", stdin, stdout, stderr), history_init(),
                     user_file("XDG_STATE_HOME", ".local/state", "history"), ""};
  HistEvent event;
  history(prompt->history, &event, H_SETSIZE, HISTORY_LINES);
  history(prompt->history, &event, H_SETUNIQUE, 1);
  if (prompt->history_path) history(prompt->history, &event, H_LOAD, prompt->history_path);
  EditLine *editor = prompt->editor;
  el_set(editor, EL_CLIENTDATA, prompt);
  el_set(editor, EL_PROMPT, prompt_text);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_GETCFN, read_character);
  el_set(editor, EL_HIST, history, prompt->history);
  el_set(editor, EL_ADDFN, "cjdb-complete", "Complete a name", complete);
  el_set(editor, EL_BIND, "^I", "cjdb-complete", NULL);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
  el_source(editor, NULL);
  return prompt;
}

// libedit writes only to a real file, and does not notice when that fails.
static bool encode_history(Prompt *prompt, Buffer *text, Error *error) {
  FILE *file = fdopen(memfd_create("history", MFD_CLOEXEC), "w+");
  bool ok = file && history(prompt->history, &(HistEvent){0}, H_SAVE_FP, file) >= 0 && !fflush(file) &&
            !ferror(file);
  size_t size_bytes = ok ? ftell(file) : 0;
  ok = ok && pread(fileno(file), buffer_extend(text, size_bytes), size_bytes, 0) == (ssize_t)size_bytes;
  if (!ok) error_set_errno(error, "Cannot write %s", prompt->history_path);
  if (file) fclose(file);
  return ok;
}

// Commands can hold secrets, so the file and its folders are private.
static void save_history(Prompt *prompt) {
  for (char *slash = prompt->history_path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(prompt->history_path, 0700);
    *slash = '/';
  }
  Buffer text = {0};
  Error error;
  if (!encode_history(prompt, &text, &error) || !file_replace(prompt->history_path, &text, 0600, &error)) {
    error_prefix(&error, "The history was not saved");
    say_error(error.message);
  }
  buffer_destroy(&text);
}

void prompt_close(Prompt *prompt) {
  if (prompt->history_path) save_history(prompt);
  el_end(prompt->editor);
  history_end(prompt->history);
  free(prompt->history_path);
  free(prompt);
}

// A line that was typed while the program ran, which it did not read.
static char *take_typed_ahead(Buffer *typed) {
  char *end = typed->length ? memchr(typed->data, '\n', typed->length) : NULL;
  if (!end) return NULL;
  char *line = xstrndup(typed->data, end - typed->data);
  typed->length -= end + 1 - typed->data;
  memmove(typed->data, end + 1, typed->length);
  return line;
}

static char *edit_line(Prompt *prompt) {
  int length;
  const char *line = el_gets(prompt->editor, &length);
  return line ? xstrndup(line, strcspn(line, "\n")) : NULL;
}

char *prompt_read(Prompt *prompt, const char *text) {
  prompt->text = text;
  char *line = take_typed_ahead(&prompt->shell->debugger.typed_ahead);
  if (line) {
    say_prompt(text);
    say_prompt(line);
    say_prompt("\n");
  }
  console_flush();
  if (!line) line = edit_line(prompt);
  if (line && *skip_spaces(line)) history(prompt->history, &(HistEvent){0}, H_ENTER, line);
  return line;
}
