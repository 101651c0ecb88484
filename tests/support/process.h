// Running programs from tests, in a scratch folder that is removed when the test program exits.
#pragma once

#include "common/base.h"

#define CJVM BUILD_DIR "/bin/cjvm"
#define CJDB BUILD_DIR "/bin/cjdb"
#define CJMAT BUILD_DIR "/bin/cjmat"
#define HOTSPOT JDK_HOME "/bin/java"
// The class path of tests/programs/SET.
#define PROGRAMS(set) BUILD_DIR "/tests/programs/" set

// The texts last until the test program exits.
typedef struct Outcome {
  int status; // The exit status, or 128 plus the signal.
  const char *out, *err;
} Outcome;

// Runs a NULL-terminated command in the scratch folder with `input` (or nothing) on its standard input.
// Fails the test if it takes more than five minutes.
Outcome run_argv(const char *input, const char *const *argv);
#define run(...) run_argv(NULL, (const char *[]){__VA_ARGS__, NULL})
#define run_with_input(input, ...) run_argv(input, (const char *[]){__VA_ARGS__, NULL})

// Fails with the program's output unless it ended with this status.
#define assert_status(outcome, expected) check_status(__FILE__, __LINE__, outcome, expected)
void check_status(const char *file, int line, Outcome outcome, int expected);

// Like the rest, these return text that lasts until exit.
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const void *data, size_t size_bytes);
const char *read_text(const char *path);
const char *format_text(const char *format, ...) PRINTF_LIKE(1);
