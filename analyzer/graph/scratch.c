#include "analyzer/graph/scratch.h"

#include "common/buffer.h"
#include "common/parallel.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, SLACK_BYTES = 4096, MOVE_BYTES = 32 << 20, TRIM_MILLIS = 20 };

// The number after `label` in a small file, or UINT64_MAX.
static uint64_t read_number(const char *path, const char *label) {
  Buffer text = {0};
  Error ignored;
  const char *at = buffer_read_file(&text, path, &ignored) ? strstr(buffer_text(&text), label) : NULL;
  uint64_t number = at ? strtoull(at + strlen(label), NULL, 10) : 0;
  buffer_destroy(&text);
  return number ? number : UINT64_MAX;
}

// A limit may be set on the group or on any group above it.
static uint64_t group_limit_bytes(const char *mount, char *group, const char *file) {
  uint64_t limit = UINT64_MAX;
  for (char *slash = strchr(group, '\0'); slash; slash = strrchr(group, '/')) {
    *slash = '\0';
    char *path = xasprintf("%s%s/%s", mount, group, file);
    uint64_t stated = read_number(path, "");
    limit = MIN(limit, stated);
    free(path);
  }
  return limit;
}

uint64_t memory_limit_bytes(void) {
  uint64_t limit = read_number("/proc/meminfo", "MemAvailable:");
  if (limit != UINT64_MAX) limit *= KIB;
  struct rlimit data;
  if (getrlimit(RLIMIT_DATA, &data) == 0) limit = MIN(limit, data.rlim_cur);

  Buffer groups = {0};
  Error ignored;
  buffer_read_file(&groups, "/proc/self/cgroup", &ignored);
  char *lines = buffer_take(&groups), *rest = lines;
  for (char *line; (line = strsep(&rest, "\n"));) {
    char *version_1 = strstr(line, ":memory:");
    uint64_t stated = UINT64_MAX;
    if (version_1) {
      stated =
          group_limit_bytes("/sys/fs/cgroup/memory", strchr(version_1 + 1, ':') + 1, "memory.limit_in_bytes");
    } else if (text_starts_with(line, "0::")) {
      stated = group_limit_bytes("/sys/fs/cgroup", line + 3, "memory.max");
    }
    limit = MIN(limit, stated);
  }
  free(lines);
  return limit;
}

void scratch_init(Scratch *scratch, const char *folder, uint64_t limit_bytes) {
  // The rest is for classes, the database's cache, and the pages that are being streamed.
  *scratch = (Scratch){.folder = folder, .limit_bytes = limit_bytes, .budget_bytes = limit_bytes / 4 * 3};
  pthread_mutex_init(&scratch->lock, NULL);
}

// Where only the user has set the limit, the kernel has no reason to take back the pages of mapped files.
static void *trim_resident_set(void *context) {
  Scratch *scratch = context;
  while (!wait_millis(&scratch->trimmer_stop, TRIM_MILLIS)) {
    if (read_number("/proc/self/status", "VmRSS:") * KIB <= scratch->limit_bytes / 8 * 7) continue;
    pthread_mutex_lock(&scratch->lock);
    vec_each (array, &scratch->arrays) {
      if (!array->in_memory) madvise(array->data, array->size_bytes, MADV_DONTNEED);
    }
    pthread_mutex_unlock(&scratch->lock);
  }
  return NULL;
}

void scratch_expect(Scratch *scratch, uint64_t peak_bytes) {
  scratch->on_disk = peak_bytes > scratch->budget_bytes;
  if (!scratch->on_disk) return;
  sem_init(&scratch->trimmer_stop, 0, 0);
  scratch->trims = pthread_create(&scratch->trimmer, NULL, trim_resident_set, scratch) == 0;
}

static void release(ScratchArray *array) {
  munmap(array->data, array->size_bytes);
  if (array->fd >= 0) close(array->fd);
}

void scratch_destroy(Scratch *scratch) {
  if (scratch->trims) {
    sem_post(&scratch->trimmer_stop);
    pthread_join(scratch->trimmer, NULL);
  }
  vec_each (array, &scratch->arrays) release(array);
  vec_destroy(&scratch->arrays);
  pthread_mutex_destroy(&scratch->lock);
}

static bool fail(Scratch *scratch, const ScratchArray *array) {
  if (!scratch->failed && array->in_memory) {
    error_set_errno(&scratch->error, "cannot get %zu MiB of memory (--max-memory makes cjmat use files)",
                    array->size_bytes / MIB + 1);
  } else if (!scratch->failed) {
    error_set_errno(&scratch->error, "cannot make a work file of %zu MiB in %s", array->size_bytes / MIB + 1,
                    scratch->folder);
  }
  scratch->failed = true;
  return false;
}

