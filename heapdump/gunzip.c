#include "heapdump/gunzip.h"

#include "common/alloc.h"
#include "common/io.h"
#include "common/parallel.h"
#include "heapdump/format.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MEMBERS_AT_ONCE = 32, MAX_BLOCK_BYTES = 4 << 20, STREAM_BYTES = 1 << 20, COMMENT_OFFSET = 10 };

typedef struct Member {
  size_t begin, end; // In the compressed file. `end` is 0 unless a whole member was inflated.
  uint8_t *block;
  size_t block_bytes;
} Member;

typedef struct Batch {
  size_t count;
  Member members[MEMBERS_AT_ONCE];
} Batch;

typedef struct Inflation {
  const uint8_t *data;
  size_t size_bytes, max_block_bytes;
  size_t done_bytes;
  int out_fd;
  int write_failure;
  Batch inflating, writing;
} Inflation;

// The block size that the first member's comment states, or 0.
static size_t stated_block_bytes(int fd) {
  char header[64] = {0};
  if (pread(fd, header, sizeof header - 1, 0) < 0 || memcmp(header, GZIP_MAGIC, 2) != 0) return 0;
  const char *comment = header + COMMENT_OFFSET;
  size_t prefix_bytes = strlen(HPROF_GZIP_BLOCK_PREFIX);
  if (memcmp(comment, HPROF_GZIP_BLOCK_PREFIX, prefix_bytes) != 0) return 0;
  size_t block_bytes = strtoul(comment + prefix_bytes, NULL, 10);
  return block_bytes <= MAX_BLOCK_BYTES ? block_bytes : 0;
}

static void find_candidates(Inflation *job) {
  static const char start[] = GZIP_MAGIC "\x08";
  enum { UNUSUAL_FLAGS = 0xef }; // All but "has a comment".
  size_t count = 0;
  const uint8_t *end = job->data + job->size_bytes;
  for (const uint8_t *at = job->data + job->done_bytes; count < MEMBERS_AT_ONCE && end - at > 3; at++) {
    at = memchr(at, start[0], (size_t)(end - at) - 3);
    if (!at) break;
    if (memcmp(at, start, 3) == 0 && !(at[3] & UNUSUAL_FLAGS))
      job->inflating.members[count++].begin = at - job->data;
  }
  job->inflating.count = count;
}

static void inflate_member(const Inflation *job, Member *member) {
  if (!member->block) member->block = xmalloc(job->max_block_bytes);
  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
  size_t used_bytes;
  bool whole = decompressor && libdeflate_gzip_decompress_ex(decompressor, job->data + member->begin,
                                                             job->size_bytes - member->begin, member->block,
                                                             job->max_block_bytes, &used_bytes,
                                                             &member->block_bytes) == LIBDEFLATE_SUCCESS;
  member->end = whole ? member->begin + used_bytes : 0;
  libdeflate_free_decompressor(decompressor);
}

// Keeps the members that follow on from what is done.
static void chain_members(Inflation *job) {
  for (Member *member = job->inflating.members; member < job->inflating.members + job->inflating.count;
       member++) {
    if (member->begin != job->done_bytes) member->end = 0;
    if (member->end) job->done_bytes = member->end;
  }
}

// Writes to one file take turns in the kernel, so one task writes the last batch while the rest inflate the
// next.
static void write_or_inflate(void *context, size_t task) {
  Inflation *job = context;
  if (task) inflate_member(job, &job->inflating.members[task - 1]);
  for (size_t i = 0; !task && i < job->writing.count && !job->write_failure; i++) {
    const Member *member = &job->writing.members[i];
    if (member->end && !write_all(job->out_fd, member->block, member->block_bytes))
      job->write_failure = errno;
  }
}

// Inflates whole members for as long as it finds them, and leaves both files positioned after them.
static bool inflate_blocks(int in_fd, int out_fd, size_t block_bytes, Error *error) {
  struct stat info;
  if (fstat(in_fd, &info) != 0) return error_set_errno(error, "cannot read it");
  Inflation job = {.size_bytes = (size_t)info.st_size, .max_block_bytes = block_bytes, .out_fd = out_fd};
  void *mapping = mmap(NULL, job.size_bytes, PROT_READ, MAP_SHARED, in_fd, 0);
  if (mapping == MAP_FAILED) return error_set_errno(error, "cannot map it into memory");
  job.data = mapping;
  for (size_t before = SIZE_MAX; before != job.done_bytes && !job.write_failure;) {
    before = job.done_bytes;
    find_candidates(&job);
    parallel_for(1 + job.inflating.count, write_or_inflate, &job);
    chain_members(&job);
    Batch written = job.writing;
    job.writing = job.inflating;
    job.inflating = written;
    madvise(mapping, job.done_bytes, MADV_DONTNEED);
  }
  for (size_t i = 0; i < MEMBERS_AT_ONCE; i++) {
    free(job.inflating.members[i].block);
    free(job.writing.members[i].block);
  }
  munmap(mapping, job.size_bytes);
  lseek(in_fd, (off_t)job.done_bytes, SEEK_SET);
  errno = job.write_failure;
  return !errno || error_set_errno(error, "cannot write the unpacked dump");
}

static bool inflate_stream(int in_fd, int out_fd, Error *error) {
  gzFile stream = gzdopen(fcntl(in_fd, F_DUPFD_CLOEXEC, 0), "rb");
  if (!stream) return error_set_errno(error, "cannot read it");
  gzbuffer(stream, STREAM_BYTES / 4);
  uint8_t *block = xmalloc(STREAM_BYTES);
  bool ok = true;
  for (int count; ok && (count = gzread(stream, block, STREAM_BYTES)) > 0;) {
    bool first = lseek(out_fd, 0, SEEK_CUR) == 0;
    ok = write_all(out_fd, block, (size_t)count) || error_set_errno(error, "cannot write the unpacked dump");
    if (first && block[0] != HPROF_MAGIC[0]) break; // Enough has been read to say what it is instead.
  }
  int code;
  gzerror(stream, &code);
  if (ok && code == Z_ERRNO) ok = error_set_errno(error, "cannot read it");
  if (ok && code != Z_OK && code != Z_BUF_ERROR) {
    ok = error_set(error, "the gzip data is damaged before offset %lld", (long long)gzoffset(stream));
  }
  free(block);
  gzclose(stream);
  return ok;
}

bool gunzip(int in_fd, int out_fd, Error *error) {
  size_t block_bytes = stated_block_bytes(in_fd);
  return (!block_bytes || inflate_blocks(in_fd, out_fd, block_bytes, error)) &&
         inflate_stream(in_fd, out_fd, error);
}
