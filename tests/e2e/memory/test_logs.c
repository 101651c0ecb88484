#include "tests/e2e/memory/memory.h"

#define GARBAGE "-Xmx16m", "Sizes", "garbage"
#define UPTIME "^\\[[0-9]+\\.[0-9]{3}s\\]"
#define CHANGE "[0-9]+K\\([0-9]+K\\)->[0-9]+K\\([0-9]+K\\)"
#define SUMMARY " [0-9]+M->[0-9]+M\\([0-9]+M\\) [0-9]+\\.[0-9]{3}ms$"

TEST(lines_have_the_shape_of_hotspots) {
  static const char *const patterns[] = {
      UPTIME "\\[info\\]\\[gc\\] Using Parallel$",
      UPTIME "\\[info *\\]\\[gc,start *\\] GC\\(0\\) Pause Young \\(Allocation Failure\\)$",
      "\\[debug\\]\\[gc,age *\\] GC\\(0\\) Desired survivor size [0-9]+ bytes, new threshold [0-9]+ \\(max "
      "threshold 15\\)$",
      "\\[gc,heap *\\] GC\\(0\\) PSYoungGen: " CHANGE " Eden: " CHANGE " From: " CHANGE "$",
      "\\[gc,heap *\\] GC\\(0\\) ParOldGen: " CHANGE "$",
      "\\[gc,metaspace *\\] GC\\(0\\) Metaspace: " CHANGE,
      "\\[gc +\\] GC\\(0\\) Pause Young \\(Allocation Failure\\)" SUMMARY,
      "\\[gc +\\] GC\\([0-9]+\\) Pause Full \\(System.gc\\(\\)\\)" SUMMARY,
      "\\[gc,cpu *\\] GC\\(0\\) User=[0-9.]+s Sys=[0-9.]+s Real=[0-9.]+s$",
      "\\[gc,heap,exit *\\]   eden space [0-9]+K, +[0-9]+% used \\[0x",
  };
  const char *const vms[] = {HOTSPOT, CJVM};
  for (size_t vm = 0; vm < COUNT_OF(vms); vm++) {
    Outcome outcome =
        run(vms[vm], "-cp", PROGRAMS("memory"), "-XX:+UseParallelGC", "-Xlog:gc*,gc+age=trace", GARBAGE);
    for (size_t i = 0; i < COUNT_OF(patterns); i++) assert_matches(outcome.out, patterns[i]);
  }
}

TEST(older_flags_select_the_same_lines) {
  assert_lacks(run_cjvm("-verbose:gc", GARBAGE).out, "gc,heap");
  Outcome outcome = run_cjvm("-Xloggc:old.log", "-XX:+UseSerialGC", "-XX:+PrintGCDetails",
                             "-XX:+PrintTenuringDistribution", GARBAGE);
  assert_string_equal(outcome.out, "");
  const char *log = read_text(scratch_path("old.log"));
  assert_matches(log, "GC\\(0\\) DefNew: " CHANGE);
  assert_matches(log, "GC\\(0\\) - age   1: +[0-9]+ bytes, +[0-9]+ total$");
  assert_lacks(run_cjvm("-verbose:gc", "-XX:+DisableExplicitGC", GARBAGE).out, "System.gc()");
}

TEST(selections_outputs_and_decorators) {
  Outcome outcome =
      run_cjvm("-Xlog:gc*,gc+heap*=off,safepoint:stderr:utc,pid,tags", "-Xlog:gc::none", GARBAGE);
  assert_matches(outcome.err,
                 "^\\[[-0-9]{10}T[:0-9]{8}\\.[0-9]{3}\\+0000\\]\\[[0-9]+\\]\\[gc,start\\] GC\\(0\\)");
  assert_lacks(outcome.err, "gc,heap");
  assert_matches(outcome.out, "^GC\\(0\\) Pause Young");
  assert_string_equal(run_cjvm("-Xlog:gc", "-Xlog:disable", GARBAGE).out, "");
}

TEST(classes_are_logged_as_they_come_and_go) {
  Outcome outcome = run_cjvm("-verbose:class", "-XX:MaxMetaspaceSize=8m", "Exhaust", "classes");
  assert_matches(outcome.out, "\\[class,load\\] java.lang.Object source: ");
  assert_matches(outcome.out, "\\[class,unload\\] unloading class Exhaust\\$Guest 0x");
}

TEST(files_rotate_and_earlier_logs_are_kept) {
  scratch_write("kept.log", "earlier\n", 8);
  assert_status(run_cjvm("-Xlog:gc:file=kept.log", "-Xlog:gc*:turn.log::filecount=3,filesize=1k",
                         "-Xlog:gc:p%p.log", GARBAGE),
                0);
  assert_string_equal(read_text(scratch_path("kept.log.0")), "earlier\n");
  assert_contains(read_text(scratch_path("kept.log")), "Pause Full");
  assert_string_equal(scratch_files("turn*"), "turn.log turn.log.0 turn.log.1 turn.log.2 ");
  assert_in_range(strlen(read_text(scratch_path("turn.log.1"))), 1024, 1300);
  assert_matches(scratch_files("p*.log"), "^p[0-9]+\\.log $");
}

TEST(mistakes_are_named) {
  static const char *const mistakes[][2] = {
      {"-Xlog:gcc", "Invalid tag 'gcc'"},
      {"-Xlog:gc=loud", "Invalid level 'loud'"},
      {"-Xlog:gc::clock", "Invalid decorator 'clock'"},
      {"-Xlog:gc:a.log::filecount=many", "Invalid option 'filecount=many'"},
      {"-Xlog:gc:missing/a.log", "Error opening log file 'missing/a.log': No such file or directory"},
  };
  for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
    Outcome outcome = run_cjvm(mistakes[i][0], GARBAGE);
    assert_status(outcome, 1);
    assert_contains(outcome.out, mistakes[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lines_have_the_shape_of_hotspots),
      cmocka_unit_test(older_flags_select_the_same_lines),
      cmocka_unit_test(selections_outputs_and_decorators),
      cmocka_unit_test(classes_are_logged_as_they_come_and_go),
      cmocka_unit_test(files_rotate_and_earlier_logs_are_kept),
      cmocka_unit_test(mistakes_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
