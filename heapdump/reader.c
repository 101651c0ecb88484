#include "heapdump/reader.h"

#include <inttypes.h>

#define LENGTH_WRAP ((uint64_t)1 << 32)

enum { PLAUSIBLE_RECORDS = 3 };

bool hprof_open(HprofFile *file, const void *data, uint64_t size_bytes, Error *error) {
  size_t magic_bytes = strlen(HPROF_MAGIC);
  if (!size_bytes) return error_set(error, "the file is empty");
  if (memcmp(data, HPROF_MAGIC, MIN(size_bytes, magic_bytes)) != 0) {
    return error_set(error, "not an HPROF heap dump: offset 0 does not hold \"JAVA PROFILE\"");
  }
  Cursor cursor = cursor_over(data, size_bytes);
  cursor_take(&cursor, magic_bytes);
  uint8_t version = cursor_u8(&cursor), terminator = cursor_u8(&cursor);
  *file = (HprofFile){.data = data, .size_bytes = size_bytes, .android = version == '3'};
  file->id_bytes = cursor_u32(&cursor);
  file->time_millis = cursor_u64(&cursor);
  if (cursor.overrun)
    return error_set(error, "the file ends at offset %" PRIu64 ", in its header", size_bytes);
  if (version < '1' || version > '3' || terminator) {
    return error_set(error, "at offset %zu: the HPROF version is none of 1.0.1, 1.0.2 and 1.0.3",
                     magic_bytes);
  }
  if (file->id_bytes != 4 && file->id_bytes != 8) {
    return error_set(error, "at offset %zu: identifiers of %u bytes; only 4 and 8 exist", magic_bytes + 2,
                     file->id_bytes);
  }
  return true;
}

// The shortest body that a record may have, or -1 for an unknown tag.
static int minimum_body_bytes(uint8_t tag, int id_bytes) {
  switch (tag) {
  case HPROF_UTF8: return id_bytes;
  case HPROF_LOAD_CLASS: return 8 + 2 * id_bytes;
  case HPROF_FRAME: return 8 + 4 * id_bytes;
  case HPROF_TRACE: return 12;
  case HPROF_UNLOAD_CLASS:
  case HPROF_ALLOC_SITES:
  case HPROF_HEAP_SUMMARY:
  case HPROF_START_THREAD:
  case HPROF_END_THREAD:
  case HPROF_HEAP_DUMP:
  case HPROF_CPU_SAMPLES:
  case HPROF_CONTROL_SETTINGS:
  case HPROF_HEAP_DUMP_SEGMENT:
  case HPROF_HEAP_DUMP_END: return 0;
  default: return -1;
  }
}

// Files that were joined with cat repeat their header.
static bool header_is_at(const HprofFile *file, uint64_t offset) {
  return file->size_bytes - offset >= HPROF_HEADER_BYTES &&
         memcmp(file->data + offset, file->data, HPROF_HEADER_BYTES - 8) == 0;
}

// Whether the next few records from `offset` look like records.
static bool records_start_at(const HprofFile *file, uint64_t offset) {
  for (int i = 0; i < PLAUSIBLE_RECORDS && offset != file->size_bytes; i++) {
    if (header_is_at(file, offset)) return true;
    if (file->size_bytes - offset < HPROF_RECORD_HEADER_BYTES) return i > 0;
    uint8_t tag = file->data[offset];
    int minimum_bytes = minimum_body_bytes(tag, file->id_bytes);
    uint32_t length = load_be32(file->data + offset + 5);
    if (minimum_bytes < 0 || length < (uint32_t)minimum_bytes) return false;
    if (hprof_holds_heap(tag) || tag == HPROF_HEAP_DUMP_END) return tag != HPROF_HEAP_DUMP_END || !length;
    offset += HPROF_RECORD_HEADER_BYTES + (uint64_t)length;
    if (offset > file->size_bytes) return false;
  }
  return true;
}

uint64_t hprof_end_before_zeros(const HprofFile *file) {
  uint64_t end = file->size_bytes;
  while (end && !file->data[end - 1]) end--;
  return end;
}

// A heap record's length may have wrapped, or may still be the 0 that its writer meant to fill in later.
static void find_heap_record_end(const HprofFile *file, HprofRecord *record) {
  if (record->end <= file->size_bytes) {
    bool unfilled = record->end == record->begin;
    if (!unfilled && file->size_bytes - record->end < LENGTH_WRAP) return;
    for (uint64_t end = record->end; end <= file->size_bytes; end += LENGTH_WRAP) {
      if (!records_start_at(file, end)) continue;
      record->end = end;
      return;
    }
    if (!unfilled && record->tag == HPROF_HEAP_DUMP_SEGMENT) return;
  }
  record->end = file->size_bytes;
  record->cut_off = true;
}

