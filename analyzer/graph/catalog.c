#include "analyzer/graph/catalog.h"

#include "analyzer/graph/classes.h"
#include "common/text.h"
#include "heapdump/input.h"

#include <inttypes.h>

enum { RELEASE_BYTES = 64 << 20 };

static void note_sample_bytes(Catalog *catalog, const uint8_t *text, size_t length) {
  size_t at = strlen(HPROF_SAMPLE_BYTES_PREFIX);
  if (length <= at || memcmp(text, HPROF_SAMPLE_BYTES_PREFIX, at) != 0) return;
  uint64_t value = 0;
  for (; at < length && text[at] >= '0' && text[at] <= '9'; at++) value = value * 10 + (text[at] - '0');
  catalog->sample_bytes = value;
}

static void note_record(Catalog *catalog, const HprofRecord *record) {
  uint8_t *body = (uint8_t *)catalog->file->data + record->begin;
  unsigned id_bytes = catalog->file->id_bytes;
  switch (record->tag) {
  case HPROF_UTF8:
    map_put(&catalog->strings, hprof_load_id(body, id_bytes), body);
    note_sample_bytes(catalog, body + id_bytes, record->end - record->begin - id_bytes);
    break;
  case HPROF_LOAD_CLASS:
    map_put(&catalog->classes_by_serial, load_be32(body), body);
    map_put(&catalog->classes_by_address, hprof_load_id(body + 4, id_bytes), body);
    break;
  case HPROF_FRAME: map_put(&catalog->frames, hprof_load_id(body, id_bytes), body); break;
  case HPROF_TRACE: map_put(&catalog->traces, load_be32(body), body); break;
  default: break;
  }
}

// Keeps the spans of each snapshot in turn, up to the wanted one.
static void note_heap(Catalog *catalog, const HprofRecord *record, bool starts_snapshot, unsigned wanted) {
  catalog->snapshot_count += starts_snapshot;
  if (wanted && catalog->snapshot_count > wanted) return;
  if (starts_snapshot) catalog->heap.count = 0;
  catalog->snapshot = catalog->snapshot_count;
  catalog->last_span_cut_off = record->cut_off;
  vec_push(&catalog->heap, (Span){record->begin, record->end});
}

static void drop_unwritten_end(Catalog *catalog) {
  enum { SHORTEST_UNWRITTEN_BYTES = 64 }; // Fewer zeros are more likely the end of a record.
  uint64_t end = hprof_end_before_zeros(catalog->file);
  Span *last = &vec_last(&catalog->heap);
  if (catalog->file->size_bytes - end < SHORTEST_UNWRITTEN_BYTES || end >= last->end) return;
  last->end = MAX(end, last->begin);
  catalog->last_span_cut_off = true;
}

bool catalog_read(Catalog *catalog, const HprofFile *file, unsigned snapshot, Error *error) {
  *catalog = (Catalog){.file = file};
  bool in_segments = false;
  HprofRecord record = {.end = HPROF_HEADER_BYTES};
  HprofStatus status;
  for (uint64_t released = 0; (status = hprof_read_record(file, record.end, &record, error)) == HPROF_OK;) {
    if (hprof_holds_heap(record.tag)) {
      note_heap(catalog, &record, !in_segments, snapshot);
      in_segments = record.tag == HPROF_HEAP_DUMP_SEGMENT;
    } else if (record.tag == HPROF_HEAP_DUMP_END) {
      in_segments = false;
    } else if (!snapshot || catalog->snapshot_count - in_segments < snapshot) {
      note_record(catalog, &record);
    }
    if (record.end - released > RELEASE_BYTES) {
      hprof_release_pages(file, released, record.end);
      released = record.end;
    }
  }
  if (status == HPROF_BAD) return false;
  if (!catalog->snapshot_count) {
    return error_set(error, "it ends at offset %" PRIu64 ", before any of the heap was written",
                     file->size_bytes);
  }
  if (snapshot > catalog->snapshot_count) {
    return error_set(error, "there is no snapshot %u: it holds %u", snapshot, catalog->snapshot_count);
  }
  catalog->truncated =
      catalog->last_span_cut_off || (in_segments && catalog->snapshot == catalog->snapshot_count);
  if (catalog->truncated) drop_unwritten_end(catalog);
  return true;
}

void catalog_destroy(Catalog *catalog) {
  vec_destroy(&catalog->heap);
  map_destroy(&catalog->strings);
  map_destroy(&catalog->classes_by_address);
  map_destroy(&catalog->classes_by_serial);
  map_destroy(&catalog->frames);
  map_destroy(&catalog->traces);
}

// Returns NULL for an unknown string. No name in a class file is longer than 65,535 bytes.
static const char *raw_string(const Catalog *catalog, uint64_t id, size_t *length) {
  const char *body = map_get(&catalog->strings, id);
  if (!body) return NULL;
  *length = MIN(load_be32(body - 4) - catalog->file->id_bytes, UINT16_MAX);
  return body + catalog->file->id_bytes;
}

const char *catalog_string(const Catalog *catalog, Arena *arena, uint64_t id) {
  size_t length;
  const char *raw = raw_string(catalog, id, &length);
  return raw ? arena_printable(arena, raw, length) : "<unknown>";
}

static const char *loaded_class_name(const Catalog *catalog, Arena *arena, const uint8_t *body) {
  unsigned id_bytes = catalog->file->id_bytes;
  size_t length;
  const char *raw = body ? raw_string(catalog, hprof_load_id(body + 8 + id_bytes, id_bytes), &length) : NULL;
  return raw ? class_name_from_dump(arena, raw, length) : NULL;
}

const char *catalog_class_name(const Catalog *catalog, Arena *arena, uint64_t address) {
  const char *name = loaded_class_name(catalog, arena, map_get(&catalog->classes_by_address, address));
  return name ? name : arena_printf(arena, "<class 0x%" PRIx64 ">", address);
}

StackFrame catalog_frame(const Catalog *catalog, Arena *arena, uint64_t id) {
  const uint8_t *body = map_get(&catalog->frames, id);
  if (!body) return (StackFrame){UNKNOWN_CLASS_NAME, "<unknown>", NULL, HPROF_LINE_UNKNOWN};
  size_t id_bytes = catalog->file->id_bytes, file_length = 0;
  const uint8_t *class = map_get(&catalog->classes_by_serial, load_be32(body + 4 * id_bytes));
  const char *class_name = loaded_class_name(catalog, arena, class);
  const char *file = raw_string(catalog, hprof_load_id(body + 3 * id_bytes, id_bytes), &file_length);
  return (StackFrame){class_name ? class_name : UNKNOWN_CLASS_NAME,
                      catalog_string(catalog, arena, hprof_load_id(body + id_bytes, id_bytes)),
                      file && file_length ? arena_printable(arena, file, file_length) : NULL,
                      (int32_t)load_be32(body + 4 * id_bytes + 4)};
}

uint32_t catalog_trace(const Catalog *catalog, uint32_t serial, const uint8_t **frame_ids) {
  const uint8_t *body = map_get(&catalog->traces, serial);
  *frame_ids = body ? body + 12 : NULL;
  return body ? load_be32(body + 8) : 0;
}
