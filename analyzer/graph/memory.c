#include "analyzer/graph/memory.h"

#include "common/arena.h"
#include "common/text.h"

#include <stdlib.h>
#include <sys/resource.h>

// Where a version of control groups keeps its numbers.
typedef struct GroupFiles {
  const char *mount, *limit;
  const char *anonymous_label; // In memory.stat. The kernel can take the rest back.
} GroupFiles;

static const GroupFiles version_1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "\ntotal_rss "},
                        version_2 = {"/sys/fs/cgroup", "memory.max", "\nanon "};

// Starts with a newline, like each later line. A file that cannot be read is empty.
static char *read_lines(Arena *arena, const char *path) {
  Buffer text = {0};
  Error ignored;
  buffer_puts(&text, "\n");
  buffer_read_file(&text, path, &ignored);
  char *lines = arena_strndup(arena, text.data, text.length);
  buffer_destroy(&text);
  return lines;
}

// The number after `label` in a small file, or 0.
static uint64_t read_number(Arena *arena, const char *path, const char *label) {
  const char *at = strstr(read_lines(arena, path), label);
  return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

// A limit may be set on the group or on any group above it.
static uint64_t group_room_bytes(Arena *arena, const char *system_root, const GroupFiles *files,
                                 char *group) {
  uint64_t room_bytes = UINT64_MAX;
  for (char *slash = strchr(group, '\0'); slash; slash = strrchr(group, '/')) {
    *slash = '\0';
    const char *folder = arena_printf(arena, "%s%s%s", system_root, files->mount, group);
    uint64_t limit = read_number(arena, arena_printf(arena, "%s/%s", folder, files->limit), "");
    if (!limit || limit > INT64_MAX / 2) continue;
    uint64_t used = read_number(arena, arena_printf(arena, "%s/memory.stat", folder), files->anonymous_label);
    room_bytes = MIN(room_bytes, limit - MIN(used, limit));
  }
  return room_bytes;
}

uint64_t memory_limit_bytes(const char *system_root) {
  enum { LEAST_BYTES = 16 << 20 };
  Arena arena = {0};
  uint64_t limit =
      read_number(&arena, arena_printf(&arena, "%s/proc/meminfo", system_root), "MemAvailable:") * KIB;
  if (!limit) limit = INT64_MAX;
  struct rlimit data;
  if (getrlimit(RLIMIT_DATA, &data) == 0) limit = MIN(limit, data.rlim_cur);
  char *rest = read_lines(&arena, arena_printf(&arena, "%s/proc/self/cgroup", system_root));
  for (char *line; (line = strsep(&rest, "\n"));) {
    const GroupFiles *files = strstr(line, ":memory:")        ? &version_1
                              : text_starts_with(line, "0::") ? &version_2
                                                              : NULL;
    char *group = strchr(line, '/');
    uint64_t room_bytes = files && group ? group_room_bytes(&arena, system_root, files, group) : limit;
    limit = MIN(limit, room_bytes);
  }
  arena_destroy(&arena);
  return MAX(limit, LEAST_BYTES);
}

uint64_t memory_resident_bytes(void) {
  Arena arena = {0};
  uint64_t bytes = read_number(&arena, "/proc/self/status", "VmRSS:") * KIB;
  arena_destroy(&arena);
  return bytes;
}
