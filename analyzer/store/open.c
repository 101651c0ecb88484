#include "analyzer/store/open.h"

#include "analyzer/graph/memory.h"
#include "analyzer/store/build.h"
#include "analyzer/store/folder.h"
#include "analyzer/store/seal.h"
#include "analyzer/store/tables.h"
#include "common/bytes.h"
#include "common/text.h"
#include "heapdump/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATABASE_NAME "heap.db"

const char *heap_database_path(Heap *heap) {
  return arena_printf(&heap->arena, "%s/" DATABASE_NAME, heap->folder);
}
static const char *unpacked_path(Heap *heap) {
  return arena_printf(&heap->arena, "%s/unpacked.hprof", heap->folder);
}

// Changes whenever the file does, even if its size and time of modification are put back. A pipe has none.
static const char *identity_of(Heap *heap, int fd) {
  struct stat info;
  if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)) return NULL;
  return arena_printf(&heap->arena, "%llu %lld %ld.%09ld %ld.%09ld", (unsigned long long)info.st_ino,
                      (long long)info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec, info.st_ctim.tv_sec,
                      info.st_ctim.tv_nsec);
}

static const char *recorded(Heap *heap, const char *name) {
  sqlite3_stmt *query = database_prepare(&heap->database, "SELECT value FROM summary WHERE name = ?");
  database_bind(query, CELLS(cell_text(name)));
  const char *text =
      arena_strdup(&heap->arena, database_step(&heap->database, query) ? database_text(query, 0) : "");
  sqlite3_finalize(query);
  return text;
}

static bool is_recorded_file(Heap *heap, int fd, const char *name) {
  const char *identity = identity_of(heap, fd);
  return identity && text_equals(identity, recorded(heap, name));
}

static bool open_database(Heap *heap) {
  Database *database = &heap->database;
  if (!database_open_to_read(database, heap_database_path(heap))) return false;
  seal_check_reads(database->handle, "main", database);
  return database_integer(database, "PRAGMA application_id") == DATABASE_APPLICATION_ID &&
         database_integer(database, "PRAGMA user_version") == DATABASE_FORMAT;
}

// Opens the plain dump that the open database describes. Returns -1 if it has changed or gone.
static int open_described_dump(Heap *heap) {
  bool unpacked = *recorded(heap, "unpacked") == '1';
  int fd = open(unpacked ? unpacked_path(heap) : recorded(heap, "path"), O_RDONLY | O_CLOEXEC);
  if (fd < 0 || is_recorded_file(heap, fd, "plain_identity")) return fd;
  close(fd);
  return -1;
}

static bool load_existing(Heap *heap, int plain_fd, uint64_t memory_bytes) {
  Error ignored;
  return hprof_map(&heap->dump, plain_fd, &ignored) && heap_load(heap, memory_bytes);
}

static void close_files(Heap *heap) {
  heap_unload(heap);
  database_close(&heap->database);
  hprof_unmap(&heap->dump);
}

static bool reuse(Heap *heap, int fd, const HeapOptions *options) {
  bool current = open_database(heap) && is_recorded_file(heap, fd, "identity");
  int plain_fd = !current ? -1 : hprof_input_is_plain(fd) ? dup(fd) : open_described_dump(heap);
  bool ok = plain_fd >= 0 && load_existing(heap, plain_fd, options->memory_bytes) &&
            heap->summary.snapshot == (options->snapshot ? options->snapshot : heap->summary.snapshots);
  if (plain_fd >= 0) close(plain_fd);
  if (!ok) close_files(heap);
  return ok;
}

// Returns a descriptor or -1.
static int unpack(Heap *heap, int fd, Error *error) {
  Draft draft = draft_begin(unpacked_path(heap));
  int plain_fd = draft_create(&draft, error);
  if (draft_end(&draft, plain_fd >= 0 && hprof_input_unpack(fd, plain_fd, error), error)) return plain_fd;
  if (plain_fd >= 0) close(plain_fd);
  return -1;
}

