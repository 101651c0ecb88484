#include "analyzer/graph/scratch.h"

#include "analyzer/graph/memory.h"
#include "common/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, SLACK_BYTES = 4096, MOVE_BYTES = 32 << 20, TRIM_MILLIS = 10 };

void scratch_init(Scratch *scratch, const char *folder, uint64_t limit_bytes) {
  // The rest is for classes, the database's cache, and the pages that are being streamed.
  *scratch = (Scratch){.folder = folder, .limit_bytes = limit_bytes, .budget_bytes = limit_bytes / 3 * 2};
  pthread_mutex_init(&scratch->lock, NULL);
}

// Needs the lock. The pages keep their contents.
static void unmap_file_pages(Scratch *scratch) {
  vec_each (array, &scratch->arrays) {
    madvise(array->data, array->memory_begin, MADV_DONTNEED);
    madvise((char *)array->data + array->memory_end, array->size_bytes - array->memory_end, MADV_DONTNEED);
  }
}

// Where only the user has set the limit, the kernel has no reason to take back the pages of mapped files.
static void *trim_resident_set(void *context) {
  Scratch *scratch = context;
  while (!wait_millis(&scratch->trimmer_stop, TRIM_MILLIS)) {
    if (memory_resident_bytes() <= scratch->limit_bytes / 4 * 3) continue;
    pthread_mutex_lock(&scratch->lock);
    unmap_file_pages(scratch);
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

static bool fail(Scratch *scratch, const ScratchArray *array, bool in_memory) {
  if (!scratch->failed && in_memory) {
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
  size_bytes = align_up(size_bytes, size_bytes > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : (size_t)getpagesize());
  ScratchArray array = {.size_bytes = size_bytes,
                        .fd = in_memory ? -1 : create_file(scratch->folder, size_bytes),
                        .memory_end = in_memory ? size_bytes : 0};
  if (in_memory || array.fd >= 0) array.data = map_at(NULL, size_bytes, array.fd, 0);

  pthread_mutex_lock(&scratch->lock);
  if (array.data) {
    vec_push(&scratch->arrays, array);
  } else {
    fail(scratch, &array, in_memory);
    if (array.fd >= 0) close(array.fd);
  }
  pthread_mutex_unlock(&scratch->lock);
  return array.data;
}

void *scratch_alloc(Scratch *scratch, uint64_t size_bytes) {
  return allocate(scratch, size_bytes, !scratch->on_disk);
}
void *scratch_reserve(Scratch *scratch, uint64_t size_bytes) { return allocate(scratch, size_bytes, true); }

// The array that the address is in, or NULL.
static ScratchArray *find(Scratch *scratch, const void *address) {
  vec_each (array, &scratch->arrays) {
    if ((uintptr_t)address - (uintptr_t)array->data < array->size_bytes) return array;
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

void scratch_read_ahead(const void *address, uintptr_t *last_page) {
  uintptr_t page = align_down((uintptr_t)address, (uint64_t)getpagesize());
  if (page != *last_page) madvise((void *)page, 1, MADV_WILLNEED);
  *last_page = page;
}

// Moves the part that is, or is to be, in memory. It goes piece by piece, so that it is never held twice.
static bool move(Scratch *scratch, ScratchArray *array, bool to_memory) {
  for (size_t offset = array->memory_begin; offset < array->memory_end; offset += MOVE_BYTES) {
    char *piece = (char *)array->data + offset;
    size_t size_bytes = MIN(array->memory_end - offset, MOVE_BYTES);
    errno = ENOSPC; // What a short write means.
    bool moved = to_memory ? map_at(piece, size_bytes, -1, 0) &&
                                 pread(array->fd, piece, size_bytes, (off_t)offset) == (ssize_t)size_bytes
                           : pwrite(array->fd, piece, size_bytes, (off_t)offset) == (ssize_t)size_bytes &&
                                 map_at(piece, size_bytes, array->fd, offset);
    if (!moved) return fail(scratch, array, to_memory);
  }
  return true;
}

uint64_t scratch_room_bytes(Scratch *scratch) {
  if (!scratch->on_disk) return UINT64_MAX;
  uint64_t room_bytes = scratch->budget_bytes;
  vec_each (array, &scratch->arrays) room_bytes -= array->fd < 0 ? MIN(array->size_bytes, room_bytes) : 0;
  return room_bytes;
}

// For each array in turn, the part that should be in memory.
static ScratchArray *plan_focus(Scratch *scratch, const ScratchPart *parts, size_t count) {
  ScratchArray *plan = xcalloc(scratch->arrays.count, sizeof *plan);
  uint64_t room_bytes = scratch_room_bytes(scratch), page_bytes = (uint64_t)getpagesize();
  for (const ScratchPart *part = parts; part < parts + count; part++) {
    const ScratchArray *array = find(scratch, part->start);
    if (!array || array->fd < 0) continue;
    size_t offset = (uintptr_t)part->start - (uintptr_t)array->data, begin = align_down(offset, page_bytes),
           end = align_up(offset + MIN(part->size_bytes, array->size_bytes - offset), page_bytes);
    if (end - begin > room_bytes) continue;
    room_bytes -= end - begin;
    plan[array - scratch->arrays.items] = (ScratchArray){.memory_begin = begin, .memory_end = end};
  }
  return plan;
}

bool scratch_focus_on_parts(Scratch *scratch, const ScratchPart *parts, size_t count) {
  if (!scratch->on_disk || scratch->failed) return !scratch->failed;
  ScratchArray *plan = plan_focus(scratch, parts, count);
  pthread_mutex_lock(&scratch->lock);
  vec_each (array, &scratch->arrays) {
    const ScratchArray *wanted = &plan[array - scratch->arrays.items];
    bool stays = array->memory_begin == wanted->memory_begin && array->memory_end == wanted->memory_end;
    if (array->fd < 0 || stays || !move(scratch, array, false)) continue;
    array->memory_begin = array->memory_end = 0;
  }
  unmap_file_pages(scratch);
  vec_each (array, &scratch->arrays) {
    const ScratchArray *wanted = &plan[array - scratch->arrays.items];
    if (array->memory_end || scratch->failed) continue;
    array->memory_begin = wanted->memory_begin;
    array->memory_end = wanted->memory_end;
    move(scratch, array, true);
  }
  pthread_mutex_unlock(&scratch->lock);
  free(plan);
  return !scratch->failed;
}

bool scratch_focus_on(Scratch *scratch, const void *const *arrays, size_t count) {
  enum { MOST_ARRAYS = 6 };
  assert(count <= MOST_ARRAYS);
  ScratchPart parts[MOST_ARRAYS];
  for (size_t i = 0; i < count; i++) parts[i] = (ScratchPart){arrays[i], SIZE_MAX};
  return scratch_focus_on_parts(scratch, parts, count);
}
