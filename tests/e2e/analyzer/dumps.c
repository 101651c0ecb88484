#include "tests/e2e/analyzer/dumps.h"

#include "common/alloc.h"
#include "common/buffer.h"
#include "common/random.h"
#include "heapdump/gzip_sink.h"

#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

// The identifiers of strings, and then of objects.
enum {
  OBJECT_NAME = 1,
  CACHE_NAME,
  ITEM_NAME,
  ARRAY_NAME,
  THREAD_NAME,
  ENTRIES,
  DATA,
  NAME,
  LOAD,
  SOURCE,
  LITERAL,
  SETTING
};
enum {
  OBJECT_CLASS = 0x1000,
  CACHE_CLASS = 0x1100,
  ITEM_CLASS = 0x1200,
  ARRAY_CLASS = 0x1300,
  THREAD_CLASS = 0x1400,
  THREAD = 0x2000,
  THREAD_TITLE = 0x2100,
  GARBAGE = 0x3000,
  ARRAY = 0x10000,
  FIRST_ITEM = 0x1000000
};
enum { THREAD_TRACE = 2, RARE_TRACE, COMMON_TRACE, RARE_LINE = 31, COMMON_LINE = 47 };

static void write_text(HprofWriter *writer, uint64_t id, const char *text, const char *otherwise) {
  hprof_write_utf8(writer, id, text ? text : otherwise, strlen(text ? text : otherwise));
}

static void write_names(HprofWriter *writer, const Sample *sample) {
  write_text(writer, OBJECT_NAME, NULL, "java/lang/Object");
  write_text(writer, CACHE_NAME, sample->class_name, "Cache");
  write_text(writer, ITEM_NAME, NULL, "Item");
  write_text(writer, ARRAY_NAME, NULL, "[LItem;");
  write_text(writer, THREAD_NAME, NULL, "java/lang/Thread");
  write_text(writer, ENTRIES, sample->field_name, "entries");
  write_text(writer, DATA, NULL, "data");
  write_text(writer, NAME, NULL, "name");
  write_text(writer, LOAD, NULL, "load");
  write_text(writer, SOURCE, NULL, "Cache.java");
  write_text(writer, LITERAL, NULL, SAMPLE_SECRET " in a literal");
  write_text(writer, SETTING, NULL, format_text(HPROF_SAMPLE_BYTES_PREFIX "%u", sample->sample_bytes));
  for (uint32_t serial = OBJECT_NAME; serial <= THREAD_NAME; serial++) {
    hprof_write_load_class(writer, serial, OBJECT_CLASS + 0x100 * (serial - 1), serial);
  }
  hprof_write_trace(writer, HPROF_EMPTY_TRACE, 0, NULL, 0);
  for (uint32_t trace = THREAD_TRACE; trace <= COMMON_TRACE; trace++) {
    hprof_write_frame(writer, trace, LOAD, LOAD, SOURCE, CACHE_NAME,
                      trace == RARE_TRACE ? RARE_LINE : COMMON_LINE);
    hprof_write_trace(writer, trace, trace == THREAD_TRACE, &(uint64_t){trace}, 1);
  }
}

static void write_classes(HprofWriter *writer) {
  const HprofField entries = {ENTRIES, HPROF_OBJECT, ARRAY}, data = {DATA, HPROF_OBJECT, 0},
                   name = {NAME, HPROF_OBJECT, 0};
  const HprofClassDump classes[] = {{.id = OBJECT_CLASS},
                                    {CACHE_CLASS, OBJECT_CLASS, .static_count = 1, .statics = &entries},
                                    {ITEM_CLASS, OBJECT_CLASS, .field_count = 1, .fields = &data},
                                    {ARRAY_CLASS, .super_id = OBJECT_CLASS},
                                    {THREAD_CLASS, OBJECT_CLASS, .field_count = 1, .fields = &name}};
  for (size_t i = 0; i < COUNT_OF(classes); i++) hprof_write_class(writer, &classes[i]);
}

static void write_holder(HprofWriter *writer, uint64_t id, uint64_t class_id, uint64_t held) {
  hprof_store_id(writer, hprof_write_instance(writer, id, HPROF_EMPTY_TRACE, class_id, writer->id_bytes),
                 held);
}

// With allocation traces, the rare line's arrays are large and few, and the common line's small and many.
static void write_items(HprofWriter *writer, const Sample *sample) {
  enum { RARE_FACTOR = 30, PERIOD = 71 };
  uint64_t stride =
      align_up((uint64_t)sample->item_bytes * (sample->sample_bytes ? RARE_FACTOR : 1) + 1000, 8);
  char *contents = xcalloc(1, stride);
  memcpy(contents, SAMPLE_SECRET, sizeof SAMPLE_SECRET);
  Random random = {7};
  for (uint64_t i = 0; i < sample->items; i++) {
    bool rare = sample->sample_bytes && i % PERIOD == 0;
    uint32_t length = sample->item_bytes * (rare ? RARE_FACTOR : 1);
    bool sampled = sample->sample_bytes &&
                   (double)random_next(&random) / 0x1p64 < -expm1(-(double)length / sample->sample_bytes);
    write_holder(writer, FIRST_ITEM + i * stride, ITEM_CLASS, FIRST_ITEM + i * stride + 504);
    hprof_write_primitive_array(writer, FIRST_ITEM + i * stride + 504,
                                !sampled ? HPROF_EMPTY_TRACE
                                : rare   ? RARE_TRACE
                                         : COMMON_TRACE,
                                HPROF_BYTE, contents, length);
  }
  free(contents);
  hprof_begin_object_array(writer, ARRAY, HPROF_EMPTY_TRACE, ARRAY_CLASS, sample->items);
  for (uint64_t i = 0; i < sample->items; i++) hprof_write_element(writer, FIRST_ITEM + i * stride);
}

