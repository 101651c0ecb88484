// The forms that dumps come in, including those that break other tools.
#include "analyzer/analysis/suspects.h"
#include "common/buffer.h"
#include "heapdump/reader.h"
#include "tests/e2e/analyzer/dumps.h"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#define ALL_OBJECTS "SELECT * FROM objects ORDER BY address"

static const char *usual_objects(void) {
  static const char *objects;
  if (!objects) objects = query(write_sample("usual.hprof", (Sample){0}), ALL_OBJECTS);
  return objects;
}

static void check_is_usual(const char *path) {
  assert_true(strcmp(query(path, ALL_OBJECTS), usual_objects()) == 0);
}

// Returns the offset of the body of the first or the last heap record.
static uint64_t find_heap_record(const uint8_t *data, size_t size_bytes, bool last) {
  HprofFile file;
  Error error;
  require(hprof_open(&file, data, size_bytes, &error));
  uint64_t found = 0;
  for (HprofRecord record = {.end = HPROF_HEADER_BYTES};
       hprof_read_record(&file, record.end, &record, &error) == HPROF_OK;) {
    if (hprof_holds_heap(record.tag) && (last || !found)) found = record.begin;
  }
  return found;
}

TEST(sizes_follow_the_identifier_size) {
  const char *sql =
      "SELECT class, count(*), min(shallow), min(retained) FROM objects WHERE class LIKE 'Item%' GROUP BY 1";
  assert_string_equal(query(write_sample("8.hprof", (Sample){0}), sql),
                      "Item\t2000\t24\t1048\nItem[]\t1\t16024\t2110976");
  assert_string_equal(query(write_sample("4.hprof", (Sample){.id_bytes = 4}), sql),
                      "Item\t2000\t16\t1032\nItem[]\t1\t8016\t2070984");
}

TEST(the_order_and_repetition_of_records_make_no_difference) {
  check_is_usual(write_sample("last.hprof", (Sample){.classes_last = true}));
  check_is_usual(write_sample("twice.hprof", (Sample){.classes_twice = true, .objects_twice = true}));
}

TEST(compressed_and_piped_dumps_are_known_by_content) {
  const char *plain = write_sample("plain", (Sample){0});
  check_is_usual(plain);
  check_is_usual(write_sample("blocks.hprof", (Sample){.gzip_blocks = true}));
  assert_status(run("sh", "-c", "gzip -c plain > 'one member.bin'"), 0);
  check_is_usual("one member.bin");
  zip_t *archive = zip_open(scratch_path("zipped.gz"), ZIP_CREATE, NULL);
  zip_file_add(archive, "README", zip_source_buffer(archive, "hello", 5, 0), 0);
  zip_file_add(archive, "../heap", zip_source_file(archive, plain, 0, 0), 0);
  require(zip_close(archive) == 0);
  check_is_usual("zipped.gz");
  assert_status(
      run("sh", "-c", "cat plain | \"$0\" - && cat blocks.hprof | \"$0\" /dev/stdin -o piped", CJMAT), 0);
  check_is_usual("stdin.cjmat");
  check_is_usual("piped/heap.db");
}

TEST(of_several_snapshots_the_last_is_taken_unless_another_is_asked_for) {
  write_sample("several.hprof", (Sample){.items = 10});
  const char *path = write_sample("several.hprof", (Sample){.appended = true});
  check_is_usual(path);
  assert_contains(cjmat("histogram", path, "Item", "--snapshot", "1", "-f", "tsv"), "Item\t10\t");
  assert_fails_with(run(CJMAT, path, "--snapshot", "3"), "no snapshot 3");
}

static void check_is_truncated(const char *path, json_int_t least_objects) {
  json_t *summary = json_at(cjmat_json(path), "summary");
  assert_true(json_is_true(json_at(summary, "truncated")));
  assert_true(integer_at(summary, "objects") >= least_objects);
  assert_int_equal(integer_at(summary, "unreachable_objects"), 0);
  const char *report = cjmat(path);
  assert_ptr_equal(strstr(report, "The dump is truncated"), report);
}

