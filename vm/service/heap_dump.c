// A dump is written under a temporary name and renamed when it is whole. Usually a forked child writes it
// from its copy-on-write view of the heap, so the program stops only for the fork.
#include "vm/service/heap_dump.h"

#include "common/clock.h"
#include "heapdump/gzip_sink.h"
#include "vm/heap/statistics.h"
#include "vm/os/commands.h"
#include "vm/os/limits.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"
#include "vm/service/file_sink.h"
#include "vm/service/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARTIAL_SUFFIX ".partial"
enum { ID_BYTES = 8 };

// In memory that the child shares.
typedef struct Outcome {
  bool finished, succeeded;
  uint64_t size_bytes;
  Error error;
} Outcome;

typedef struct Dump {
  const HeapDumpRequest *request;
  char *partial_path;
  HprofSink sink;
  Snapshot snapshot;
  Outcome *outcome;
} Dump;

static bool check_target(const HeapDumpRequest *request, Error *error) {
  struct stat status;
  if (lstat(request->path, &status) != 0 || (request->overwrite && S_ISREG(status.st_mode))) return true;
  errno = EEXIST;
  return error_set_errno(error, "Unable to create %s", request->path);
}

static bool open_file(Dump *dump, Error *error) {
  const HeapDumpRequest *request = dump->request;
  if (!check_target(request, error)) return false;
  int fd = mkostemps(dump->partial_path, strlen(PARTIAL_SUFFIX), O_CLOEXEC);
  if (fd < 0) return error_set_errno(error, "Unable to create %s", request->path);
  dump->sink = hprof_fd_sink(fd);
  if (!request->gzip_level || hprof_gzip_sink_open(&dump->sink, fd, request->gzip_level, error)) return true;
  close(fd);
  unlink(dump->partial_path);
  return false;
}

static bool publish(const Dump *dump, Error *error) {
  const HeapDumpRequest *request = dump->request;
  if (renameat2(AT_FDCWD, dump->partial_path, AT_FDCWD, request->path, RENAME_NOREPLACE) == 0) return true;
  // The file is to be replaced, or the file system (NFS) cannot promise not to.
  if (!check_target(request, error)) return false;
  return rename(dump->partial_path, request->path) == 0 ||
         error_set_errno(error, "Unable to create %s", request->path);
}

static bool write_records(Dump *dump, HprofSink sink, Error *error) {
  HprofWriter *writer = dump->snapshot.writer = malloc(sizeof *writer);
  if (!writer) return error_set(error, "there is no memory for a buffer");
  hprof_writer_init(writer, sink, ID_BYTES, clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI);
  snapshot_write(&dump->snapshot);
  bool written = hprof_writer_finish(writer, error);
  free(writer);
  return written;
}

static bool write_uncompressed(Dump *dump, Error *error) {
  HprofSink sink;
  if (!file_sink_open(&sink, dump->sink.fd)) return error_set(error, "there is no memory for a buffer");
  bool written = write_records(dump, sink, error);
  return file_sink_close(&sink) ? written : error_set(error, "%s", strerror(errno));
}

static void write_file(Dump *dump) {
  Outcome *outcome = dump->outcome;
  bool written = dump->request->gzip_level ? write_records(dump, dump->sink, &outcome->error)
                                           : write_uncompressed(dump, &outcome->error);
  outcome->size_bytes = lseek(dump->sink.fd, 0, SEEK_CUR);
  // Network file systems report a full disk only at a close.
  if (written && close(dup(dump->sink.fd)) != 0) written = error_set_errno(&outcome->error, "cannot write");
  if (!written) error_prefix(&outcome->error, "Unable to write %s", dump->request->path);
  outcome->succeeded = written && publish(dump, &outcome->error);
  if (!outcome->succeeded) unlink(dump->partial_path);
  outcome->finished = true;
}

static __attribute__((noreturn)) void run_child(Dump *dump) {
  // The program's sockets and pipes must close when it closes them.
  unsigned fd = dump->sink.fd;
  if (fd > 0) close_range(0, fd - 1, 0);
  close_range(fd + 1, UINT_MAX, 0);
  // If memory runs short after all, the kernel should end the dump rather than the program.
  int score = open("/proc/self/oom_score_adj", O_WRONLY);
  if (score >= 0) dprintf(score, "1000");
  dump->snapshot.marked_only = dump->request->live_only;
  if (dump->snapshot.marked_only) heap_mark_snapshot();
  write_file(dump);
  _exit(0);
}

// The parent gets its own copy of each page that it writes to meanwhile: soon all of eden, and some of the
// rest.
static bool has_memory_to_fork(void) {
  size_t needed_bytes = heap_usage().used_bytes / 2;
  if (collector->collects) needed_bytes += heap_pool_usage(POOL_EDEN).committed_bytes;
  return limits_available_memory_bytes(flags.UseContainerSupport) > needed_bytes;
}

