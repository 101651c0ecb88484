// Random programs must print on cjvm, however it runs them, what they print on HotSpot. For a longer or
// another run, give a first seed and a count.
#include "tests/support/process.h"
#include "tests/support/test.h"

static const char *first_seed = "0", *program_count = "120";
static const char *class_path, *expected;

static int generate(void **state UNUSED) {
  const char *folder = scratch_path(".");
  class_path = format_text("%s:%s", PROGRAMS("jit"), folder);
  assert_status(run(CJVM, "-cp", class_path, "Generator", folder, first_seed, program_count), 0);
  assert_status(run("sh", "-c", "\"$0\" -J-XX:TieredStopAtLevel=1 -nowarn -cp \"$1\" *.java",
                    JDK_HOME "/bin/javac", class_path),
                0);
  Outcome outcome = run(HOTSPOT, "-Xint", "-cp", class_path, "Fuzzed", first_seed, program_count);
  assert_status(outcome, 0);
  expected = outcome.out;
  return 0;
}

static void check_output(Outcome outcome) {
  assert_status(outcome, 0);
  assert_string_equal(outcome.out, expected);
}

#define check_with(...)                                                                              \
  check_output(run(CJVM, "-Xbatch", "-XX:+VerifyCompiler", __VA_ARGS__, "-cp", class_path, "Fuzzed", \
                   first_seed, program_count))

TEST(interpreted) { check_with("-Xint"); }
TEST(compiled_without_a_profile) { check_with("-Xcomp"); }
TEST(compiled_with_a_short_profile) { check_with("-XX:CompileThreshold=8"); }
TEST(compiled_in_the_background) { check_with("-XX:CompileThreshold=8", "-XX:+BackgroundCompilation"); }
TEST(inlined_far) {
  check_with("-XX:CompileThreshold=30", "-XX:FreqInlineSize=2000", "-XX:InlineSmallCode=100000");
}
TEST(with_all_locals_kept) {
  check_with("-XX:CompileThreshold=8",
             "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0");
}
TEST(deoptimized_everywhere) { check_with("-XX:CompileThreshold=16", "-XX:StressDeoptimization=11"); }
TEST(collected_at_polls) {
  check_with("-XX:CompileThreshold=3", "-XX:StressDeoptimization=97", "-XX:+StressGC",
             "-XX:StressGCInterval=20");
}
TEST(in_a_tiny_code_cache) { check_with("-XX:CompileThreshold=8", "-XX:ReservedCodeCacheSize=100k"); }

int main(int argc, char **argv) {
  if (argc == 3) {
    first_seed = argv[1];
    program_count = argv[2];
  }
  const struct CMUnitTest tests[] = {cmocka_unit_test(interpreted),
                                     cmocka_unit_test(compiled_without_a_profile),
                                     cmocka_unit_test(compiled_with_a_short_profile),
                                     cmocka_unit_test(compiled_in_the_background),
                                     cmocka_unit_test(inlined_far),
                                     cmocka_unit_test(with_all_locals_kept),
                                     cmocka_unit_test(deoptimized_everywhere),
                                     cmocka_unit_test(collected_at_polls),
                                     cmocka_unit_test(in_a_tiny_code_cache)};
  return cmocka_run_group_tests(tests, generate, NULL);
}
