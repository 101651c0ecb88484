// A real JNI library, a real embedder and the foreign function API, on each JDK, with HotSpot as the oracle.
#include "tests/support/jdks.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <signal.h>
#include <sys/stat.h>

#define NATIVE_DIR BUILD_DIR "/tests/native"
#define NATIVES \
  "--enable-native-access=ALL-UNNAMED", "-Djava.library.path=" NATIVE_DIR, "-cp", PROGRAMS("jni"), "Natives"
#define LIBJVM BUILD_DIR "/lib/cjvm/libjvm.so"

static void check_same(Outcome ours, Outcome theirs, const char *last_words) {
  assert_contains(theirs.out, last_words);
  assert_status(ours, theirs.status);
  assert_string_equal(ours.out, theirs.out);
}

TEST(a_library_behaves_as_on_hotspot) {
  Outcome expected = run(HOTSPOT, NATIVES, "3");
  each_jdk (jdk) check_same(run(CJVM_ON(jdk), NATIVES, "3"), expected, "unregistered threw");
  check_same(run(CJVM, "-Xcomp", NATIVES, "3"), expected, "unregistered threw");
  check_same(run(CJVM, "-XX:+StressGC", "-XX:StressGCInterval=23", NATIVES, "3"), expected,
             "unregistered threw");
}

TEST(deleted_local_references_are_reused) {
  assert_contains(run(CJVM, NATIVES, "5000000").out, "churn: 2\n");
}

TEST(an_embedder_creates_uses_and_destroys_the_vm) {
  setenv("ASAN_OPTIONS", "detect_leaks=0", true);
  const char *embedder = NATIVE_DIR "/jni_embedder";
  each_jdk (jdk) {
    Outcome outcome = run("env", format_text("JAVA_HOME=%s", jdk->home), embedder, LIBJVM, PROGRAMS("jni"));
    assert_status(outcome, 128 + SIGTERM);
    assert_string_equal(outcome.out,
                        "1 VM, the same: 1\nenv 1, bad version -3\nhello world on main\nreturned 5\n"
                        "a second VM: -5\noutlived main\nshutdown hook\n"
                        "detached 0, destroyed 0, 0 left\n");
  }
  Outcome exited = run(embedder, LIBJVM, PROGRAMS("jni"), "exit");
  assert_status(exited, 7);
  assert_contains(exited.out, "exit hook 7\n");
}

TEST(a_crash_leaves_a_private_report_and_runs_the_command) {
  if (SANITIZED) skip();
  Outcome outcome = run(CJVM, "-XX:ErrorFile=crash.log", "-XX:OnError=echo first;grep -c pid=%p, crash.log",
                        NATIVES, "crash");
  assert_status(outcome, 134);
  assert_contains(outcome.err, "The full report is in crash.log");
  assert_contains(outcome.out, "\nfirst\n");
  assert_contains(outcome.out, "\n1\n");
  const char *report = read_text(scratch_path("crash.log"));
  assert_contains(report, "SIGSEGV at address 0x0");
  assert_contains(report, "Java_Natives_crash");
  assert_contains(report, "native_call+");
  assert_contains(report, "Natives.crash()V (native)\n  Natives.main([Ljava/lang/String;)V+");
  assert_contains(report, "in native code \"main\"");
  struct stat file;
  require(stat(scratch_path("crash.log"), &file) == 0);
  assert_int_equal(file.st_mode & 0777, 0600);
}

TEST(newer_programs_behave_as_on_hotspot) {
  bool ran = false;
  each_jdk (jdk) {
    if (jdk->release < 21) continue;
    ran = true;
    assert_status(run(format_text("%s/bin/javac", jdk->home), "-J-XX:TieredStopAtLevel=1", "--enable-preview",
                      format_text("--source=%u", jdk->release), "-d", "newer",
                      SOURCE_DIR "/tests/programs/newer/Foreign.java",
                      SOURCE_DIR "/tests/programs/newer/Modern.java"),
                  0);
#define NEWER "--enable-preview", "--enable-native-access=ALL-UNNAMED", "-cp", "newer"
#define FOREIGN NEWER, "Foreign", NATIVE_DIR "/libjni_fixture.so"
    check_same(run(CJVM_ON(jdk), FOREIGN), run(jdk->java, FOREIGN), "daemon true\n");
    check_same(run(CJVM_ON(jdk), NEWER, "Modern"), run(jdk->java, NEWER, "Modern"), "TERMINATED\n");
  }
  if (!ran) skip();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_library_behaves_as_on_hotspot),
      cmocka_unit_test(deleted_local_references_are_reused),
      cmocka_unit_test(an_embedder_creates_uses_and_destroys_the_vm),
      cmocka_unit_test(a_crash_leaves_a_private_report_and_runs_the_command),
      cmocka_unit_test(newer_programs_behave_as_on_hotspot),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
