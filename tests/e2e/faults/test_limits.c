// What lies beyond a limit of docs/limits.md is refused in words.
#include "tests/e2e/faults/faults.h"

#define run_cjvm(...) run(CJVM, "-cp", PROGRAMS("faults"), __VA_ARGS__)

static void assert_refused(Outcome outcome, const char *reason) {
  assert_status(outcome, 1);
  assert_contains(format_text("%s%s", outcome.out, outcome.err), reason);
}

static const char *long_word(int length) { return format_text("%0*d", length, 0); }

TEST(options) {
  assert_contains(run_cjvm("-Xmx64g", "Workout").err, "the heap is limited to 31680 MiB");
  assert_refused(run_cjvm("-Xss2g", "Workout"), "Invalid thread stack size");
  assert_refused(run_cjvm("-Xss100k", "Workout"), "Specify at least 136k");
  assert_refused(run_cjvm("-XX:VMOptionsFile=/dev/zero", "Workout"),
                 "/dev/zero has more than 16777216 bytes");
  assert_refused(run_cjvm(format_text("-XX:+%s", long_word(100000)), "Workout"), "Unrecognized VM option");
  assert_refused(run_cjvm("-Xlog:gc:a::filecount=1001", "Workout"), "option '-Xlog:gc:a::filecount=1001'");
}

TEST(commands_are_not_run_in_part) {
  const char *commands = format_text("-XX:OnOutOfMemoryError=touch cut %s", long_word(20000));
  assert_refused(run_cjvm("-Xmx8m", commands, "Dumper"), "They are not run");
  assert_status(run("test", "-e", "cut"), 1);
}

TEST(methods) {
  assert_refused(run_cjvm("Oversized", "maps"), "java.lang.VerifyError");
  assert_refused(run_cjvm("Oversized", "slots"), "java.lang.InternalError");
  assert_string_equal(run_cjvm("Oversized", "largest").out, "ran\n");
}

TEST(a_request_of_a_tool) {
  const char *program = "class Ask { public static void main(String[] a) throws Exception {"
                        "new ProcessBuilder(a[0], \"\" + ProcessHandle.current().pid(), \"x\".repeat(17000))"
                        ".inheritIO().start().waitFor(); } }";
  Outcome outcome = run(CJVM, scratch_write("Ask.java", program, strlen(program)), JDK_HOME "/bin/jcmd");
  assert_contains(format_text("%s%s", outcome.out, outcome.err), "A request may have at most 16384 bytes");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(options),
      cmocka_unit_test(commands_are_not_run_in_part),
      cmocka_unit_test(methods),
      cmocka_unit_test(a_request_of_a_tool),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
