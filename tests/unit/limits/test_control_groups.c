// Limits, as read from mock /proc and /sys folders.
#include "tests/support/process.h"
#include "tests/support/test.h"
#include "vm/os/limits.h"

static void write_file(const char *machine, const char *path, const char *text) {
  const char *name = format_text("%s%s", machine, path);
  assert_status(run("mkdir", "-p", format_text("%.*s", (int)(strrchr(name, '/') - name), name)), 0);
  scratch_write(name, text, strlen(text));
  limits_root = scratch_path(machine);
}

TEST(version_2_takes_the_least_limit_among_ancestors) {
  write_file("v2", "/proc/self/cgroup", "0::/pod/app\n");
  write_file("v2", "/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB\n");
  write_file("v2", "/sys/fs/cgroup/pod/memory.max", "67108864\n");
  write_file("v2", "/sys/fs/cgroup/pod/memory.stat", "anon 16777216\nfile 40000000\n");
  write_file("v2", "/sys/fs/cgroup/pod/app/memory.max", "max\n");
  write_file("v2", "/sys/fs/cgroup/pod/cpu.max", "max 100000\n");
  write_file("v2", "/sys/fs/cgroup/pod/app/cpu.max", "50000 100000\n");
  assert_int_equal(limits_memory_bytes(true), 64 * MIB);
  assert_int_equal(limits_available_memory_bytes(true), 48 * MIB);
  assert_int_equal(limits_processor_count(true), 1);
  assert_true(limits_memory_bytes(false) > 64 * MIB);
  assert_int_equal(limits_available_memory_bytes(false), 8000000 * KIB);
}

TEST(a_version_1_container_sees_its_group_at_the_mount) {
  write_file("v1", "/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f\n0::/\n");
  write_file("v1", "/sys/fs/cgroup/memory/memory.limit_in_bytes", "33554432\n");
  write_file("v1", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  write_file("v1", "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  assert_int_equal(limits_memory_bytes(true), 32 * MIB);
  assert_int_equal(limits_processor_count(true), 1);
}

TEST(without_limits_the_machine_counts) {
  write_file("free", "/proc/self/cgroup", "4:cpu:/\n3:memory:/\n");
  write_file("free", "/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write_file("free", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  assert_int_equal(limits_memory_bytes(true), limits_memory_bytes(false));
  assert_int_equal(limits_processor_count(true), limits_processor_count(false));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(version_2_takes_the_least_limit_among_ancestors),
      cmocka_unit_test(a_version_1_container_sees_its_group_at_the_mount),
      cmocka_unit_test(without_limits_the_machine_counts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
