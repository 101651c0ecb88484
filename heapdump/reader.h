// Reads HPROF from a range of memory, usually a mapped file. The reader keeps no position of its own, so any
// number of threads may read different parts at once. It trusts nothing: every length is checked, and a file
// that merely stops early is told apart from one that is wrong.
#pragma once

#include "common/bytes.h"
#include "common/error.h"
#include "heapdump/format.h"

typedef struct HprofFile {
  const uint8_t *data;
  uint64_t size_bytes;
  unsigned id_bytes;
  bool android;
  uint64_t time_millis;
} HprofFile;

// Checks the header. The first record is at HPROF_HEADER_BYTES.
bool hprof_open(HprofFile *file, const void *data, uint64_t size_bytes, Error *error);

typedef enum HprofStatus { HPROF_OK, HPROF_END, HPROF_CUT_OFF, HPROF_BAD } HprofStatus;

typedef struct HprofRecord {
  HprofTag tag;
  uint64_t begin, end; // The body's offsets in the file. The next record is at `end`.
  bool cut_off;        // Only a heap record is returned in part.
} HprofRecord;

// Sets `error` with HPROF_BAD. The body of a record that names things is long enough for its fields.
HprofStatus hprof_read_record(const HprofFile *file, uint64_t offset, HprofRecord *record, Error *error);

// After a crash, a file system may show the part of a file that never reached the disk as zeros.
uint64_t hprof_end_before_zeros(const HprofFile *file);

static inline bool hprof_holds_heap(HprofTag tag) {
  return tag == HPROF_HEAP_DUMP || tag == HPROF_HEAP_DUMP_SEGMENT;
}

// How far ahead a scan of sub-records should prefetch: the processor does not do so across pages.
enum { HPROF_READ_AHEAD_BYTES = 2048 };

// A sub-record of the heap.
typedef struct HprofItem {
  HprofSubTag tag;
  HprofType element_type; // Of an array.
  uint32_t trace_serial;
  uint32_t length; // An array's elements, or the bytes of an instance's values.
  uint64_t id, class_id;
  const uint8_t *data; // The values or elements; for a root or class, what follows its identifier.
} HprofItem;

static inline uint64_t hprof_load_id(const uint8_t *at, unsigned id_bytes) {
  return LIKELY(id_bytes == 8) ? load_be64(at) : load_be32(at);
}

static inline uint64_t hprof_cursor_id(Cursor *cursor, unsigned id_bytes) {
  return id_bytes == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

// The identifier or the bits of a value, zero-extended.
uint64_t hprof_load_value(const uint8_t *at, HprofType type, unsigned id_bytes);

const uint8_t *hprof_read_rare_item(const uint8_t *at, const uint8_t *end, unsigned id_bytes,
                                    HprofItem *item);

// Reads the sub-record at `at`, which is before `end`. Returns where the next starts, or NULL if this one is
// malformed or does not fit; hprof_explain_item then says which.
static inline __attribute__((always_inline)) const uint8_t *
hprof_read_item(const uint8_t *at, const uint8_t *end, unsigned id_bytes, HprofItem *item) {
  size_t header_bytes = 9 + id_bytes + (*at == HPROF_PRIMITIVE_ARRAY_DUMP ? 1 : id_bytes);
  if (UNLIKELY(*at < HPROF_INSTANCE_DUMP || *at > HPROF_PRIMITIVE_ARRAY_DUMP ||
               header_bytes > (size_t)(end - at))) {
    HprofItem rare; // Keeps `item` from escaping, so that a caller's loop holds it in registers.
    const uint8_t *next = hprof_read_rare_item(at, end, id_bytes, &rare);
    *item = rare;
    return next;
  }
  const uint8_t *rest = at + 5 + id_bytes;
  *item = (HprofItem){.tag = *at,
                      .element_type = HPROF_OBJECT,
                      .id = hprof_load_id(at + 1, id_bytes),
                      .trace_serial = load_be32(rest - 4),
                      .data = at + header_bytes};
  uint64_t data_bytes;
  if (item->tag == HPROF_INSTANCE_DUMP) {
    item->class_id = hprof_load_id(rest, id_bytes);
    data_bytes = item->length = load_be32(rest + id_bytes);
  } else if (item->tag == HPROF_PRIMITIVE_ARRAY_DUMP) {
    item->length = load_be32(rest);
    item->element_type = rest[4];
    if (UNLIKELY(!hprof_primitive_bytes[rest[4]])) return NULL;
    data_bytes = (uint64_t)item->length * hprof_primitive_bytes[rest[4]];
  } else {
    item->length = load_be32(rest);
    item->class_id = hprof_load_id(rest + 4, id_bytes);
    data_bytes = (uint64_t)item->length * id_bytes;
  }
  return LIKELY(data_bytes <= (size_t)(end - item->data)) ? item->data + data_bytes : NULL;
}

// Why the sub-record at `offset`, in a record that ends at `end`, could not be read: HPROF_CUT_OFF if the
// file stops there, or else HPROF_BAD with `error` set.
HprofStatus hprof_explain_item(const HprofFile *file, uint64_t offset, uint64_t end, bool record_cut_off,
                               Error *error);

// Whether the item is an instance or an array.
static inline bool hprof_is_object(HprofSubTag tag) {
  return (tag >= HPROF_INSTANCE_DUMP && tag <= HPROF_PRIMITIVE_ARRAY_DUMP) ||
         tag == HPROF_PRIMITIVE_ARRAY_NO_DATA;
}

typedef enum HprofMemberKind { HPROF_CONSTANT, HPROF_STATIC, HPROF_FIELD } HprofMemberKind;

typedef struct HprofMember {
  HprofMemberKind kind;
  HprofType type;
  uint64_t name_id;     // 0 for a constant.
  const uint8_t *value; // NULL for an instance field.
} HprofMember;

// Walks a class's sub-record: constants, static fields, and then instance fields.
typedef struct HprofClassCursor {
  uint64_t super_id, loader_id;
  Cursor cursor;
  unsigned id_bytes, left;
  HprofMemberKind kind;
  bool bad_type;
} HprofClassCursor;

// `data` is the item's.
HprofClassCursor hprof_class_cursor(const uint8_t *data, const uint8_t *end, unsigned id_bytes);
bool hprof_next_member(HprofClassCursor *members, HprofMember *member);
