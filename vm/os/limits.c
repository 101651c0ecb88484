#include "vm/os/limits.h"

#include "common/text.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"
#define UNLIMITED UINT64_MAX

const char *limits_root = "";

typedef struct Text {
  char chars[4096];
} Text;

static bool read_small_file(const char *folder, const char *name, Text *text) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s%s/%s", limits_root, folder, name) >= (int)sizeof path) return false;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  ssize_t length = read(fd, text->chars, sizeof text->chars - 1);
  close(fd);
  text->chars[MAX(length, 0)] = '\0';
  return length > 0;
}

// "max" and negative numbers are UNLIMITED, as is a missing file.
static uint64_t read_number(const char *folder, const char *name) {
  Text text;
  if (!read_small_file(folder, name, &text) || text.chars[0] < '0' || text.chars[0] > '9') return UNLIMITED;
  return strtoull(text.chars, NULL, 10);
}

static bool list_contains(char *list, const char *word) {
  for (const char *item; (item = strsep(&list, ","));)
    if (text_equals(item, word)) return true;
  return false;
}

typedef struct Group {
  char folder[PATH_MAX];
  size_t mount_length;
  bool unified; // Version 2.
} Group;

// Lines of /proc/self/cgroup read "4:memory:/path" in version 1 and "0::/path" in version 2.
static bool find_group(const char *controller, Group *group) {
  Text text;
  if (!read_small_file("/proc/self", "cgroup", &text)) return false;
  bool found = false;
  for (char *rest = text.chars, *line; (line = strsep(&rest, "\n"));) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line) continue;
    bool unified = !*controllers;
    if (!unified && !list_contains(controllers, controller)) continue;
    group->unified = unified;
    group->mount_length = sprintf(group->folder, unified ? CGROUP_ROOT : CGROUP_ROOT "/%s", controller);
    snprintf(group->folder + group->mount_length, sizeof group->folder - group->mount_length, "%s",
             line[1] ? line : "");
    if (!unified) return true;
    found = true;
  }
  return found;
}

// The least value among this process's group and its ancestors. A container sees only some of their folders.
static uint64_t least_in_groups(const char *controller, uint64_t (*value_of)(const Group *group)) {
  Group group;
  if (!find_group(controller, &group)) return UNLIMITED;
  for (uint64_t least = UNLIMITED;;) {
    uint64_t value = value_of(&group);
    least = MIN(least, value);
    char *slash = strrchr(group.folder + group.mount_length, '/');
    if (!slash) return least;
    *slash = '\0';
  }
}

static uint64_t memory_limit(const Group *group) {
  return read_number(group->folder, group->unified ? "memory.max" : "memory.limit_in_bytes");
}

static uint64_t number_after(const char *folder, const char *name, const char *label) {
  Text text;
  const char *at = read_small_file(folder, name, &text) ? strstr(text.chars, label) : NULL;
  return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

// Cached files count as usage too, but make way.
static uint64_t memory_room(const Group *group) {
  uint64_t limit = memory_limit(group);
  if (limit == UNLIMITED) return UNLIMITED;
  uint64_t used = number_after(group->folder, "memory.stat", group->unified ? "anon " : "total_rss ");
  return limit - MIN(used, limit);
}

static uint64_t processor_quota(const Group *group) {
  uint64_t quota = read_number(group->folder, group->unified ? "cpu.max" : "cpu.cfs_quota_us");
  if (quota == UNLIMITED) return UNLIMITED;
  uint64_t period = group->unified ? number_after(group->folder, "cpu.max", " ")
                                   : read_number(group->folder, "cpu.cfs_period_us");
  return period && period != UNLIMITED ? (quota + period - 1) / period : UNLIMITED;
}

uint64_t limits_memory_bytes(bool in_container) {
  struct sysinfo machine = {0};
  sysinfo(&machine);
  uint64_t limit = in_container ? least_in_groups("memory", memory_limit) : UNLIMITED;
  return MIN((uint64_t)machine.totalram * machine.mem_unit, limit);
}

uint64_t limits_available_memory_bytes(bool in_container) {
  uint64_t available = number_after("/proc", "meminfo", "MemAvailable:") * KIB;
  uint64_t room = in_container ? least_in_groups("memory", memory_room) : UNLIMITED;
  return MIN(available, room);
}

uint32_t limits_processor_count(bool in_container) {
  cpu_set_t allowed[8]; // Room for 8,192 processors.
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return 1;
  uint64_t count = CPU_COUNT_S(sizeof allowed, allowed);
  uint64_t quota = in_container ? least_in_groups("cpu", processor_quota) : UNLIMITED;
  return MAX(MIN(count, quota), 1);
}

uint64_t limits_address_space_bytes(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UNLIMITED;
}
