// The installed programs find each other and do their main jobs, even after the prefix has moved.
#include "tests/support/process.h"
#include "tests/support/test.h"

static int install(void **state UNUSED) {
  assert_status(run(CMAKE, "--install", BUILD_DIR, "--prefix", "first"), 0);
  assert_status(run("mv", "first", "a prefix"), 0);
  assert_status(run(JDK_HOME "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-g", "-d", ".",
                    "a prefix/share/doc/cjvm/examples/Leak.java"),
                0);
  return 0;
}

TEST(cjvm_dumps_a_leak_that_cjmat_finds) {
  assert_status(run("ln", "-s", "a prefix/bin/cjvm", "linked"), 0);
  Outcome died =
      run("./linked", "-Xmx20m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=leak.hprof", "Leak");
  assert_contains(died.err, "OutOfMemoryError");
  Outcome analysed = run("a prefix/bin/cjmat", "leak.hprof");
  assert_status(analysed, 0);
  assert_contains(analysed.out, "Leak");
  assert_contains(read_text(scratch_path("leak.cjmat/suspect-1.svg")), "<svg");
}

TEST(cjdb_runs_the_installed_vm) {
  Outcome outcome = run("a prefix/bin/cjdb", "--batch", "-ex", "break Leak.main", "-ex", "run", "-ex",
                        "print ProcessHandle.current().info().command().get()", "Leak");
  assert_status(outcome, 0);
  assert_contains(outcome.out, "Breakpoint 1, Leak.main");
  assert_contains(outcome.out, "/a prefix/bin/cjvm");
}

TEST(each_program_has_a_manual_page_and_completes_its_options) {
  static const char *const cases[][3] = {{"cjvm", "--add-mod", "--add-modules\n"},
                                         {"cjdb", "--bat", "--batch\n"},
                                         {"cjmat", "--form", "--format\n"}};
  const char *script = "source \"a prefix/share/bash-completion/completions/$0\";"
                       "COMP_WORDS=($0 $1) COMP_CWORD=1 COMP_LINE=\"$0 $1\" COMP_POINT=99;"
                       "_$0 \"a prefix/bin/$0\"; echo \"${COMPREPLY[0]}\"";
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *program = cases[i][0];
    assert_contains(read_text(scratch_path(format_text("a prefix/share/man/man1/%s.1", program))),
                    ".SH EXAMPLES");
    assert_string_equal(run("bash", "-c", script, program, cases[i][1]).out, cases[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cjvm_dumps_a_leak_that_cjmat_finds),
      cmocka_unit_test(cjdb_runs_the_installed_vm),
      cmocka_unit_test(each_program_has_a_manual_page_and_completes_its_options),
  };
  return cmocka_run_group_tests(tests, install, NULL);
}
