// An installation without an archive for the JDK in use makes one for each user.
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <unistd.h>

// Runs a copy of the VM that has no archive, in a home of the test's own.
#define run_at_home(home, ...) \
  run("env", "-u", "XDG_CACHE_HOME", format_text("HOME=%s", scratch_path(home)), "bin/cjvm", __VA_ARGS__)
#define CACHE(home) home "/.cache/cjvm"

static int copy_vm(void **state UNUSED) {
  assert_status(run("mkdir", "-p", "bin", "lib/cjvm"), 0);
  assert_status(run("cp", CJVM, "bin"), 0);
  assert_status(run("cp", BUILD_DIR "/lib/cjvm/libjvm.so", BUILD_DIR "/lib/cjvm/classlist", "lib/cjvm"), 0);
  return 0;
}

static bool starts_from_archive(const char *home) {
  Outcome outcome = run_at_home(home, "-verbose:class", "-version");
  assert_status(outcome, 0);
  return strstr(outcome.out, "shared objects file");
}

static void await_archive(const char *home) {
  for (int tries = 0; !starts_from_archive(home); tries++) {
    require(tries < 1000);
    usleep(20 * 1000);
  }
}

static const char *shell(const char *command) {
  Outcome outcome = run("sh", "-c", command);
  assert_status(outcome, 0);
  return outcome.out;
}

TEST(the_first_run_leaves_a_private_archive_and_old_ones_go) {
  shell("mkdir first");
  assert_false(starts_from_archive("first"));
  await_archive("first");
  assert_string_equal(shell("stat -c %a first/.cache " CACHE("first")), "700\n700\n");

  shell("cd " CACHE("first") " && rm * && touch -d yesterday mine $(seq -f classes-%g 20)");
  await_archive("first");
  assert_string_equal(shell("ls " CACHE("first") "/mine " CACHE("first") "/classes-* | wc -l"), "9\n");
}

TEST(a_damaged_archive_is_passed_over_and_replaced) {
  shell("mkdir damaged");
  await_archive("damaged");
  shell("head -c 100000 /dev/zero | dd of=$(echo " CACHE("damaged") "/*) conv=notrunc seek=2000");
  Outcome outcome = run_at_home("damaged", "-version");
  assert_status(outcome, 0);
  assert_contains(outcome.err, "is damaged, and is not used");
  await_archive("damaged");

  // One that was only copied or touched is still good.
  shell("touch " CACHE("damaged") "/*");
  assert_true(starts_from_archive("damaged"));
}

TEST(a_folder_that_others_can_write_to_is_not_used) {
  shell("mkdir open");
  await_archive("open");
  shell("chmod g+w " CACHE("open"));
  assert_false(starts_from_archive("open"));
  shell("rm " CACHE("open") "/*");
  assert_false(starts_from_archive("open"));
  assert_string_equal(shell("ls " CACHE("open")), "");
}

TEST(nothing_is_written_when_it_is_not_wanted) {
  shell("mkdir unwanted");
  assert_status(run_at_home("unwanted", "-XX:-AutoCreateSharedArchive", "-version"), 0);
  assert_status(run_at_home("unwanted", "-Xshare:off", "-version"), 0);
  assert_status(run_at_home("unwanted/absent", "-version"), 0);
  assert_string_equal(shell("ls -A unwanted"), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_first_run_leaves_a_private_archive_and_old_ones_go),
      cmocka_unit_test(a_damaged_archive_is_passed_over_and_replaced),
      cmocka_unit_test(a_folder_that_others_can_write_to_is_not_used),
      cmocka_unit_test(nothing_is_written_when_it_is_not_wanted),
  };
  return cmocka_run_group_tests(tests, copy_vm, NULL);
}
