// The memory limit, on mock copies of the system's files.
#include "analyzer/graph/memory.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

static void put(const char *path, const char *text) {
  assert_status(run("sh", "-c", "mkdir -p $(dirname $0)", path), 0);
  scratch_write(path, text, strlen(text));
}

TEST(without_a_limit_all_that_is_available_may_be_used) {
  put("free/proc/meminfo", "MemTotal: 4194304 kB\nMemAvailable:    1048576 kB\n");
  put("free/proc/self/cgroup", "0::/job\n");
  put("free/sys/fs/cgroup/job/memory.max", "max\n");
  assert_int_equal(memory_limit_bytes(scratch_path("free")), GIB);
}

TEST(a_limit_on_an_outer_group_counts_less_what_others_use) {
  put("two/proc/self/cgroup", "0::/pod/job\n");
  put("two/sys/fs/cgroup/pod/job/memory.max", "max\n");
  put("two/sys/fs/cgroup/pod/memory.max", "2147483648\n");
  put("two/sys/fs/cgroup/pod/memory.stat", "anon 1610612736\nfile 400000000\n");
  assert_int_equal(memory_limit_bytes(scratch_path("two")), GIB / 2);
}

// A container sees its own group at the top of the mount, under the name that it has outside.
TEST(the_first_version_of_groups_counts_too) {
  put("one/proc/self/cgroup", "5:devices:/other\n4:memory:/docker/abc\n0::/\n");
  put("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n");
  put("one/sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 268435456\ntotal_rss_huge 0\n");
  assert_int_equal(memory_limit_bytes(scratch_path("one")), GIB / 4 * 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(without_a_limit_all_that_is_available_may_be_used),
      cmocka_unit_test(a_limit_on_an_outer_group_counts_less_what_others_use),
      cmocka_unit_test(the_first_version_of_groups_counts_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
