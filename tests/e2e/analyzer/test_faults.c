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

TEST(other_programs_cannot_change_a_database) {
  cjmat(write_sample("sealed.hprof", (Sample){0}));
  assert_contains(run("sqlite3", "sealed.cjmat/heap.db", "DELETE FROM suspects").err, "readonly");
  assert_string_equal(checked_output(run("sqlite3", "sealed.cjmat/heap.db", "PRAGMA integrity_check")),
                      "ok\n");
}

// Unpacks the database that release 0.1.0 made of the usual sample, as if it had been made of this copy.
static void plant_format_2(const char *folder, const char *plain, bool piped) {
  struct stat info;
  require(stat(plain, &info) == 0);
  const char *identity =
      format_text("%llu %lld %ld.%09ld %ld.%09ld", (unsigned long long)info.st_ino, (long long)info.st_size,
                  info.st_mtim.tv_sec, info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
  assert_status(run("sh", "-c", "mkdir -p $0 && gzip -dc \"$1\" > $0/heap.db", folder,
                    SOURCE_DIR "/tests/e2e/analyzer/format-2.db.gz"),
                0);
  const char *sql =
      format_text("REPLACE INTO summary VALUES ('path', '%s'), ('identity', '%s'), ('plain_identity', '%s'),"
                  " ('unpacked', %d); PRAGMA user_version",
                  piped ? "-" : plain, piped ? "" : identity, identity, piped);
  assert_string_equal(checked_output(run("sqlite3", format_text("%s/heap.db", folder), sql)), "2\n");
  const char *count_one_transaction = "printf '\\1' | dd of=$0/heap.db bs=1 seek=27 conv=notrunc";
  assert_status(run("sh", "-c", count_one_transaction, folder), 0);
}

TEST(a_database_of_format_2_is_rebuilt_however_it_is_named) {
  const char *dump = write_sample("old.hprof", (Sample){0});
  static const char *const names[] = {"old.hprof", "old.cjmat", "old.cjmat/heap.db"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    plant_format_2("old.cjmat", dump, false);
    assert_string_equal(query(names[i], COUNT_ITEMS), "2000");
    assert_string_equal(checked_output(run("sqlite3", "old.cjmat/heap.db", "PRAGMA user_version")), "3\n");
  }
  assert_lacks(checked_output(run("ls", "old.cjmat")), "format-2");
  assert_status(run("mkdir", "piped"), 0);
  plant_format_2("piped", write_sample("piped/unpacked.hprof", (Sample){0}), true);
  assert_contains(cjmat("piped"), "Cache.entries");
}

TEST(what_users_added_to_a_database_of_format_2_is_kept) {
  const char *dump = write_sample("noted.hprof", (Sample){0});
  static const char *const names[] = {"noted.hprof", "noted.cjmat"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    assert_status(run("rm", "-rf", "noted.cjmat"), 0);
    plant_format_2("noted.cjmat", dump, false);
    assert_status(run("sqlite3", "noted.cjmat/heap.db", "CREATE TABLE notes AS SELECT 'mine'"), 0);
    Outcome outcome = run(CJMAT, names[i]);
    assert_contains(checked_output(outcome), "Cache.entries");
    assert_contains(outcome.err, "heap-format-2.db");
    assert_string_equal(checked_output(run("sqlite3", "noted.cjmat/heap-format-2.db", "SELECT * FROM notes")),
                        "mine\n");
  }
}

TEST(another_programs_database_is_left_alone) {
  assert_status(shell("mkdir theirs && sqlite3 theirs/heap.db 'CREATE TABLE precious (x)'"), 0);
  assert_fails_with(run(CJMAT, write_sample("mine.hprof", (Sample){0}), "-o", "theirs"), "not cjmat's");
}

// Permissions do not bind root, who runs it as nobody.
TEST(beside_a_dump_in_a_read_only_folder_the_cache_is_used) {
  assert_status(shell("mkdir fixed && mkdir -m 777 home && chmod 755 . && cp \"$0\" cjmat"), 0);
  write_sample("fixed/fixed.hprof", (Sample){0});
  const char *user = geteuid() ? "" : "setpriv --reuid 65534 --regid 65534 --clear-groups";
  Outcome outcome = shell(format_text(
      "chmod 555 fixed fixed/* && env -u XDG_CACHE_HOME HOME=$PWD/home %s ./cjmat fixed/fixed.hprof;"
      " status=$?; chmod 755 fixed; exit $status",
      user));
  assert_contains(checked_output(outcome), "/home/.cache/cjmat/fixed-");
  assert_string_equal(checked_output(run("ls", "fixed")), "fixed.hprof\n");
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
      cmocka_unit_test(other_programs_cannot_change_a_database),
      cmocka_unit_test(a_database_of_format_2_is_rebuilt_however_it_is_named),
      cmocka_unit_test(what_users_added_to_a_database_of_format_2_is_kept),
      cmocka_unit_test(another_programs_database_is_left_alone),
      cmocka_unit_test(beside_a_dump_in_a_read_only_folder_the_cache_is_used),
      cmocka_unit_test(too_little_memory_is_worked_around),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
