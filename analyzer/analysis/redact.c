#include "analyzer/analysis/redact.h"

#include "analyzer/graph/memory.h"
#include "analyzer/graph/snapshot.h"
#include "analyzer/store/folder.h"
#include "common/text.h"
#include "heapdump/input.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Redaction {
  const HprofFile *file;
  uint8_t *copy;
  Map used_strings;
  uint64_t end; // Of what could be read.
} Redaction;

static void keep(const Redaction *job, const uint8_t *at, size_t size_bytes) {
  memcpy(job->copy + (at - job->file->data), at, size_bytes);
}

static void use_string(Redaction *job, uint64_t id) { map_put(&job->used_strings, id, job); }

// The JDK's bookkeeping, without which a report could not give a collection's size or a thread's state.
static bool is_bookkeeping(const JavaClass *declarer, const Field *field) {
  static const char *const names[] = {"size",   "count",     "elementCount", "baseCount", "head",
                                      "tail",   "takeIndex", "coder",        "capacity",  "threadStatus",
                                      "daemon", "tid",       "closed"};
  static const char *const places[] = {"java.util.", "java.lang.String", "java.lang.Thread",
                                       "java.nio.Buffer", "jdk.internal.loader."};
  bool named = false, placed = false;
  for (size_t i = 0; i < COUNT_OF(names); i++) named |= text_equals(field->name, names[i]);
  for (size_t i = 0; i < COUNT_OF(places); i++) placed |= text_starts_with(declarer->name, places[i]);
  return named && placed && !strstr(declarer->name, "Statistics");
}

// The ranges to keep among the values that the class itself declares.
static Spans kept_values(const JavaClass *class, unsigned id_bytes) {
  Spans ranges = {0};
  for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
    if (field->type != HPROF_OBJECT && !is_bookkeeping(class, field)) continue;
    vec_push(&ranges, (Span){field->offset, field->offset + hprof_type_bytes(field->type, id_bytes)});
  }
  return ranges;
}

static void copy_instance(const Redaction *job, const Classes *classes, const Spans *kept,
                          const HprofItem *item) {
  const JavaClass *class = map_get(&classes->by_address, item->class_id);
  if (class && class->value_bytes > item->length) return;
  for (const uint8_t *values = item->data; class; values += class->own_value_bytes, class = class->super) {
    vec_each (range, &kept[class->number]) keep(job, values + range->begin, range->end - range->begin);
  }
}

static void copy_class(Redaction *job, const HprofItem *item, const uint8_t *end) {
  unsigned id_bytes = job->file->id_bytes;
  const uint8_t *at = item->data;
  HprofClassCursor members = hprof_class_cursor(at, end, id_bytes);
  for (HprofMember member; hprof_next_member(&members, &member);) {
    use_string(job, member.name_id);
    if (!member.value || member.type == HPROF_OBJECT) continue;
    keep(job, at, (size_t)(member.value - at));
    at = members.cursor.at;
  }
  keep(job, at, (size_t)(end - at));
}

static void copy_span(Redaction *job, const Classes *classes, const Spans *kept, Span span) {
  const uint8_t *data = job->file->data;
  HprofItem item;
  for (const uint8_t *at = data + span.begin, *next; at < data + span.end; at = next) {
    next = hprof_read_item(at, data + span.end, job->file->id_bytes, &item);
    if (!next) return;
    bool has_values = item.data && item.tag != HPROF_OBJECT_ARRAY_DUMP &&
                      (hprof_is_object(item.tag) || item.tag == HPROF_CLASS_DUMP);
    keep(job, at, (size_t)((has_values ? item.data : next) - at));
    if (item.tag == HPROF_INSTANCE_DUMP) copy_instance(job, classes, kept, &item);
    if (item.tag == HPROF_CLASS_DUMP) copy_class(job, &item, next);
  }
}

static void copy_heap(Redaction *job, const Snapshot *snapshot) {
  const Classes *classes = &snapshot->classes;
  Spans *kept = xcalloc(classes->all.count, sizeof *kept);
  vec_each (class, &classes->all) kept[(*class)->number] = kept_values(*class, job->file->id_bytes);
  vec_each (span, &snapshot->spans) {
    copy_span(job, classes, kept, *span);
    hprof_release_pages(job->file, span->begin, span->end);
    hprof_release_pages(&(HprofFile){.data = job->copy}, span->begin, span->end);
  }
  if (snapshot->catalog.truncated)
    job->end = snapshot->spans.count ? vec_last(&snapshot->spans).end : snapshot->catalog.heap.items[0].begin;
  for (size_t i = 0; i < classes->all.count; i++) vec_destroy(&kept[i]);
  free(kept);
}