TEST(a_dump_that_was_cut_off_is_analysed_and_said_to_be_so) {
  size_t size_bytes;
  uint8_t *data = read_bytes(write_sample("whole.hprof", (Sample){0}), &size_bytes);
  check_is_truncated(scratch_write("half.hprof", data, size_bytes / 2), SAMPLE_ITEMS * 9 / 10);
  store_be32(data + find_heap_record(data, size_bytes, true) - 4, 0);
  check_is_truncated(scratch_write("unfilled.hprof", data, size_bytes - HPROF_RECORD_HEADER_BYTES),
                     2L * SAMPLE_ITEMS);
  memset(data + size_bytes / 3, 0, size_bytes - size_bytes / 3);
  check_is_truncated(scratch_write("zeros.hprof", data, size_bytes), SAMPLE_ITEMS / 2);
  data = read_bytes(write_sample("whole.gz", (Sample){.gzip_blocks = true}), &size_bytes);
  check_is_truncated(scratch_write("half.gz", data, size_bytes * 2 / 3), SAMPLE_ITEMS);
  assert_status(run("sh", "-c", "gzip -c whole.hprof > one.gz && truncate -s -3000 one.gz"), 0);
  check_is_truncated("one.gz", SAMPLE_ITEMS);
}

TEST(a_real_dump_without_its_roots_still_names_the_leak) {
  size_t size_bytes;
  const uint8_t *data = read_bytes(leak_dump("hash"), &size_bytes);
  const char *path = scratch_write("rootless.hprof", data, size_bytes - 20000);
  check_is_truncated(path, 100000);
  assert_string_equal(text_at(cjmat_json(path), "suspects.0.held_by"), "Leaks.hash");
  assert_lacks(cjmat(scratch_write("third.hprof", data, size_bytes / 3)), "Nothing looks like a leak");
}

TEST(a_cut_at_any_byte_is_noticed) {
  size_t size_bytes;
  const uint8_t *data =
      read_bytes(write_sample("tiny.hprof", (Sample){4, .items = 2, .item_bytes = 4}), &size_bytes);
  uint64_t heap_offset = find_heap_record(data, size_bytes, false);
  for (size_t length = 0; length < size_bytes; length++) {
    Error error;
    Analysis *analysis = analysis_open(
        &(HeapOptions){.path = scratch_write("cut.hprof", data, length), .memory_bytes = GIB}, &error);
    if (length >= heap_offset && !analysis) fail_now("at %zu: %s", length, error.message);
    assert_true(analysis ? analysis->heap->summary.truncated : length < heap_offset);
    analysis_close(analysis);
    unlink(scratch_path("cut.hprof"));
  }
}

TEST(a_bad_record_is_reported_with_its_offset) {
  size_t size_bytes;
  uint8_t *data = read_bytes(write_sample("good.hprof", (Sample){0}), &size_bytes);
  uint64_t offset = find_heap_record(data, size_bytes, true);
  data[offset] = 0x77;
  assert_fails_with(run(CJMAT, scratch_write("bad.hprof", data, size_bytes)),
                    format_text("offset %lu: unknown heap sub-record (tag 0x77)", offset));
  data[offset] = HPROF_OBJECT_ARRAY_DUMP;
  store_be32(data + offset + 13, INT32_MAX);
  assert_fails_with(run(CJMAT, scratch_write("bad.hprof", data, size_bytes)),
                    format_text("offset %lu: a sub-record runs past the end", offset));
  data[HPROF_HEADER_BYTES] = 0x66;
  assert_fails_with(run(CJMAT, scratch_write("bad.hprof", data, size_bytes)),
                    "offset 31: unknown record tag 0x66");
  assert_int_not_equal(access(scratch_path("bad.cjmat"), F_OK), 0);
}

TEST(other_kinds_of_file_are_named) {
#define CHECK_NAMED(contents, message) \
  assert_fails_with(run(CJMAT, scratch_write("other", contents, sizeof(contents) - 1)), message)
  CHECK_NAMED("\0\22portable heap dump\0\0\0\6", "IBM portable heap dump");
  CHECK_NAMED("FLR\0\0\2\0\1", "JFR recording");
  CHECK_NAMED("JAVA PROFILE 1.0.1, created Mon Jan 1", "text hprof");
  CHECK_NAMED("\177ELF\2\1\1\0", "core file");
  CHECK_NAMED("hello", "not an HPROF heap dump");
  CHECK_NAMED("", "empty");
  assert_fails_with(run(CJMAT, "absent.hprof"), "No such file");
}