HprofStatus hprof_read_record(const HprofFile *file, uint64_t offset, HprofRecord *record, Error *error) {
  if (header_is_at(file, offset)) offset += HPROF_HEADER_BYTES;
  if (offset == file->size_bytes) return HPROF_END;
  const uint8_t *at = file->data + offset;
  int minimum_bytes = minimum_body_bytes(*at, file->id_bytes);
  if (minimum_bytes < 0) {
    if (hprof_end_before_zeros(file) <= offset) return HPROF_CUT_OFF;
    error_set(error, "at offset %" PRIu64 ": unknown record tag 0x%02x", offset, *at);
    return HPROF_BAD;
  }
  if (file->size_bytes - offset < HPROF_RECORD_HEADER_BYTES) return HPROF_CUT_OFF;
  uint64_t length = load_be32(at + 5), begin = offset + HPROF_RECORD_HEADER_BYTES;
  *record = (HprofRecord){.tag = *at, .begin = begin, .end = begin + length};
  if (hprof_holds_heap(record->tag)) find_heap_record_end(file, record);
  if (record->end > file->size_bytes) return HPROF_CUT_OFF;
  uint64_t needed_bytes = (uint64_t)minimum_bytes;
  if (record->tag == HPROF_TRACE && length >= needed_bytes) {
    needed_bytes += (uint64_t)load_be32(file->data + begin + 8) * file->id_bytes;
  }
  if (length >= needed_bytes) return HPROF_OK;
  error_set(error, "at offset %" PRIu64 ": a record with tag 0x%02x has %" PRIu64 " bytes but needs %" PRIu64,
            offset, *at, length, needed_bytes);
  return HPROF_BAD;
}

uint64_t hprof_load_value(const uint8_t *at, HprofType type, unsigned id_bytes) {
  switch (hprof_type_bytes(type, id_bytes)) {
  case 1: return *at;
  case 2: return load_be16(at);
  case 4: return load_be32(at);
  default: return load_be64(at);
  }
}

HprofClassCursor hprof_class_cursor(const uint8_t *data, const uint8_t *end, unsigned id_bytes) {
  HprofClassCursor members = {.cursor = {data, end, false}, .id_bytes = id_bytes, .kind = HPROF_CONSTANT};
  cursor_u32(&members.cursor); // The trace's serial.
  members.super_id = hprof_cursor_id(&members.cursor, id_bytes);
  members.loader_id = hprof_cursor_id(&members.cursor, id_bytes);
  cursor_take(&members.cursor, 4 * (size_t)id_bytes + 4); // Signers, protection domain, two spares, size.
  members.left = cursor_u16(&members.cursor);
  return members;
}

bool hprof_next_member(HprofClassCursor *members, HprofMember *member) {
  Cursor *cursor = &members->cursor;
  for (; !members->left; members->kind++) {
    if (members->kind == HPROF_FIELD) return false;
    members->left = cursor_u16(cursor);
  }
  members->left--;
  *member = (HprofMember){.kind = members->kind};
  if (members->kind == HPROF_CONSTANT) {
    cursor_u16(cursor);
  } else {
    member->name_id = hprof_cursor_id(cursor, members->id_bytes);
  }
  member->type = cursor_u8(cursor);
  unsigned value_bytes = hprof_type_bytes(member->type, members->id_bytes);
  members->bad_type = !value_bytes && !cursor->overrun;
  if (members->kind != HPROF_FIELD) member->value = cursor_take(cursor, value_bytes);
  return !cursor->overrun && !members->bad_type;
}

// Returns what is wrong with the item, or NULL if nothing is or it merely overruns the cursor.
static const char *parse_rare_item(Cursor *cursor, unsigned id_bytes, HprofItem *item) {
  *item = (HprofItem){.tag = cursor_u8(cursor)};
  if (item->tag == HPROF_HEAP_DUMP_INFO) cursor_u32(cursor);
  item->id = hprof_cursor_id(cursor, id_bytes);
  item->data = cursor->at;
  switch (item->tag) {
  case HPROF_HEAP_DUMP_INFO: return NULL;
  case HPROF_CLASS_DUMP: {
    HprofClassCursor members = hprof_class_cursor(cursor->at, cursor->end, id_bytes);
    for (HprofMember member; hprof_next_member(&members, &member);) continue;
    *cursor = members.cursor;
    return members.bad_type ? "a class has a field of unknown type" : NULL;
  }
  case HPROF_INSTANCE_DUMP:
  case HPROF_OBJECT_ARRAY_DUMP: cursor->overrun = true; return NULL;
  case HPROF_PRIMITIVE_ARRAY_DUMP:
  case HPROF_PRIMITIVE_ARRAY_NO_DATA:
    item->trace_serial = cursor_u32(cursor);
    item->length = cursor_u32(cursor);
    item->element_type = cursor_u8(cursor);
    item->data = NULL;
    if (!cursor->overrun && !hprof_primitive_bytes[item->element_type]) return "an array of unknown type";
    cursor->overrun |= item->tag == HPROF_PRIMITIVE_ARRAY_DUMP;
    return NULL;
  default: {
    HprofRootKind root = hprof_root_kinds[item->tag];
    cursor_take(cursor, (size_t)root.ids * id_bytes + (size_t)root.words * 4);
    return root.description ? NULL : "unknown heap sub-record";
  }
  }
}

const uint8_t *hprof_read_rare_item(const uint8_t *at, const uint8_t *end, unsigned id_bytes,
                                    HprofItem *item) {
  Cursor cursor = {at, end, false};
  return parse_rare_item(&cursor, id_bytes, item) || cursor.overrun ? NULL : cursor.at;
}

HprofStatus hprof_explain_item(const HprofFile *file, uint64_t offset, uint64_t end, bool record_cut_off,
                               Error *error) {
  Cursor cursor = {file->data + offset, file->data + end, false};
  HprofItem item;
  const char *problem = parse_rare_item(&cursor, file->id_bytes, &item);
  if (!problem && record_cut_off) return HPROF_CUT_OFF;
  error_set(error, "at offset %" PRIu64 ": %s (tag 0x%02x)", offset,
            problem ? problem : "a sub-record runs past the end of its segment", item.tag);
  return HPROF_BAD;
}
