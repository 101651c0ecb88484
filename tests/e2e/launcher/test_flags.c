// The table of -XX flags, and command lines that were written for HotSpot.
#include "common/text.h"
#include "tests/e2e/launcher/like_java.h"
#include "tests/support/test.h"

static void check_refused(const char *option, const char *message) {
  Outcome outcome = run(CJVM, option, SHOW);
  assert_status(outcome, 1);
  assert_contains(outcome.err, message);
}

TEST(a_production_command_line_starts_with_one_warning) {
  Outcome outcome = run(CJVM, "-server", "-Xms64m", "-Xmx64m", "-XX:+UnlockExperimentalVMOptions",
                        "-XX:G1HeapRegionSize=16M", "-XX:+UseStringDeduplication", "-XX:MetaspaceSize=96m",
                        "-XX:+UseCompressedOops", "-XX:StartFlightRecording:filename=x.jfr", "-Xshare:off",
                        "-Xverify:remote", SHOW, "ran");
  assert_string_equal(outcome.out, "[ran]\n");
  assert_string_equal(outcome.err,
                      "cjvm: warning: these options have no effect here: -XX:G1HeapRegionSize=16M "
                      "-XX:+UseStringDeduplication -XX:MetaspaceSize=96m "
                      "-XX:StartFlightRecording:filename=x.jfr\n");
}

TEST(a_misspelt_flag_gets_a_suggestion) {
  check_refused("-XX:+HeapDumpOnOutOfMemory", "Did you mean '(+/-)HeapDumpOnOutOfMemoryError'?");
  check_refused("-XX:maxheapsize=1g", "Did you mean 'MaxHeapSize=<value>'?");
  check_refused("-XX:+UseStringDedupliction", "Did you mean '(+/-)UseStringDeduplication'?");
  check_refused("-XX:+Zzz", "Unrecognized VM option 'Zzz'\nError");
  assert_status(run(CJVM, "-XX:+Zzz", "-XX:+IgnoreUnrecognizedVMOptions", SHOW), 0);
}

TEST(bad_values_are_refused) {
  check_refused("-XX:MaxHeapSize=99999999999t", "takes a size");
  check_refused("-XX:NewRatio=two", "takes a whole number");
  check_refused("-XX:NewRatio=-1", "outside the allowed range");
  check_refused("-XX:MaxRAMPercentage=101", "outside the allowed range");
  check_refused("-XX:MaxRAMPercentage=nan", "takes a number");
  check_refused("-XX:+NewRatio", "Unexpected +/- setting");
  check_refused("-XX:NewRatio", "Improperly specified");
  check_refused("-Xss1k", "too small");
  check_refused("-XX:VMOptionsFile=absent", "absent");
}

TEST(flags_are_printed) {
  Outcome changed = run(CJVM, "-XX:+PrintCommandLineFlags", "-Xmx0x4000000", "-Xint", SHOW);
  assert_contains(changed.out, " -XX:MaxHeapSize=67108864 ");
  assert_contains(changed.out, " -XX:-UseCompiler ");
  assert_lacks(changed.out, "NewRatio");
  Outcome all = run("sh", "-c", CJVM " -XX:+PrintFlagsFinal -XX:NewRatio=3 -version | tr -s ' '");
  assert_contains(all.out, "\n intx NewRatio = 3 {product} {command line}\n");
  assert_contains(all.out, "\n bool HeapDumpOnOutOfMemoryError = false {manageable} {default}\n");
}

TEST(the_manual_lists_the_flags) {
  Outcome help = run(CJVM, "-XX:+Help");
  assert_contains(help.out, "| `MaxHeapSize` | 0 | ");
  const char *manual = read_text(SOURCE_DIR "/docs/cjvm.md");
  if (!text_ends_with(manual, help.out))
    fail_now("docs/cjvm.md is out of date: build the target cjvm_flag_docs");
  assert_contains(read_text(BUILD_DIR "/share/man/man1/cjvm.1"), ".TP\n.B \\-XX:MaxHeapSize=0\n");
}

TEST(bash_completes_flags) {
  Outcome outcome = run("bash", "-c",
                        ". " SOURCE_DIR
                        "/vm/launcher/share/cjvm.bash; COMP_WORDBREAKS=: COMP_LINE='cjvm -XX:+HeapDumpOnOut' "
                        "COMP_POINT=22 _cjvm " CJVM "; echo \"${COMPREPLY[*]}\"");
  assert_string_equal(outcome.out, "+HeapDumpOnOutOfMemoryError\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_production_command_line_starts_with_one_warning),
      cmocka_unit_test(a_misspelt_flag_gets_a_suggestion),
      cmocka_unit_test(bad_values_are_refused),
      cmocka_unit_test(flags_are_printed),
      cmocka_unit_test(the_manual_lists_the_flags),
      cmocka_unit_test(bash_completes_flags),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