static void put_root(Buffer *out, HprofSubTag kind, uint32_t id) {
  buffer_u8(out, kind);
  buffer_u32(out, id);
  for (int i = 0; i < hprof_root_kinds[kind].words; i++) buffer_u32(out, 99);
}

static void put_array_header(Buffer *out, HprofSubTag tag, uint32_t id, uint32_t length, HprofType type) {
  buffer_u8(out, tag);
  buffer_u32(out, id);
  buffer_u32(out, 0);
  buffer_u32(out, length);
  buffer_u8(out, type);
}

static void put_file_start(Buffer *out, const char *version, HprofTag heap_tag, uint32_t heap_bytes) {
  buffer_append(out, version, strlen(version) + 1);
  buffer_u32(out, 4);
  buffer_u64(out, 0);
  buffer_u8(out, heap_tag);
  buffer_u32(out, 0);
  buffer_u32(out, heap_bytes);
}

TEST(androids_records_are_read_directly) {
  Buffer heap = {0}, file = {0};
  buffer_u8(&heap, HPROF_HEAP_DUMP_INFO);
  buffer_u64(&heap, 'A');
  for (uint32_t kind = HPROF_ROOT_INTERNED_STRING; kind <= HPROF_ROOT_UNREACHABLE; kind++) {
    if (!hprof_root_kinds[kind].description) continue;
    put_root(&heap, kind, kind << 12);
    put_array_header(&heap, HPROF_PRIMITIVE_ARRAY_NO_DATA, kind << 12, 100, HPROF_INT);
  }
  put_file_start(&file, "JAVA PROFILE 1.0.3", HPROF_HEAP_DUMP, heap.length);
  buffer_append(&file, heap.data, heap.length);
  const char *path = scratch_write("android.hprof", file.data, file.length);
  buffer_destroy(&heap);
  buffer_destroy(&file);
  assert_string_equal(
      query(path, "SELECT objects, shallow, unreachable_objects FROM classes WHERE name = 'int[]'"),
      "6\t2496\t1");
  assert_contains(cjmat("inspect", path, "0x89000"), "interned string");
}

// The file is sparse, so this takes neither time nor space.
TEST(arrays_and_records_may_be_longer_than_32_bits_can_count) {
  const uint64_t length = 700000000, array_bytes = 8 * length;
  Buffer start = {0}, end = {0};
  put_array_header(&end, HPROF_PRIMITIVE_ARRAY_DUMP, 0x100, 1, HPROF_BYTE);
  buffer_u8(&end, 42);
  put_root(&end, HPROF_ROOT_UNKNOWN, 0x100);
  put_root(&end, HPROF_ROOT_UNKNOWN, 0x200);
  put_file_start(&start, "JAVA PROFILE 1.0.1", HPROF_HEAP_DUMP, (uint32_t)(14 + array_bytes + end.length));
  put_array_header(&start, HPROF_PRIMITIVE_ARRAY_DUMP, 0x200, length, HPROF_LONG);
  const char *path = scratch_write("wrapped.hprof", start.data, start.length);
  int fd = open(path, O_WRONLY);
  require(pwrite(fd, end.data, end.length, (off_t)(start.length + array_bytes)) == (ssize_t)end.length);
  close(fd);
  buffer_destroy(&start);
  buffer_destroy(&end);
  assert_string_equal(query(path, "SELECT shallow, field(address, 0) FROM objects ORDER BY address"),
                      "16\t42\n5600000016\t0");
  assert_true(json_is_false(json_at(cjmat_json(path), "summary.truncated")));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_follow_the_identifier_size),
      cmocka_unit_test(the_order_and_repetition_of_records_make_no_difference),
      cmocka_unit_test(compressed_and_piped_dumps_are_known_by_content),
      cmocka_unit_test(of_several_snapshots_the_last_is_taken_unless_another_is_asked_for),
      cmocka_unit_test(a_dump_that_was_cut_off_is_analysed_and_said_to_be_so),
      cmocka_unit_test(a_real_dump_without_its_roots_still_names_the_leak),
      cmocka_unit_test(a_cut_at_any_byte_is_noticed),
      cmocka_unit_test(a_bad_record_is_reported_with_its_offset),
      cmocka_unit_test(other_kinds_of_file_are_named),
      cmocka_unit_test(androids_records_are_read_directly),
      cmocka_unit_test(arrays_and_records_may_be_longer_than_32_bits_can_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
