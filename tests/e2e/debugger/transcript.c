#include "tests/e2e/debugger/transcript.h"

#include "common/text.h"
#include "common/vec.h"

#include <glob.h>

#define WILDCARD "[...]"
#define PROMPT "(cjdb)"
#define BLOCK_START "```console\n"

const Vm ON_CJVM = {CJVM, .is_cjvm = true}, ON_HOTSPOT = {.java = HOTSPOT};

static const char *next_line(const char *text) {
  return text + strcspn(text, "\n") + (strchr(text, '\n') != NULL);
}

static bool match_from(const char *text, const char *pattern, bool at_line_start) {
  for (; !text_starts_with(pattern, WILDCARD); text++, pattern++) {
    if (*text != *pattern || !*text) return *text == *pattern;
    at_line_start = *text == '\n';
  }
  pattern += strlen(WILDCARD);
  bool spans_lines = at_line_start && *pattern == '\n';
  for (;; text = spans_lines ? next_line(text) : text + 1) {
    if (match_from(text, pattern + spans_lines, spans_lines)) return true;
    if (!*text || (!spans_lines && *text == '\n')) return false;
  }
}

bool text_matches(const char *text, const char *pattern) { return match_from(text, pattern, true); }

Outcome run_batch_argv(const Vm *vm, const char *input, const char *const *arguments) {
  const char *start[] = {"sh",     "-c", "exec \"$@\" 2>&1", "sh",  CJDB,    "--batch", "-nx", "--java",
                         vm->java, "-d", FIXTURE_SOURCES,    "-cp", FIXTURES};
  VEC(const char *) argv = {0};
  for (size_t i = 0; i < COUNT_OF(start); i++) vec_push(&argv, start[i]);
  do vec_push(&argv, *arguments);
  while (*arguments++);
  Outcome outcome = run_argv(input, argv.items);
  vec_destroy(&argv);
  return outcome;
}

// The length of the prompt that a line starts with, or 0.
static size_t prompt_length(const char *line) {
  return text_starts_with(line, PROMPT) ? strlen(PROMPT) : *line == '>';
}

// cjdb does not echo what it reads from a pipe, so each command is put back after its prompt.
static const char *with_commands(const char *output, const char *expected) {
  const char *merged = "";
  for (const char *line = expected; *line; line = next_line(line)) {
    const char *prompt = *line == '>' ? ">" : PROMPT " ",
               *found = prompt_length(line) ? strstr(output, prompt) : NULL;
    if (!found) continue;
    merged =
        format_text("%s%.*s%.*s", merged, (int)(found - output), output, (int)(next_line(line) - line), line);
    output = found + strlen(prompt);
  }
  return format_text(
      "%s%.*s", merged,
      (int)(strlen(output) - (text_ends_with(output, PROMPT " quit\n") ? strlen(PROMPT " quit\n") : 0)),
      output);
}

// The line of the pattern at which no more of the text can be made to match.
static const char *first_mismatch(const char *text, const char *pattern) {
  const char *line = pattern;
  while (*line &&
         text_matches(text, format_text("%.*s" WILDCARD "\n", (int)(next_line(line) - pattern), pattern)))
    line = next_line(line);
  return format_text("%.*s", (int)strcspn(line, "\n"), line);
}

static void replay(const Vm *vm, const char *transcript) {
  const char *command = strstr(transcript, "$ cjdb ");
  require(command);
  const char *expected = next_line(command), *input = "";
  for (const char *line = expected; *line; line = next_line(line)) {
    size_t skipped = prompt_length(line);
    if (skipped)
      input = format_text("%s%.*s", input, (int)(next_line(line) - line - skipped), line + skipped);
  }
  command += strlen("$ cjdb ");
  const char *script = format_text("cd \"$(mktemp -d ./XXXXXX)\" && exec \"$@\" %.*s 2>&1",
                                   (int)strcspn(command, "\n"), command);
  Outcome outcome = run_with_input(input, "sh", "-c", script, "sh", CJDB, "-q", "-nx", "--java", vm->java,
                                   "-d", FIXTURE_SOURCES, "-d", FIXTURE_SOURCES "_bare", "-cp", FIXTURES);
  const char *actual = with_commands(outcome.out, expected);
  if (!text_matches(actual, expected))
    fail_now("this line is missing:\n%s\nfrom:\n%s", first_mismatch(actual, expected), actual);
  assert_status(outcome, 0);
}

typedef struct Session {
  const Vm *vm;
  const char *name, *transcript;
} Session;

typedef VEC(Session) Sessions;

static void test_session(void **state) {
  const Session *session = *state;
  replay(session->vm, session->transcript);
}

static bool suits(const Vm *vm, const char *transcript) {
  return !strstr(transcript, vm->is_cjvm ? "# Needs HotSpot." : "# Needs cjvm.") &&
         (vm->has_virtual_threads || !strstr(transcript, "# Needs Java 21."));
}

static void add_manual_examples(Sessions *sessions, const Vm *vm) {
  const char *page = read_text(SOURCE_DIR "/docs/debugging.md");
  for (const char *block = page; (block = strstr(block, BLOCK_START));) {
    block += strlen(BLOCK_START);
    const char *transcript = format_text("%.*s", (int)(strstr(block, "```") - block), block);
    if (suits(vm, transcript))
      vec_push(sessions, (Session){vm, format_text("debugging.md at byte %td", block - page), transcript});
  }
}

int run_all_transcripts(const Vm *vm) {
  Sessions sessions = {0};
  glob_t files;
  require(glob(SOURCE_DIR "/tests/e2e/debugger/sessions/*.txt", 0, NULL, &files) == 0);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    const char *transcript = read_text(files.gl_pathv[i]);
    if (suits(vm, transcript))
      vec_push(&sessions, (Session){vm, format_text("%s", strrchr(files.gl_pathv[i], '/') + 1), transcript});
  }
  globfree(&files);
  add_manual_examples(&sessions, vm);
  VEC(struct CMUnitTest) tests = {0};
  vec_each (session, &sessions)
    vec_push(&tests, (struct CMUnitTest){session->name, test_session, .initial_state = session});
  int failures = _cmocka_run_group_tests(vm->java, tests.items, tests.count, NULL, NULL);
  vec_destroy(&tests);
  vec_destroy(&sessions);
  return failures;
}