static void write_thread(HprofWriter *writer, const char *name) {
  uint16_t units[256];
  size_t length = strlen(name);
  for (size_t i = 0; i < length; i++) units[i] = (uint8_t)name[i];
  write_holder(writer, THREAD, THREAD_CLASS, THREAD_TITLE);
  hprof_write_primitive_array(writer, THREAD_TITLE, HPROF_EMPTY_TRACE, HPROF_CHAR, units, length);
  hprof_write_root(writer, HPROF_ROOT_JAVA_FRAME, FIRST_ITEM, 1, 0);
  hprof_write_root(writer, HPROF_ROOT_THREAD_OBJECT, THREAD, 1, THREAD_TRACE);
}

const char *write_sample(const char *name, Sample sample) {
  if (!sample.items) sample.items = SAMPLE_ITEMS;
  if (!sample.item_bytes) sample.item_bytes = SAMPLE_ITEM_BYTES;
  const char *path = scratch_path(name);
  int fd = open(path, O_WRONLY | O_CREAT | (sample.appended ? O_APPEND : O_TRUNC), 0600);
  Error error;
  HprofSink sink = hprof_fd_sink(fd);
  require(fd >= 0 && (!sample.gzip_blocks || hprof_gzip_sink_open(&sink, fd, 1, &error)));
  HprofWriter *writer = xmalloc(sizeof *writer);
  hprof_writer_init(writer, sink, sample.id_bytes ? sample.id_bytes : 8, 0);
  write_names(writer, &sample);
  if (!sample.classes_last) write_classes(writer);
  write_holder(writer, GARBAGE, ITEM_CLASS, 0xdead0);
  for (int i = 0; i <= sample.objects_twice; i++) write_items(writer, &sample);
  if (sample.classes_last || sample.classes_twice) write_classes(writer);
  write_thread(writer, sample.thread_name ? sample.thread_name : "worker");
  for (uint64_t class = OBJECT_CLASS; class <= THREAD_CLASS; class += 0x100)
    hprof_write_root(writer, HPROF_ROOT_STICKY_CLASS, class, 0, 0);
  require(hprof_writer_finish(writer, &error));
  if (sample.gzip_blocks) hprof_gzip_sink_close(&sink);
  free(writer);
  close(fd);
  return path;
}

#define QUICK_HOTSPOT HOTSPOT, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", PROGRAMS("leaks")

const char *leak_dump(const char *kind) {
  const char *path = scratch_path(format_text("%s.hprof", kind));
  if (access(path, F_OK) == 0) return path;
  Outcome outcome =
      run(QUICK_HOTSPOT, "-Xmx12m", "-XX:MaxDirectMemorySize=99m", "-XX:+HeapDumpOnOutOfMemoryError",
          "-XX:+ExitOnOutOfMemoryError", format_text("-XX:HeapDumpPath=%s", path), "Leaks", kind, path);
  if (access(path, F_OK) != 0) fail_now("no dump of %s:\n%s%s", kind, outcome.out, outcome.err);
  return path;
}

const char *program_dump(const char *class_name) {
  const char *path = scratch_path(format_text("%s.hprof", class_name));
  if (access(path, F_OK) != 0) assert_status(run(QUICK_HOTSPOT, class_name, path), 0);
  return path;
}

uint8_t *read_bytes(const char *path, size_t *size_bytes) {
  static Buffer contents;
  Error error;
  contents.length = 0;
  if (!buffer_read_file(&contents, path, &error)) fail_now("%s", error.message);
  *size_bytes = contents.length;
  return (uint8_t *)contents.data;
}

const char *checked_output(Outcome outcome) {
  assert_status(outcome, 0);
  return outcome.out;
}

json_t *parse_json(const char *text) {
  static json_t *kept;
  if (!kept) kept = json_array();
  json_error_t error;
  json_t *json = json_loads(text, JSON_ALLOW_NUL, &error);
  if (!json) fail_now("%s in:\n%s", error.text, text);
  json_array_append_new(kept, json);
  return json;
}

const char *query(const char *dump, const char *sql) {
  const char *rows = strchr(cjmat("sql", dump, sql, "--format", "tsv"), '\n');
  require(rows);
  return format_text("%.*s", (int)MAX(strlen(rows), 2) - 2, rows + 1);
}

json_t *json_at(json_t *json, const char *path) {
  json_t *whole = json;
  for (const char *step = path; json && *step; step += *step == '.') {
    size_t length = strcspn(step, ".");
    json =
        isdigit(*step) ? json_array_get(json, strtoul(step, NULL, 10)) : json_object_getn(json, step, length);
    step += length;
  }
  if (!json) fail_now("no %s in %s", path, json_dumps(whole, JSON_INDENT(1)));
  return json;
}
