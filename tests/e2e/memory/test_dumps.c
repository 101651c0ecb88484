// Heap dumps, as VisualVM's library reads them.
#include "tests/e2e/memory/memory.h"

#include <sys/stat.h>

#define SPECIMEN "Watched$Specimen"
#define LITTER "Watched$Litter"
#define DUMP_ON_ERROR "-Xmx12m", "-XX:+HeapDumpOnOutOfMemoryError"

static const char *read_dump(const char *name, const char *first_class, const char *second_class) {
  Outcome outcome = run(HOTSPOT, "-XX:TieredStopAtLevel=1", "-cp", PROGRAMS("dump_reader") ":" VISUALVM_HEAP,
                        "ReadDump", name, first_class, second_class);
  assert_status(outcome, 0);
  assert_contains(outcome.out, "vm cjvm\n");
  assert_lacks(outcome.out, "dangling");
  return outcome.out;
}

static unsigned permissions_of(const char *name) {
  struct stat status;
  require(stat(scratch_path(name), &status) == 0);
  return status.st_mode & 0777;
}

TEST(running_out_of_memory_leaves_a_private_dump) {
  Outcome outcome = run_cjvm(DUMP_ON_ERROR, "-Xint", "Leak");
  assert_status(outcome, 1);
  assert_matches(
      outcome.out,
      "^java.lang.OutOfMemoryError: Java heap space\nDumping heap to java_pid[0-9]+\\.hprof \\.\\.\\.\n"
      "Heap dump file created \\[[0-9]+ bytes in [0-9]+\\.[0-9]{3} secs\\]$");
  const char *files = scratch_files("java_pid*"), *name = format_text("%.*s", (int)strlen(files) - 1, files);
  assert_int_equal(permissions_of(name), 0600);
  const char *seen = read_dump(name, NULL, NULL);
  assert_matches(seen,
                 "^stack \\[java.lang.OutOfMemoryError.<init>\\(.*, Leak.main\\(Leak.java:[0-9]+\\)\\]$");
  assert_matches(seen, "^local java.lang.StringBuilder in main$");
}

TEST(only_the_first_error_dumps_and_nothing_is_overwritten) {
  require(mkdir(scratch_path("folder"), 0700) == 0);
  assert_status(
      run_cjvm(DUMP_ON_ERROR, "-XX:HeapDumpPath=folder", "-XX:HeapDumpGzipLevel=1", "Exhaust", "arrays"), 0);
  assert_matches(scratch_files("folder/*"), "^java_pid[0-9]+\\.hprof\\.gz $");
  assert_status(run("sh", "-c", "gzip -t folder/*"), 0);

  scratch_write("precious", "mine", 4);
  Outcome refused = run_cjvm(DUMP_ON_ERROR, "-XX:HeapDumpPath=precious", "Exhaust", "arrays");
  assert_contains(refused.out, "Unable to create precious: File exists\n");
  assert_contains(refused.out, "usable");
  assert_string_equal(read_text(scratch_path("precious")), "mine");
}

static void assert_shows_watched(const char *name, int litter_count) {
  const char *seen = read_dump(name, SPECIMEN, LITTER);
  assert_matches(seen, "^1234 of Watched\\$Specimen\n"
                       "\\[b=-2, c=c, d=2.5, f=1.5, i=[0-9]+, j=1099511627776, s=-4, text=java.lang.String, "
                       "z=true\\] reachable$");
  assert_matches(seen, format_text("^%d of Watched\\$Litter$", litter_count));
  assert_matches(seen, "^stack \\[Watched.lockThenMonitor\\(Watched.java:");
  assert_int_equal(permissions_of(name), 0600);
}

TEST(a_forked_dump_finds_the_live_objects_without_a_collection) {
  Outcome outcome = run_cjvm("-verbose:gc", "Watched", TOOL("jmap"), "-dump:live,file=live.hprof", "PID", ";",
                             TOOL("jcmd"), "PID", "GC.heap_dump", "-all", "all.hprof");
  assert_lacks(outcome.out, "GC(1)");
  assert_shows_watched("live.hprof", 0);
  assert_shows_watched("all.hprof", 77);
}

TEST(a_dump_in_place_collects_first_and_may_be_told_to_overwrite) {
  scratch_write("here.hprof", "old", 3);
  Outcome outcome = run_cjvm("-verbose:gc", "-XX:-ForkHeapDumps", "Watched", TOOL("jcmd"), "PID",
                             "GC.heap_dump", "-overwrite", "here.hprof");
  assert_contains(outcome.out, "Pause Full (Heap Dump Initiated GC)");
  assert_shows_watched("here.hprof", 0);
}

TEST(a_failed_write_is_reported_and_leaves_no_file) {
  const char *limited = "ulimit -f 1000; exec \"$@\"";
  Outcome forked = run("sh", "-c", limited, "sh", CJVM, "-cp", PROGRAMS("memory"), "Watched", TOOL("jmap"),
                       "-dump:file=cut.hprof", "PID", ";", "echo", "unharmed");
  assert_matches(forked.out, "^Unable to write .*/cut.hprof: File too large\nstatus 0\nunharmed$");
  Outcome in_place = run("sh", "-c", limited, "sh", CJVM, "-cp", PROGRAMS("memory"), DUMP_ON_ERROR,
                         "-XX:HeapDumpPath=cut.hprof", "Exhaust", "arrays");
  assert_matches(in_place.out, "^Unable to write cut.hprof: File too large$");
  assert_contains(in_place.out, "usable");
  assert_string_equal(scratch_files("cut*"), "");
}

TEST(full_collections_can_be_dumped_before_and_after) {
  Outcome outcome = run_cjvm("-XX:+HeapDumpBeforeFullGC", "-XX:+HeapDumpAfterFullGC",
                             "-XX:HeapDumpPath=gc.hprof", "Watched", "true");
  assert_status(outcome, 0);
  assert_string_equal(scratch_files("gc.hprof*"), "gc.hprof gc.hprof.1 ");
  assert_contains(read_dump("gc.hprof", SPECIMEN, NULL), "1234 of");
  assert_contains(read_dump("gc.hprof.1", SPECIMEN, NULL), "1234 of");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(running_out_of_memory_leaves_a_private_dump),
      cmocka_unit_test(only_the_first_error_dumps_and_nothing_is_overwritten),
      cmocka_unit_test(a_forked_dump_finds_the_live_objects_without_a_collection),
      cmocka_unit_test(a_dump_in_place_collects_first_and_may_be_told_to_overwrite),
      cmocka_unit_test(a_failed_write_is_reported_and_leaves_no_file),
      cmocka_unit_test(full_collections_can_be_dumped_before_and_after),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
