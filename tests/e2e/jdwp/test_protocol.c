// The JDK's debuggers see the same on cjvm as on HotSpot.
#include "tests/e2e/jdwp/driver.h"

static const char *transcript_on(const char *vm) {
  return drive("Transcript", vm, "stepping", "skipping", "throwing", "popping", "watching", "tracing",
               "invoking", "editing", "spinning", "locking", "reloading", "searching", "unloading");
}

static const char *expected;

static int ask_hotspot(void **state UNUSED) {
  expected = transcript_on(HOTSPOT);
  return !strstr(expected, "status 0");
}

TEST(jdi_sees_the_same_on_each_jdk) {
  each_jdk (jdk) assert_string_equal(transcript_on(cjvm_on(jdk)), expected);
}

TEST(jdi_sees_the_same_in_the_interpreter) { assert_string_equal(transcript_on(CJVM ",-Xint"), expected); }

TEST(jdi_sees_the_same_in_compiled_code) {
  assert_string_equal(transcript_on(CJVM ",-Xbatch,-XX:CompileThreshold=1"), expected);
}

TEST(jdi_sees_the_same_while_objects_move) {
  assert_string_equal(transcript_on(CJVM ",-XX:+StressGC,-XX:StressGCInterval=20"), expected);
}

// jdb drops what is typed before the program stops, so each command waits for the prompt.
TEST(jdb_launches_and_debugs_a_program) {
  if (SANITIZED) skip();
  static const char script[] =
      "coproc \"$@\"; exec 3<&${COPROC[0]} 4>&${COPROC[1]}\n"
      "ask() {\n"
      "  echo \"$1\" >&4; text=\n"
      "  until [[ $text == *\"$2\"*'main[1] ' ]]; do IFS= read -rN1 -t60 c <&3 || exit 1; text+=$c; done\n"
      "  echo \"$text\"\n"
      "}\n"
      "echo 'stop in Subject.walk' >&4\n"
      "ask run 'Breakpoint hit'; ask next 'Step completed'; ask 'print sum + Subject.factorial(3)' ' = '\n"
      "ask 'step up' 'Step completed'; ask version 'class library'; echo exit >&4; cat <&3";
  const char *launch =
      "com.sun.jdi.CommandLineLaunch:main=Subject stepping,options=" ALTJVM " -cp " PROGRAMS("jdwp");
  const char *out = output_of(run("bash", "-c", script, "bash", JDK_HOME "/bin/jdb", "-connect", launch));
  assert_contains(out, "cjvm " CJ_VERSION " with the class library");
  assert_contains(out, "Breakpoint hit: \"thread=main\", Subject.walk()");
  assert_contains(out, "factorial(3) = 12");
  assert_contains(out, "Subject.stepping()");
}

static void assert_refused(const char *options, int status, const char *message) {
  Outcome outcome = run(CJVM, format_text("-agentlib:jdwp=%s", options), "-version");
  assert_status(outcome, status);
  assert_contains(format_text("%s%s", outcome.out, outcome.err), message);
}

TEST(bad_options_are_explained) {
  assert_refused("server=y", 1, "transport=dt_socket is required");
  assert_refused("transport=dt_socket", 1, "server=n needs an address");
  assert_refused("transport=dt_socket,server=yes", 1, "server must be y or n");
  assert_refused("transport=dt_socket,server=y,address=99999", 1, "invalid port number");
  assert_refused("transport=dt_socket,server=y,launch=x", 1, "the option launch is not supported");
  assert_refused("transport=dt_socket,server=y,address=0,timeout=1", 2, "timeout waiting for connection");
}

TEST(a_program_need_not_wait_for_a_debugger) {
  assert_contains(output_of(run(CJVM, "-Xrunjdwp:transport=dt_socket,server=y,suspend=n", "-version")),
                  "Listening for transport dt_socket at address: ");
  assert_string_equal(
      output_of(run(CJVM, "-Xrunjdwp:transport=dt_socket,server=y,suspend=n,quiet=y", "-version")), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(jdi_sees_the_same_on_each_jdk),
      cmocka_unit_test(jdi_sees_the_same_in_the_interpreter),
      cmocka_unit_test(jdi_sees_the_same_in_compiled_code),
      cmocka_unit_test(jdi_sees_the_same_while_objects_move),
      cmocka_unit_test(jdb_launches_and_debugs_a_program),
      cmocka_unit_test(bad_options_are_explained),
      cmocka_unit_test(a_program_need_not_wait_for_a_debugger),
  };
  return cmocka_run_group_tests(tests, ask_hotspot, NULL);
}