static void take_snapshot(Dump *dump) {
  snapshot_destroy(&dump->snapshot);
  snapshot_list_classes(&dump->snapshot);
  if (dump->request->at_snapshot) dump->request->at_snapshot(dump->request->context);
}

// Returns false, having written nothing, if the system refuses to fork.
static bool dump_forked(Thread *t, Dump *dump, HeapDumpResult *result) {
  int64_t start_nanos = monotonic_nanos();
  world_stop(t);
  take_snapshot(dump);
  pid_t child = fork();
  if (child == 0) run_child(dump);
  world_resume(t);
  result->pause_nanos = monotonic_nanos() - start_nanos;
  if (child < 0) return false;
  BLOCKING_SCOPE(t);
  TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
  if (!dump->outcome->finished) {
    error_set(&dump->outcome->error, "Unable to write %s: the writing process was killed",
              dump->request->path);
    unlink(dump->partial_path);
  }
  return true;
}

static void dump_in_place(Thread *t, Dump *dump, HeapDumpResult *result) {
  int64_t start_nanos = monotonic_nanos();
  if (dump->request->live_only) heap_collect(t, "Heap Dump Initiated GC");
  world_stop(t);
  take_snapshot(dump);
  write_file(dump);
  world_resume(t);
  result->pause_nanos = monotonic_nanos() - start_nanos;
}

static bool run_dump(Thread *t, Dump *dump, HeapDumpResult *result) {
  const HeapDumpRequest *request = dump->request;
  if (!open_file(dump, &dump->outcome->error)) return false;
  bool may_fork = flags.ForkHeapDumps && !request->in_place && has_memory_to_fork();
  if (!may_fork || !dump_forked(t, dump, result)) dump_in_place(t, dump, result);
  if (request->gzip_level) hprof_gzip_sink_close(&dump->sink);
  close(dump->sink.fd);
  snapshot_destroy(&dump->snapshot);
  result->size_bytes = dump->outcome->size_bytes;
  return dump->outcome->succeeded;
}

bool heap_dump(Thread *t, const HeapDumpRequest *request, HeapDumpResult *result, Error *error) {
  int64_t start_nanos = monotonic_nanos();
  Outcome *outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (outcome == MAP_FAILED) return error_set_errno(error, "Unable to create %s", request->path);
  Dump dump = {.request = request,
               .partial_path = xasprintf("%s.XXXXXX" PARTIAL_SUFFIX, request->path),
               .snapshot.out_of_memory = request->out_of_memory ? t : NULL,
               .outcome = outcome};
  HeapDumpResult measured = {0};
  bool succeeded = run_dump(t, &dump, &measured);
  if (!succeeded) *error = outcome->error;
  measured.total_nanos = monotonic_nanos() - start_nanos;
  if (result) *result = measured;
  free(dump.partial_path);
  munmap(outcome, sizeof *outcome);
  return succeeded;
}

bool heap_dump_and_report(Thread *t, const HeapDumpRequest *request, Buffer *out) {
  HeapDumpResult result = {0};
  Error error;
  if (!heap_dump(t, request, &result, &error)) {
    buffer_printf(out, "%s\n", error.message);
    return false;
  }
  buffer_printf(out, "Heap dump file created [%" PRIu64 " bytes in %.3f secs]\n", result.size_bytes,
                (double)result.total_nanos / NANOS_PER_SECOND);
  return true;
}

static void print_next_path(Buffer *path, int gzip_level) {
  static uint32_t dump_count;
  char given[PATH_MAX];
  expand_process_id(given, sizeof given, flags.HeapDumpPath ?: "");
  buffer_puts(path, given);
  struct stat status;
  bool is_folder = stat(given, &status) == 0 && S_ISDIR(status.st_mode);
  if (is_folder && given[strlen(given) - 1] != '/') buffer_puts(path, "/");
  if (is_folder || !*given) buffer_printf(path, "java_pid%d.hprof%s", getpid(), gzip_level ? ".gz" : "");
  uint32_t earlier = fetch_add(&dump_count, 1);
  if (earlier) buffer_printf(path, ".%u", earlier);
}

void heap_dump_by_flags(Thread *t, HeapDumpRequest request) {
  Buffer path = {0}, report = {0};
  request.gzip_level = (int)flags.HeapDumpGzipLevel;
  print_next_path(&path, request.gzip_level);
  request.path = buffer_text(&path);
  dprintf(STDOUT_FILENO, "Dumping heap to %s ...\n", request.path);
  heap_dump_and_report(t, &request, &report);
  dprintf(STDOUT_FILENO, "%s", buffer_text(&report));
  buffer_destroy(&path);
  buffer_destroy(&report);
}
