// Whatever goes wrong, no database is left behind that a later run would trust.
#include "tests/e2e/analyzer/dumps.h"

#include <sys/stat.h>
#include <unistd.h>

#define COUNT_ITEMS "SELECT count(*) FROM objects WHERE class = 'Item'"
#define shell(script) run("sh", "-c", script, CJMAT)

static ino_t database_inode(const char *folder) {
  struct stat info;
  require(stat(scratch_path(format_text("%s/heap.db", folder)), &info) == 0);
  return info.st_ino;
}

TEST(a_database_is_reused_until_its_dump_is_replaced) {
  const char *dump = write_sample("reused.hprof", (Sample){.field_name = "before"});
  cjmat(dump);
  assert_status(shell("ln reused.cjmat/heap.db first.db && cp -p reused.hprof old.hprof"), 0);
  ino_t first = database_inode("reused.cjmat");
  cjmat("histogram", dump);
  assert_int_equal(database_inode("reused.cjmat"), first);
  write_sample("reused.hprof", (Sample){.field_name = "behind"});
  assert_status(shell("touch -r old.hprof reused.hprof"), 0);
  assert_fails_with(run(CJMAT, "reused.cjmat"), "has changed");
  assert_contains(cjmat(dump), "Cache.behind");
}

TEST(a_full_disk_is_an_error_that_leaves_nothing) {
  write_sample("full.hprof", (Sample){.items = 200000, .item_bytes = 8});
  write_sample("full.gz", (Sample){.gzip_blocks = true});
  assert_fails_with(shell("ulimit -f 1000; \"$0\" full.hprof -o full"), "cannot write");
  assert_fails_with(shell("ulimit -f 1000; \"$0\" full.hprof -o full --max-memory 16M"),
                    "cannot make a work file");
  assert_fails_with(shell("ulimit -f 1000; \"$0\" full.gz -o full"), "cannot write the unpacked dump");
  assert_string_equal(checked_output(run("ls", "-A", "full")), "");
  assert_fails_with(shell("\"$0\" histogram full.hprof > /dev/full"), "cannot write to standard output");
}

// The signal comes as soon as the database has been started.
static void stop_while_building(const char *signal_name) {
  const char *script =
      "signal=$1; rm -rf stopped; \"$0\" stopped.hprof -o stopped > /dev/null &"
      " until [ -e \"$1\" ] || ! kill -0 $!; do set -- stopped/heap.db*; done; kill -$signal $!; wait";
  assert_status(run("sh", "-c", script, CJMAT, signal_name), 0);
}

TEST(a_killed_run_is_not_trusted_and_its_remains_are_cleared) {
  write_sample("stopped.hprof", (Sample){.items = 500000, .item_bytes = 8});
  stop_while_building("TERM");
  assert_lacks(checked_output(run("ls", "stopped")), "partial");
  stop_while_building("KILL");
  assert_contains(cjmat("sql", "stopped.hprof", "-o", "stopped", COUNT_ITEMS), "500000");
  assert_lacks(checked_output(run("ls", "stopped")), "partial");
}

TEST(runs_at_the_same_time_agree) {
  write_sample("busy.hprof", (Sample){.items = 100000, .item_bytes = 8});
  assert_status(
      shell("for n in 1 2 3; do \"$0\" busy.hprof > busy$n & done; wait; cmp busy1 busy2 && cmp busy1 busy3"),
      0);
  assert_contains(read_text(scratch_path("busy1")), "Cache.entries");
}

TEST(a_damaged_database_is_replaced_or_reported) {
  const char *dump = write_sample("damaged.hprof", (Sample){0});
  cjmat(dump);
  assert_status(run("sqlite3", "damaged.cjmat/heap.db",
                    "UPDATE cj_chunks SET data = randomblob(length(data)) WHERE name = 'descendants'"),
                0);
  Outcome outcome = run(CJMAT, dump);
  assert_fails_with(outcome, "was damaged");
  assert_lacks(outcome.out, "Nothing looks like a leak");
  assert_string_equal(query(dump, COUNT_ITEMS), "2000");
  assert_status(shell("truncate -s 40000 damaged.cjmat/heap.db"), 0);
  assert_string_equal(query(dump, COUNT_ITEMS), "2000");
  assert_status(shell("echo nonsense > damaged.cjmat/heap.db"), 0);
  assert_string_equal(query(dump, COUNT_ITEMS), "2000");
}

TEST(another_programs_database_is_left_alone) {
  assert_status(shell("mkdir theirs && sqlite3 theirs/heap.db 'CREATE TABLE precious (x)'"), 0);
  assert_fails_with(run(CJMAT, write_sample("mine.hprof", (Sample){0}), "-o", "theirs"), "not cjmat's");
}

// Permissions do not bind root, so a file in the folder's place stands in for them.
TEST(where_no_folder_can_be_made_the_cache_is_used) {
  const char *dump = write_sample("fixed.hprof", (Sample){0});
  scratch_write("fixed.cjmat", "", 0);
  Outcome outcome = run("env", format_text("XDG_CACHE_HOME=%s", scratch_path("cache")), CJMAT, dump);
  assert_contains(checked_output(outcome), "/cache/cjmat/fixed-");
}

TEST(too_little_memory_is_worked_around) {
  const char *dump = write_sample("tight.hprof", (Sample){.items = 300000, .item_bytes = 8});
  const char *sql = "SELECT count(*), sum(retained), sum(dominator) FROM objects";
  assert_string_equal(cjmat("sql", dump, sql, "-o", "tight", "--max-memory", "16M"), cjmat("sql", dump, sql));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_database_is_reused_until_its_dump_is_replaced),
      cmocka_unit_test(a_full_disk_is_an_error_that_leaves_nothing),
      cmocka_unit_test(a_killed_run_is_not_trusted_and_its_remains_are_cleared),
      cmocka_unit_test(runs_at_the_same_time_agree),
      cmocka_unit_test(a_damaged_database_is_replaced_or_reported),
      cmocka_unit_test(another_programs_database_is_left_alone),
      cmocka_unit_test(where_no_folder_can_be_made_the_cache_is_used),
      cmocka_unit_test(too_little_memory_is_worked_around),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
