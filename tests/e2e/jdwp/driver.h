// Runs the debuggers of tests/programs/jdwp on HotSpot. They start their own debuggees, from a command whose
// words are separated by commas.
#pragma once

#include "tests/support/jdks.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define drive(...)                                                                                         \
  output_of(run(HOTSPOT, "-XX:TieredStopAtLevel=1", "-Dsources=" SOURCE_DIR "/tests/programs/jdwp", "-cp", \
                PROGRAMS("jdwp"), __VA_ARGS__))

static inline const char *output_of(Outcome outcome) {
  assert_status(outcome, 0);
  return outcome.out;
}

static inline const char *cjvm_on(const Jdk *jdk) {
  return format_text("env,JAVA_HOME=%s,%s", jdk->home, CJVM);
}