// Maps memory or, with a descriptor, a part of that file. A non-NULL `at` is replaced.
static void *map_at(void *at, size_t size_bytes, int fd, size_t offset) {
  int flags = (at ? MAP_FIXED : 0) | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED);
  void *data = mmap(at, size_bytes, PROT_READ | PROT_WRITE, flags, fd, (off_t)offset);
  if (data == MAP_FAILED) return NULL;
  if (fd < 0 && size_bytes >= HUGE_PAGE_BYTES) madvise(data, size_bytes, MADV_HUGEPAGE);
  return data;
}

int scratch_file(const char *folder) {
  char *path = xasprintf("%s/work-XXXXXX", folder);
  int fd = mkostemp(path, O_CLOEXEC);
  if (fd >= 0) unlink(path);
  free(path);
  return fd;
}

// The blocks are reserved at once: a full disk is then an error here, and not a signal later.
static int create_file(const char *folder, size_t size_bytes) {
  int fd = scratch_file(folder);
  int failure = fd < 0 ? errno : posix_fallocate(fd, 0, (off_t)size_bytes);
  if (!failure) return fd;
  if (fd >= 0) close(fd);
  errno = failure;
  return -1;
}

static void *allocate(Scratch *scratch, uint64_t size_bytes, bool in_memory) {
  size_bytes += SLACK_BYTES;
  ScratchArray array = {.size_bytes =
                            align_up(size_bytes, size_bytes > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 1),
                        .fd = -1,
                        .in_memory = in_memory};
  if (!array.in_memory) array.fd = create_file(scratch->folder, array.size_bytes);
  if (array.in_memory || array.fd >= 0) array.data = map_at(NULL, array.size_bytes, array.fd, 0);
  pthread_mutex_lock(&scratch->lock);
  if (array.data) {
    vec_push(&scratch->arrays, array);
  } else {
    fail(scratch, &array);
    if (array.fd >= 0) close(array.fd);
  }
  pthread_mutex_unlock(&scratch->lock);
  return array.data;
}

void *scratch_alloc(Scratch *scratch, uint64_t size_bytes) {
  return allocate(scratch, size_bytes, !scratch->on_disk);
}
void *scratch_reserve(Scratch *scratch, uint64_t size_bytes) { return allocate(scratch, size_bytes, true); }

static ScratchArray *find(Scratch *scratch, const void *data) {
  vec_each (array, &scratch->arrays) {
    if (array->data == data) return array;
  }
  return NULL;
}

void scratch_free(Scratch *scratch, void *data) {
  pthread_mutex_lock(&scratch->lock);
  ScratchArray *found = find(scratch, data), array = {0};
  if (found) {
    array = *found;
    *found = vec_pop(&scratch->arrays);
  }
  pthread_mutex_unlock(&scratch->lock);
  if (array.data) release(&array);
}

// Moves piece by piece, so that the array is never held twice.
static bool move(Scratch *scratch, ScratchArray *array, bool to_memory) {
  array->in_memory = to_memory;
  for (size_t offset = 0; offset < array->size_bytes; offset += MOVE_BYTES) {
    char *piece = (char *)array->data + offset;
    size_t size_bytes = MIN(array->size_bytes - offset, MOVE_BYTES);
    bool moved = to_memory ? map_at(piece, size_bytes, -1, 0) &&
                                 pread(array->fd, piece, size_bytes, (off_t)offset) == (ssize_t)size_bytes
                           : pwrite(array->fd, piece, size_bytes, (off_t)offset) == (ssize_t)size_bytes &&
                                 map_at(piece, size_bytes, array->fd, offset);
    if (!moved) return fail(scratch, array);
  }
  return true;
}

bool scratch_focus_on(Scratch *scratch, const void *const *arrays, size_t count) {
  if (!scratch->on_disk || scratch->failed) return !scratch->failed;
  bool *wanted = xcalloc(scratch->arrays.count + 1, sizeof *wanted);
  uint64_t left_bytes = scratch->budget_bytes;
  for (size_t i = 0; i < count; i++) {
    ScratchArray *array = find(scratch, arrays[i]);
    if (!array || array->size_bytes > left_bytes) continue;
    left_bytes -= array->size_bytes;
    wanted[array - scratch->arrays.items] = true;
  }
  pthread_mutex_lock(&scratch->lock);
  for (int to_memory = 0; to_memory <= 1; to_memory++) {
    for (size_t i = 0; i < scratch->arrays.count && !scratch->failed; i++) {
      ScratchArray *array = &scratch->arrays.items[i];
      if (array->fd >= 0 && wanted[i] == to_memory && array->in_memory != to_memory)
        move(scratch, array, to_memory);
    }
  }
  pthread_mutex_unlock(&scratch->lock);
  free(wanted);
  return !scratch->failed;
}
