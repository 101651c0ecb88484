// The JDK's own tools, which Watched runs on itself.
#include "tests/e2e/memory/memory.h"

#include "tests/support/jdks.h"

#include <unistd.h>

TEST(jstack_shows_stacks_locks_and_the_deadlock) {
  const char *out = run_cjvm("Watched", TOOL("jstack"), "-l", "PID").out;
  assert_matches(out,
                 "^\"first\" #[0-9]+ daemon prio=5 .* nid=0x[0-9a-f]+ waiting on condition .*\n"
                 "   java.lang.Thread.State: WAITING \\(parking\\)\n"
                 "\tat jdk.internal.misc.Unsafe.park\\(java.base@.*/Native Method\\)\n"
                 "\t- parking to wait for  <0x[0-9a-f]{16}> \\(a java.util.concurrent.locks.ReentrantLock");
  assert_matches(
      out, "^\tat Watched.monitorThenLock\\(Watched.java:29\\)\n\t- locked <0x.*> \\(a java.lang.Object\\)$");
  assert_matches(out,
                 "BLOCKED \\(on object monitor\\)\n\tat Watched.lockThenMonitor.*\n\t- waiting to lock <0x");
  assert_matches(out, "Locked ownable synchronizers:\n\t- <0x.*ReentrantLock\\$NonfairSync\\)$");
  assert_contains(out, "which is held by \"second\\u001b[2J\"");
  assert_contains(out, "\nFound 1 deadlock.\n");
}

TEST(jmap_counts_all_objects_or_the_live_ones) {
  const char *all = run_cjvm("Watched", TOOL("jmap"), "-histo", "PID").out;
  assert_matches(all, "^ +[0-9]+: +77 +1232  Watched\\$Litter$");
  const char *live = run_cjvm("Watched", TOOL("jmap"), "-histo:live", "PID").out;
  assert_matches(live, "^ +[0-9]+: +1234 +59232  Watched\\$Specimen$");
  assert_matches(live, "  java.lang.String \\(java.base@[0-9]");
  assert_lacks(live, "Litter");
}

TEST(jps_and_jstat_read_the_counters) {
  const char *out = run_cjvm("-Xmn10m", "-Dmarker=1", "Watched", "sleep", "0.2", ";", TOOL("jstat"), "-gc",
                             "PID", ";", TOOL("jps"), "-v")
                        .out;
  assert_matches(out,
                 "^ +1024[.,]0 +1024[.,]0 +0[.,]0 +0[.,]0 +8192[.,]0 .* - +- +0 +0[.,]000 +1 +0[.,][0-9]+ ");
  assert_matches(out, "^[0-9]+ Watched -Xmn10m -Dmarker=1$");
}

TEST(jinfo_reads_and_sets_flags) {
  const char *out = run_cjvm("-Dmarker=1", "Watched", TOOL("jinfo"), "-flag", "HeapDumpPath=there", "PID",
                             ";", TOOL("jinfo"), "PID", ";", TOOL("jinfo"), "-flag", "NewRatio", "PID")
                        .out;
  assert_matches(out, "^marker=1$");
  assert_matches(out, "^VM Flags:\n.*-XX:HeapDumpPath=there ");
  assert_matches(out, "^jvm_args: -Dmarker=1$");
  assert_matches(out, "^-XX:NewRatio=2$");
}

TEST(jcmd_runs_commands_and_explains_mistakes) {
  static const char script[] =
      "help\nhelp GC.heap_dump\nVM.log what=gc decorators=none\nGC.run\nGC.heap_info\n"
      "GC.finalizer_info\nVM.classloader_stats\n"
      "VM.set_flag NewRatio 3\n";
  scratch_write("commands", script, sizeof script - 1);
  Outcome outcome = run_cjvm("Watched", TOOL("jcmd"), "PID", "-f", "commands", ";", TOOL("jcmd"), "PID",
                             "Thread.print", "-x");
  assert_matches(outcome.out, "^Thread.print$");
  assert_matches(outcome.out, "^Syntax: GC.heap_dump <filename> \\[-all\\]");
  assert_matches(outcome.out, "^GC\\(1\\) Pause Full \\(Diagnostic Command\\)");
  assert_matches(outcome.out, "^  eden space [0-9]+K");
  assert_matches(outcome.out, "^No instances waiting for finalization found$");
  assert_matches(
      outcome.out,
      "^0x[0-9a-f]{16}  0x[0-9a-f]{16} +[0-9]+ +[0-9]+  jdk.internal.loader.ClassLoaders.AppClassLoader$");
  assert_contains(outcome.err, "flag 'NewRatio' cannot be changed");
  assert_contains(outcome.err, "Unknown argument '-x' in diagnostic command.");
}

TEST(every_jdk_can_attach_and_be_attached_to) {
  each_jdk (jdk) {
    Outcome outcome = run_cjvm("Watched", format_text("%s/bin/jcmd", jdk->home), "PID", "VM.version");
    assert_contains(outcome.out, "cjvm version " CJ_VERSION);
    outcome = run(CJVM_ON(jdk), "-cp", PROGRAMS("memory"), "Watched", format_text("%s/bin/jstack", jdk->home),
                  "PID");
    assert_contains(outcome.out, "Found 1 deadlock.");
  }
}

TEST(the_quit_signal_prints_the_state) {
  const char *out =
      run_cjvm("-XX:+PrintClassHistogram", "-XX:+HeapDumpOnCtrlBreak", "-XX:HeapDumpPath=quit.hprof",
               "Watched", "sh", "-c", "kill -3 PID; until [ -e quit.hprof ]; do sleep 0.02; done")
          .out;
  assert_matches(out, "^Full thread dump cjvm ");
  assert_matches(out, "^Found 1 deadlock.\n\nHeap$");
  assert_matches(out, "1234 +59232  Watched\\$Specimen$");
}

TEST(the_socket_and_counters_are_private_and_go_at_exit) {
  const char *script = "until [ -e /tmp/hsperfdata_$(id -un)/PID ]; do sleep 0.02; done;"
                       "stat -c '%a %n' /tmp/.java_pidPID /tmp/hsperfdata_$(id -un)/PID";
  const char *out = run_cjvm("-XX:+StartAttachListener", "Watched", "sh", "-c", script).out;
  assert_matches(out, "^600 /tmp/.java_pid[0-9]+\n600 /tmp/hsperfdata_.*\nstatus 0$");
  for (const char *path = out; (path = strstr(path, "/tmp/")); path++)
    assert_int_equal(access(format_text("%.*s", (int)strcspn(path, "\n"), path), F_OK), -1);
}

TEST(attaching_can_be_disabled) {
  Outcome outcome = run_cjvm("-XX:+DisableAttachMechanism", "Watched", "sleep", "0.2", ";", TOOL("jcmd"),
                             "PID", "VM.version");
  assert_contains(outcome.err, "The VM does not support the attach mechanism");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(jstack_shows_stacks_locks_and_the_deadlock),
      cmocka_unit_test(jmap_counts_all_objects_or_the_live_ones),
      cmocka_unit_test(jps_and_jstat_read_the_counters),
      cmocka_unit_test(jinfo_reads_and_sets_flags),
      cmocka_unit_test(jcmd_runs_commands_and_explains_mistakes),
      cmocka_unit_test(every_jdk_can_attach_and_be_attached_to),
      cmocka_unit_test(the_quit_signal_prints_the_state),
      cmocka_unit_test(the_socket_and_counters_are_private_and_go_at_exit),
      cmocka_unit_test(attaching_can_be_disabled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