// Format 2 could be written to with other programs. cjmat made it in one transaction, and SQLite counts them.
static bool has_users_changes(const char *path) {
  enum { CHANGE_COUNT_OFFSET = 24, FORMAT_OFFSET = 60, WRITABLE_FORMAT = 2 };
  uint8_t header[FORMAT_OFFSET + sizeof(uint32_t)] = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  bool whole = read(fd, header, sizeof header) == sizeof header;
  close(fd);
  return whole && load_be32(header + FORMAT_OFFSET) == WRITABLE_FORMAT &&
         load_be32(header + CHANGE_COUNT_OFFSET) > 1;
}

static bool keep_users_changes(Heap *heap, Error *error) {
  if (!has_users_changes(heap_database_path(heap))) return true;
  const char *kept = arena_printf(&heap->arena, "%s/heap-format-2.db", heap->folder);
  if (renameat2(AT_FDCWD, heap_database_path(heap), AT_FDCWD, kept, RENAME_NOREPLACE) != 0)
    return error_set_errno(error, "cannot keep your changes to " DATABASE_NAME " as %s", kept);
  heap->kept_older_database = true;
  return true;
}

// What a database records about the dump that it is made from.
typedef struct Source {
  int plain_fd;
  bool unpacked;
  const char *identity; // Of the user's file.
  unsigned snapshot;
} Source;

static bool write_database(Heap *heap, Source source, const HeapOptions *options, Error *error) {
  const char *plain_identity = identity_of(heap, source.plain_fd);
  if (!hprof_map(&heap->dump, source.plain_fd, error)) return false;
  Database *database = &heap->database;
  Draft draft = draft_begin(heap_database_path(heap));
  bool ok = database_create(database, draft.path, true) &&
            heap_build(heap, source.snapshot, options->memory_bytes, options->progress, error);
  if (ok) {
    tables_write_summary_value(database, "path", cell_text(heap->dump_path));
    tables_write_summary_value(database, "identity", cell_text(source.identity));
    tables_write_summary_value(database, "plain_identity", cell_text(plain_identity));
    tables_write_summary_value(database, "unpacked", cell_integer(source.unpacked));
    if (options->complete) options->complete(heap, options->context);
  }
  bool explained = !ok && !database->failed;
  if (!database_close(database) && !explained)
    ok = error_set(error, "cannot write %s: %s", draft.final_path, database->error.message);
  return draft_end(&draft, ok, error) && (open_database(heap) || heap_check(heap, error));
}

// A database that some other program made is not ours to replace.
static bool may_replace_database(Heap *heap, Error *error) {
  Database other;
  bool foreign = database_open_to_read(&other, heap_database_path(heap)) &&
                 database_integer(&other, "SELECT count(*) FROM sqlite_schema") &&
                 !database_integer(&other, "SELECT count(*) FROM sqlite_schema WHERE name GLOB 'cj_*'") &&
                 !other.failed;
  database_close(&other);
  return !foreign ||
         error_set(error, "%s is not cjmat's; name another folder with -o", heap_database_path(heap));
}

static bool build(Heap *heap, int fd, const HeapOptions *options, Error *error) {
  if (!may_replace_database(heap, error) || !keep_users_changes(heap, error)) return false;
  unlink(heap_database_path(heap));
  progress_enter(options->progress, "Unpacking the dump", 0);
  const char *identity = identity_of(heap, fd);
  int plain_fd = hprof_input_is_plain(fd) ? fd : unpack(heap, fd, error);
  bool ok =
      plain_fd >= 0 &&
      write_database(heap, (Source){plain_fd, plain_fd != fd, identity, options->snapshot}, options, error);
  if (plain_fd >= 0 && plain_fd != fd) {
    close(plain_fd);
    if (!ok) unlink(unpacked_path(heap));
  }
  progress_enter(options->progress, NULL, 0);
  return ok;
}

static bool open_dump(Heap *heap, int fd, const HeapOptions *options, Error *error) {
  heap->dump_path = absolute_path(&heap->arena, options->path);
  heap->folder = folder_for_dump(&heap->arena, options->path, options->folder, error);
  int lock_fd = heap->folder ? folder_lock(heap->folder, error) : -1;
  if (lock_fd < 0) return false;
  bool ok = reuse(heap, fd, options) || build(heap, fd, options, error);
  if (!ok && !options->folder) rmdir(heap->folder);
  close(lock_fd);
  return ok;
}

