#include "vm/service/file_sink.h"

#include "common/clock.h"
#include "vm/os/memory.h"
#include "vm/os/sync.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
  BLOCK_BYTES = 4 * MIB,
  // A small dump stays in the cache, where whoever analyses it will find it.
  CACHED_BLOCKS = 16,
  BLOCKS_PER_RETRY = 32, // Of the way that was slower.
};

typedef struct FileSink {
  char blocks[2][BLOCK_BYTES]; // First, since direct writes need aligned memory.
  int fd;
  size_t filled_bytes; // Of the block that is not yet handed over.
  int64_t cached_nanos, direct_nanos;
  bool has_thread;
  pthread_t thread;

  Mutex lock;
  Condition changed;
  uint64_t handed_count, written_count;
  bool closing;
  int failure;
} FileSink;

static bool write_cached(const FileSink *file, const char *data, size_t size_bytes) {
  HprofSink plain = hprof_fd_sink(file->fd);
  return plain.write(&plain, data, size_bytes);
}

// Returns how much it wrote. What a file system will not take this way goes through the cache.
static size_t write_direct(const FileSink *file, const char *block) {
  ssize_t count = fcntl(file->fd, F_SETFL, O_DIRECT) == 0 ? write(file->fd, block, BLOCK_BYTES) : -1;
  fcntl(file->fd, F_SETFL, 0);
  return MAX(count, 0);
}

// Returns an errno, or 0.
static int write_block(FileSink *file, uint64_t number) {
  const char *block = file->blocks[number % 2];
  bool direct = number >= CACHED_BLOCKS &&
                (file->direct_nanos < file->cached_nanos) != (number % BLOCKS_PER_RETRY == 0);
  int64_t start_nanos = monotonic_nanos();
  size_t done = direct ? write_direct(file, block) : 0;
  if (!write_cached(file, block + done, BLOCK_BYTES - done)) return errno;
  int64_t *average = direct ? &file->direct_nanos : &file->cached_nanos,
          nanos = monotonic_nanos() - start_nanos;
  *average = *average ? (*average + nanos) / 2 : nanos;
  return 0;
}

// Under the lock, which it releases meanwhile.
static void write_next_block(FileSink *file) {
  int failure = file->failure;
  mutex_unlock(&file->lock);
  if (!failure) failure = write_block(file, file->written_count);
  mutex_lock(&file->lock);
  file->failure = failure;
  file->written_count++;
  condition_broadcast(&file->changed);
}

static void *write_blocks(void *argument) {
  FileSink *file = argument;
  LOCK_SCOPE(&file->lock);
  for (;;) {
    if (file->written_count < file->handed_count)
      write_next_block(file);
    else if (file->closing)
      return NULL;
    else
      condition_wait(&file->changed, &file->lock);
  }
}

// Returns when the other block is free. A VM that has run out of threads writes without one.
static bool hand_over(FileSink *file) {
  LOCK_SCOPE(&file->lock);
  if (!file->handed_count++) file->has_thread = pthread_create(&file->thread, NULL, write_blocks, file) == 0;
  file->filled_bytes = 0;
  if (!file->has_thread) write_next_block(file);
  condition_broadcast(&file->changed);
  while (file->written_count + 1 < file->handed_count) condition_wait(&file->changed, &file->lock);
  errno = file->failure;
  return !file->failure;
}

static bool append(const HprofSink *sink, const void *data, size_t size_bytes) {
  FileSink *file = sink->state;
  for (size_t done = 0; done < size_bytes;) {
    size_t part_bytes = MIN(size_bytes - done, BLOCK_BYTES - file->filled_bytes);
    memcpy(file->blocks[file->handed_count % 2] + file->filled_bytes, (const char *)data + done, part_bytes);
    done += part_bytes;
    file->filled_bytes += part_bytes;
    if (file->filled_bytes == BLOCK_BYTES && !hand_over(file)) return false;
  }
  return true;
}

bool file_sink_open(HprofSink *sink, int fd) {
  FileSink *file = memory_reserve(sizeof *file);
  if (!file) return false;
  file->fd = fd;
  *sink = (HprofSink){.write = append, .state = file, .fd = fd};
  return true;
}

bool file_sink_close(HprofSink *sink) {
  FileSink *file = sink->state;
  mutex_lock(&file->lock);
  file->closing = true;
  condition_broadcast(&file->changed);
  mutex_unlock(&file->lock);
  if (file->has_thread) pthread_join(file->thread, NULL);
  int failure = file->failure;
  if (!failure && !write_cached(file, file->blocks[file->handed_count % 2], file->filled_bytes))
    failure = errno;
  memory_release(file, sizeof *file);
  errno = failure;
  return !failure;
}
