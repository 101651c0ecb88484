// A debugger sees and changes compiled frames as it does interpreted ones, and the code stays compiled.
#include "tests/support/process.h"
#include "tests/support/test.h"

static const char *checked_output(Outcome outcome) {
  assert_status(outcome, 0);
  return outcome.out;
}

#define debug(...)                                                                               \
  checked_output(run(CJDB, "--batch", __VA_ARGS__, "-Xbatch", "-XX:+TraceDeoptimization", "-cp", \
                     PROGRAMS("jit"), "Debugged"))

TEST(a_breakpoint_in_inlined_code_shows_dead_locals) {
  const char *out = debug("-ex", "break Debugged.java:12", "-ex", "run", "-ex", "print unused", "-ex",
                          "print box.value", "-ex", "up", "-ex", "print doubled", "-ex", "continue");
  assert_contains(out, "Debugged::main @ ");
  assert_contains(out, "$1 = 150000\n");
  assert_contains(out, "$2 = 50000\n");
  assert_contains(out, "$3 = 100000\n");
  assert_contains(out, "total 49800 rare 50000\n");
}

TEST(a_conditional_breakpoint_is_met_in_compiled_code) {
  const char *out = debug("-ex", "break Debugged.java:24 if i > 90000", "-ex", "run", "-ex", "print i", "-ex",
                          "set var i = 100000", "-ex", "continue");
  assert_contains(out, "trap: debugger at Debugged::main");
  assert_contains(out, "$1 = 90999\n");
  assert_contains(out, "total 45318 rare 50000\n");
}

TEST(a_watchpoint_sees_a_compiled_write) {
  const char *out = debug("-ex", "watch Debugged.rare", "-ex", "run", "-ex", "print n");
  assert_contains(out, "$1 = 50000\n");
}

TEST(an_exception_thrown_by_compiled_code_stops_it) {
  const char *out = debug("-ex", "catch throw IllegalStateException", "-ex", "ignore 1 80", "-ex", "run",
                          "-ex", "print n", "-ex", "print unused");
  assert_contains(out, "$1 = 80999\n");
  assert_contains(out, "$2 = 242997\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_breakpoint_in_inlined_code_shows_dead_locals),
                                     cmocka_unit_test(a_conditional_breakpoint_is_met_in_compiled_code),
                                     cmocka_unit_test(a_watchpoint_sees_a_compiled_write),
                                     cmocka_unit_test(an_exception_thrown_by_compiled_code_stops_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