// Any version's database says which dump it describes, so one that is out of date can be made again.
static bool open_source(Heap *heap, Source *source, Error *error) {
  Database *database = &heap->database;
  if (!database_open_to_read(database, heap_database_path(heap)) ||
      database_integer(database, "PRAGMA application_id") != DATABASE_APPLICATION_ID ||
      !*recorded(heap, "path")) {
    return error_set(error, "this is no analysis by cjmat, or a damaged one; name the dump itself");
  }
  heap->dump_path = recorded(heap, "path");
  *source = (Source){open_described_dump(heap), *recorded(heap, "unpacked") == '1',
                     recorded(heap, "identity"), strtoul(recorded(heap, "snapshot"), NULL, 10)};
  return source->plain_fd >= 0 ||
         error_set(error, "the dump that it describes, %s, has changed or gone", heap->dump_path);
}

static bool load_or_rebuild(Heap *heap, Source source, const HeapOptions *options, Error *error) {
  if (options->snapshot) source.snapshot = options->snapshot;
  if (open_database(heap) && load_existing(heap, source.plain_fd, options->memory_bytes) &&
      heap->summary.snapshot == source.snapshot)
    return true;
  close_files(heap);
  bool ok = keep_users_changes(heap, error) && write_database(heap, source, options, error);
  progress_enter(options->progress, NULL, 0);
  return ok;
}

static bool open_analysis(Heap *heap, bool is_folder, const HeapOptions *options, Error *error) {
  const char *path = absolute_path(&heap->arena, options->path);
  heap->folder = is_folder ? path : arena_strndup(&heap->arena, path, (size_t)(basename(path) - path) - 1);
  int lock_fd = folder_lock(heap->folder, error);
  if (lock_fd < 0) return false;
  Source source = {.plain_fd = -1};
  bool ok = open_source(heap, &source, error);
  database_close(&heap->database);
  ok = ok && load_or_rebuild(heap, source, options, error);
  if (source.plain_fd >= 0) close(source.plain_fd);
  close(lock_fd);
  return ok;
}

static bool open_path(Heap *heap, const HeapOptions *options, Error *error) {
  int fd = text_equals(options->path, "-") ? dup(STDIN_FILENO) : open(options->path, O_RDONLY | O_CLOEXEC);
  struct stat info;
  if (fd < 0 || fstat(fd, &info) != 0) return error_set(error, "%s", strerror(errno));
  bool is_folder = S_ISDIR(info.st_mode);
  bool ok = is_folder || text_equals(basename(options->path), DATABASE_NAME)
                ? open_analysis(heap, is_folder, options, error)
                : open_dump(heap, fd, options, error);
  close(fd);
  return ok;
}

Heap *heap_open(const HeapOptions *options, Error *error) {
  Progress unseen = {.steps = 0};
  HeapOptions settled = *options;
  uint64_t limit_bytes = memory_limit_bytes("");
  if (!settled.memory_bytes || settled.memory_bytes > limit_bytes) settled.memory_bytes = limit_bytes;
  if (!settled.progress) settled.progress = &unseen;
  Heap *heap = xcalloc(1, sizeof *heap);
  if (open_path(heap, &settled, error)) return heap;
  error_prefix(error, "%s", text_equals(options->path, "-") ? "standard input" : options->path);
  heap_close(heap);
  return NULL;
}

void heap_close(Heap *heap) {
  if (!heap) return;
  close_files(heap);
  arena_destroy(&heap->arena);
  free(heap);
}

// Spoils the first page, so that the next run sees at once what this one found late. The rest still says
// which dump to rebuild from. Another run may have replaced the file already.
static void discard_database(Heap *heap) {
  int moved = 0;
  sqlite3_file_control(heap->database.handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  if (!moved) seal_break(heap_database_path(heap));
}

bool heap_check(Heap *heap, Error *error) {
  if (!heap->database.failed) return true;
  discard_database(heap);
  return error_set(error, "%s is damaged (%s); run the command again to rebuild it", heap_database_path(heap),
                   heap->database.error.message);
}