static bool copy_heaps(Redaction *job, const char *folder, Error *error) {
  bool ok = true;
  for (unsigned number = 1, count = 1; ok && number <= count; number++) {
    Scratch scratch;
    Snapshot snapshot;
    scratch_init(&scratch, folder, memory_limit_bytes(""));
    ok = snapshot_survey(&snapshot, job->file, number, &scratch, &(Progress){.steps = 0}, error);
    if (scratch.failed) *error = scratch.error;
    if (ok) copy_heap(job, &snapshot);
    count = snapshot.catalog.snapshot_count;
    snapshot_destroy(&snapshot);
    scratch_destroy(&scratch);
  }
  return ok;
}

static void note_strings(Redaction *job, const HprofRecord *record) {
  size_t id_bytes = job->file->id_bytes;
  const uint8_t *body = job->file->data + record->begin;
  if (record->tag == HPROF_LOAD_CLASS) use_string(job, hprof_load_id(body + 8 + id_bytes, id_bytes));
  for (size_t i = 1; record->tag == HPROF_FRAME && i <= 3; i++)
    use_string(job, hprof_load_id(body + i * id_bytes, id_bytes));
}

// HotSpot writes out its whole symbol table, which has the text of every string literal.
static size_t kept_body_bytes(const Redaction *job, const HprofRecord *record) {
  const uint8_t *body = job->file->data + record->begin;
  size_t size_bytes = record->end - record->begin, id_bytes = job->file->id_bytes;
  if (hprof_holds_heap(record->tag)) return 0;
  if (record->tag != HPROF_UTF8 || map_get(&job->used_strings, hprof_load_id(body, id_bytes)))
    return size_bytes;
  size_t prefix_bytes = strlen(HPROF_SAMPLE_BYTES_PREFIX);
  bool setting = size_bytes - id_bytes > prefix_bytes &&
                 memcmp(body + id_bytes, HPROF_SAMPLE_BYTES_PREFIX, prefix_bytes) == 0;
  return setting ? size_bytes : id_bytes;
}

static void copy_records(Redaction *job, Error *error) {
  const HprofFile *file = job->file;
  HprofRecord record = {.end = HPROF_HEADER_BYTES};
  while (hprof_read_record(file, record.end, &record, error) == HPROF_OK) note_strings(job, &record);
  keep(job, file->data, HPROF_HEADER_BYTES);
  uint64_t end = HPROF_HEADER_BYTES;
  for (; hprof_read_record(file, end, &record, error) == HPROF_OK; end = record.end) {
    keep(job, file->data + end, record.begin - end + kept_body_bytes(job, &record));
  }
  job->end = MIN(job->end, end);
}

static bool write_copy(const HprofFile *file, int fd, const char *folder, Error *error) {
  errno = posix_fallocate(fd, 0, (off_t)file->size_bytes);
  void *copy = errno ? MAP_FAILED : mmap(NULL, file->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (copy == MAP_FAILED) return error_set_errno(error, "cannot write the copy");
  Redaction job = {file, copy, .end = file->size_bytes};
  bool ok = copy_heaps(&job, folder, error);
  if (ok) copy_records(&job, error);
  munmap(copy, file->size_bytes);
  map_destroy(&job.used_strings);
  return ok && (ftruncate(fd, (off_t)job.end) == 0 || error_set_errno(error, "cannot write the copy"));
}

static bool map_input(HprofFile *file, const char *path, const char *folder, Error *error) {
  int fd = text_equals(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return error_set(error, "%s", strerror(errno));
  int plain_fd = hprof_input_is_plain(fd) ? dup(fd) : scratch_file(folder);
  bool ok = plain_fd >= 0 || error_set_errno(error, "cannot make a work file in %s", folder);
  ok = ok && (hprof_input_is_plain(fd) || hprof_input_unpack(fd, plain_fd, error)) &&
       hprof_map(file, plain_fd, error);
  if (plain_fd >= 0) close(plain_fd);
  close(fd);
  return ok;
}

bool redact_dump(const char *in_path, const char *out_path, Error *error) {
  struct stat info;
  if (lstat(out_path, &info) == 0) return error_set(error, "%s exists already", out_path);
  char *path_copy = xstrdup(out_path), *folder = dirname(path_copy);
  HprofFile file = {0};
  Draft draft = draft_begin(out_path);
  int fd = draft_create(&draft, error);
  bool ok = fd >= 0 && map_input(&file, in_path, folder, error) && file.data &&
            write_copy(&file, fd, folder, error);
  if (fd >= 0 && !ok) error_prefix(error, "%s", in_path);
  if (fd >= 0) close(fd);
  hprof_unmap(&file);
  free(path_copy);
  return draft_end(&draft, ok, error);
}
