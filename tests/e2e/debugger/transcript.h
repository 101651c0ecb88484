// Checks cjdb against transcripts. A transcript starts with `$ cjdb ARGUMENTS`; the lines that start with a
// prompt are typed, and all output must match the other lines. `[...]` stands for any text within a line, or
// on a line of its own for any number of lines. Comments before the command may restrict it: "# Needs cjvm.",
// "# Needs HotSpot." or "# Needs Java 21."
#pragma once

#include "tests/support/process.h"
#include "tests/support/test.h"

#define FIXTURES PROGRAMS("debugger") ":" PROGRAMS("debugger_bare")
#define FIXTURE_SOURCES SOURCE_DIR "/tests/programs/debugger"

typedef struct Vm {
  const char *java;
  bool is_cjvm, has_virtual_threads;
} Vm;

extern const Vm ON_CJVM, ON_HOTSPOT;

// Defines the tests NAME_on_cjvm and NAME_on_hotspot from a function of the VM.
#define TEST_ON_BOTH(name)                       \
  static void name(const Vm *vm);                \
  TEST(name##_on_cjvm) { name(&ON_CJVM); }       \
  TEST(name##_on_hotspot) { name(&ON_HOTSPOT); } \
  static void name(const Vm *vm)
#define BOTH_TESTS(name) cmocka_unit_test(name##_on_cjvm), cmocka_unit_test(name##_on_hotspot)

// Runs each of sessions/*.txt, and each console block of the manual, as a test. Returns the number that
// failed.
int run_all_transcripts(const Vm *vm);
bool text_matches(const char *text, const char *pattern);
#define assert_matches(text, pattern) \
  (text_matches(text, pattern) ? (void)0 : fail_now("expected:\n%s\nbut got:\n%s", pattern, text))
// Runs `cjdb --batch` with the fixtures on its class path. The outcome's `out` also has the error messages.
#define run_batch(vm, ...) run_batch_argv(vm, NULL, (const char *[]){__VA_ARGS__, NULL})
Outcome run_batch_argv(const Vm *vm, const char *input, const char *const *arguments);
