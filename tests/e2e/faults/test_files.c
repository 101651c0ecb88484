// A full disk, or a kill, at each step of writing each of the VM's files. None is left that looks whole but
// is not.
#include "tests/e2e/faults/faults.h"

#include <signal.h>
#include <unistd.h>

#define NO_COUNTERS "-XX:-UsePerfData"
#define FULL "No space left on device"
enum { KILLED = 128 + SIGKILL };

static const char *const dump_modes[] = {"-XX:+ForkHeapDumps", "-XX:-ForkHeapDumps"};

static const char *listing(const char *folder) { return run("ls", folder).out; }

static void renew(const char *folder) {
  assert_status(run("rm", "-rf", folder), 0);
  assert_status(run("mkdir", folder), 0);
}

static void assert_is_whole_dump(const char *path) {
  Outcome analysed = run(CJMAT, "--format", "json", "-o", "analysis", path);
  assert_status(analysed, 0);
  assert_contains(analysed.out, "\"truncated\": false");
}

TEST(a_dump_that_fills_the_disk_is_reported_and_removed) {
  for (size_t mode = 0; mode < COUNT_OF(dump_modes); mode++) {
    renew("full");
    for (int step = 1;; step++) {
      Outcome outcome = run_with_fault("disk", step, NO_COUNTERS, dump_modes[mode], "Dumper", "full/a.hprof");
      assert_contains(outcome.out, "unharmed");
      if (strstr(outcome.out, "dumped")) {
        assert_true(step > 3);
        break;
      }
      assert_contains(outcome.out, "full/a.hprof: " FULL);
      assert_string_equal(listing("full"), "");
    }
    assert_is_whole_dump("full/a.hprof");
  }
}

TEST(a_compressed_dump_at_an_out_of_memory_error_may_fill_it_too) {
  renew("gzip");
  Outcome outcome = run_with_fault("disk", 1, NO_COUNTERS, "-Xmx8m", "-XX:+HeapDumpOnOutOfMemoryError",
                                   "-XX:HeapDumpGzipLevel=1", "-XX:HeapDumpPath=gzip", "Dumper");
  assert_contains(outcome.out, FULL);
  assert_contains(outcome.err, "java.lang.OutOfMemoryError: Java heap space");
  assert_string_equal(listing("gzip"), "");
}

TEST(the_program_outlives_a_killed_writer) {
  renew("child");
  for (int step = 1;; step++) {
    Outcome outcome = run_with_fault("kill", step, NO_COUNTERS, "Dumper", "child/a.hprof");
    assert_contains(outcome.out, "unharmed");
    if (strstr(outcome.out, "dumped")) {
      assert_true(step > 3);
      break;
    }
    assert_contains(outcome.out, "the writing process was killed");
    assert_string_equal(listing("child"), "");
  }
}

TEST(a_killed_vm_leaves_only_a_file_that_is_called_partial) {
  for (int step = 1;; step++) {
    renew("killed");
    Outcome outcome =
        run_with_fault("kill", step, NO_COUNTERS, "-XX:-ForkHeapDumps", "Dumper", "killed/a.hprof");
    if (!fault_struck(outcome)) {
      assert_true(step > 3);
      break;
    }
    assert_status(outcome, KILLED);
    assert_string_equal(listing("killed") + strlen("a.hprof.XXXXXX"), ".partial\n");
  }
  assert_is_whole_dump("killed/a.hprof");
}

TEST(a_dump_does_without_a_child_and_threads) {
  renew("alone");
  // The program's own threads come first.
  for (int step = 1; access(scratch_path("alone/a.hprof"), F_OK) != 0; step++)
    assert_true(fault_struck(run_with_fault("thread", step, "-Xint", "Dumper", "alone/a.hprof")));
  assert_is_whole_dump("alone/a.hprof");
}

TEST(a_log_that_fills_the_disk_says_so_once) {
  Outcome outcome = run_with_fault("disk", 3, NO_COUNTERS, "-Xlog:gc*:gc.log::filesize=1k", "Workout");
  assert_status(outcome, 0);
  assert_string_equal(outcome.err,
                      "[fault]\ncjvm: warning: lines are missing from the log gc.log: " FULL "\n");
  assert_contains(read_text(scratch_path("gc.log")), "Using ");
}

TEST(counters_that_find_no_room_are_not_published) {
  const char *program =
      "class Wait { public static void main(String[] a) throws Exception { Thread.sleep(300);"
      "System.out.println(new java.io.File(\"/tmp/hsperfdata_\" + System.getProperty("
      "\"user.name\"), \"\" + ProcessHandle.current().pid()).exists()); } }";
  const char *source = scratch_write("Wait.java", program, strlen(program));
  assert_string_equal(run(CJVM, source).out, "true\n");
  Outcome outcome = run_with_fault("disk", 1, source);
  assert_true(fault_struck(outcome));
  assert_string_equal(outcome.out, "false\n");
}

TEST(an_archive_is_replaced_whole_or_not_at_all) {
  renew("archive");
  scratch_write("archive/a", "old", 3);
#define DUMP "-Xshare:dump", "-XX:SharedArchiveFile=archive/a", "-XX:SharedClassListFile=/dev/null"
  for (int step = 1; step <= 3; step++) {
    Outcome full = run_with_fault("disk", step, DUMP);
    assert_status(full, 1);
    assert_contains(full.out, FULL);
    assert_string_equal(listing("archive"), "a\n");
  }
  for (int step = 1; step <= 3; step++) assert_status(run_with_fault("kill", step, DUMP), KILLED);
  assert_string_equal(read_text(scratch_path("archive/a")), "old");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_dump_that_fills_the_disk_is_reported_and_removed),
      cmocka_unit_test(a_compressed_dump_at_an_out_of_memory_error_may_fill_it_too),
      cmocka_unit_test(the_program_outlives_a_killed_writer),
      cmocka_unit_test(a_killed_vm_leaves_only_a_file_that_is_called_partial),
      cmocka_unit_test(a_dump_does_without_a_child_and_threads),
      cmocka_unit_test(a_log_that_fills_the_disk_says_so_once),
      cmocka_unit_test(counters_that_find_no_room_are_not_published),
      cmocka_unit_test(an_archive_is_replaced_whole_or_not_at_all),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
