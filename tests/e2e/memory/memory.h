#pragma once

#include "tests/support/jdks.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

// Runs cjvm, with these options and arguments, on the class path of tests/programs/memory.
#define run_cjvm(...) run(CJVM, "-cp", PROGRAMS("memory"), __VA_ARGS__)
// The start of a command line for Watched.
#define TOOL(name) JDK_HOME "/bin/" name, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"

// By a POSIX extended expression, in which ^ and $ match at each line.
#define assert_matches(text, pattern) check_matches(__FILE__, __LINE__, text, pattern)
void check_matches(const char *file, int line, const char *text, const char *pattern);

// The names in the scratch folder that match a shell pattern, sorted, each followed by a space.
const char *scratch_files(const char *pattern);

// Skips the test under a sanitizer, whose shadow memory takes terabytes and leaves the heap less than 1 GiB.
static inline void needs_the_address_space(void) {
  if (SANITIZED) skip();
}
