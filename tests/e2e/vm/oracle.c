#include "tests/e2e/vm/oracle.h"

#include "common/vec.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <glob.h>

typedef struct Program {
  const char *name, *source;
  const char *const *cjvm_options;
  const Jdk *jdk;
} Program;

static Outcome run_program(const Program *program, const char *vm, const char *const *options) {
  VEC(const char *) words = {0};
  vec_push(&words, vm);
  for (; options && *options; options++) vec_push(&words, *options);
  const char *line = strstr(program->source, "// options:");
  for (const char *at = line ? line + strlen("// options:") : ""; *at == ' ';) {
    int length = (int)strcspn(++at, " \n");
    vec_push(&words, format_text("%.*s", length, at));
    at += length;
  }
  const char *rest[] = {"-cp", PROGRAMS("vm"), program->name, NULL};
  for (size_t i = 0; i < COUNT_OF(rest); i++) vec_push(&words, rest[i]);
  Outcome outcome = run_argv(NULL, words.items);
  vec_destroy(&words);
  return outcome;
}

static void assert_same_lines(const char *actual, const char *expected) {
  size_t at = 0, line = 0;
  for (; actual[at] && actual[at] == expected[at]; at++)
    if (actual[at] == '\n') line = at + 1;
  if (actual[at] != expected[at]) fail_now("cjvm:\n%.400s\nHotSpot:\n%.400s", actual + line, expected + line);
}

static void behaves_as_on_hotspot(void **state) {
  const Program *program = *state;
  Outcome expected = run_program(program, program->jdk->java, NULL),
          actual = run_program(program, CJVM, program->cjvm_options);
  assert_true(*expected.out || *expected.err);
  assert_lacks(expected.err, "Error: Could not");
  assert_status(actual, expected.status);
  assert_same_lines(actual.err, expected.err);
  assert_same_lines(actual.out, expected.out);
}

static bool can_run(const char *source, const char *mode, const Jdk *jdk) {
  enum { FIRST_RELEASE_WITHOUT_ASM = 24 };
  if (jdk->release >= FIRST_RELEASE_WITHOUT_ASM && strstr(source, "objectweb.asm")) return false;
  return strstr(source, "void main(") && !strstr(source, format_text("// skip: %s", mode));
}

int compare_programs(const char *mode, const char *const *options) {
  return compare_programs_on(&installed_jdks()[0], mode, options);
}

int compare_programs_on(const Jdk *jdk, const char *mode, const char *const *options) {
  setenv("JAVA_HOME", jdk->home, true);
  glob_t sources;
  require(glob(SOURCE_DIR "/tests/programs/vm/*.java", 0, NULL, &sources) == 0);
  Program *programs = xcalloc(sources.gl_pathc, sizeof *programs);
  struct CMUnitTest *tests = xcalloc(sources.gl_pathc, sizeof *tests);
  size_t count = 0;
  for (size_t i = 0; i < sources.gl_pathc; i++) {
    const char *file = strrchr(sources.gl_pathv[i], '/') + 1, *source = read_text(sources.gl_pathv[i]);
    if (!can_run(source, mode, jdk)) continue;
    programs[count] = (Program){format_text("%.*s", (int)strcspn(file, "."), file), source, options, jdk};
    tests[count] = (struct CMUnitTest){
        .name = programs[count].name, .test_func = behaves_as_on_hotspot, .initial_state = &programs[count]};
    count++;
  }
  int failures = _cmocka_run_group_tests(mode, tests, count, NULL, NULL);
  free(tests);
  free(programs);
  globfree(&sources);
  return failures;
}
