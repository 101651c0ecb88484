// Writes HPROF as a stream. It never seeks, so the output may be a pipe or a compressor, and it neither
// allocates nor locks, so a forked child may use it. Heap sub-records gather into segments by themselves.
//
// A failed write is remembered, later output is dropped, and hprof_writer_finish reports it. Readers expect a
// string, class or frame before the records that name it, and all of those before the heap.
#pragma once

#include "common/bytes.h"
#include "common/error.h"
#include "heapdump/format.h"

// The most that is ever handed to a sink at once. The largest class record fits.
enum { HPROF_WRITER_BUFFER_BYTES = 4 << 20 };

typedef struct HprofSink {
  // Takes all of the bytes, or returns false with errno set.
  bool (*write)(const struct HprofSink *sink, const void *data, size_t size_bytes);
  void *state;
  int fd;
} HprofSink;

// The descriptor stays the caller's to close.
HprofSink hprof_fd_sink(int fd);

// Too large for a stack.
typedef struct HprofWriter {
  HprofSink sink;
  unsigned id_bytes;
  int failure;            // The errno of the first failed write, or 0.
  uint64_t written_bytes; // Handed to the sink so far.
  uint8_t *at;
  uint8_t *segment;       // The header of the open segment, or NULL.
  uint8_t *segment_limit; // Sub-records may go up to here; not beyond `at` while no segment is open.
  uint8_t buffer[HPROF_WRITER_BUFFER_BYTES];
} HprofWriter;

typedef struct HprofField {
  uint64_t name_id;
  HprofType type;
  uint64_t value; // Of a static field: its identifier, or its bits in the low bytes.
} HprofField;

typedef struct HprofClassDump {
  uint64_t id, super_id, loader_id, signers_id, protection_domain_id;
  uint32_t trace_serial;
  uint32_t instance_bytes;
  uint16_t static_count, field_count;
  const HprofField *statics;
  const HprofField *fields; // Those that the class itself declares, in the order of an instance's values.
} HprofClassDump;

// Writes the file's header. `id_bytes` is 4 or 8.
void hprof_writer_init(HprofWriter *writer, HprofSink sink, unsigned id_bytes, uint64_t time_millis);
// Ends the heap and flushes. Another snapshot may follow.
bool hprof_writer_finish(HprofWriter *writer, Error *error);

// Records.

void hprof_write_utf8(HprofWriter *writer, uint64_t id, const void *text, size_t length);
// Class names are in internal form: java/lang/String, [B, [Ljava/lang/Object;.
void hprof_write_load_class(HprofWriter *writer, uint32_t class_serial, uint64_t class_id, uint64_t name_id);
void hprof_write_frame(HprofWriter *writer, uint64_t frame_id, uint64_t method_name_id, uint64_t signature_id,
                       uint64_t source_file_id, uint32_t class_serial, int32_t line);
// The innermost frame comes first.
void hprof_write_trace(HprofWriter *writer, uint32_t trace_serial, uint32_t thread_serial,
                       const uint64_t *frame_ids, uint32_t frame_count);

// Sub-records of the heap.

// Writes as many of the two numbers as the kind has; see HPROF_ROOTS.
void hprof_write_root(HprofWriter *writer, HprofSubTag kind, uint64_t id, uint32_t thread_serial,
                      uint32_t depth_or_trace_serial);
void hprof_write_class(HprofWriter *writer, const HprofClassDump *dump);
// Elements are in the host's byte order. Like HotSpot, cuts an array short if it needs more than 4 GiB.
void hprof_write_primitive_array(HprofWriter *writer, uint64_t id, uint32_t trace_serial, HprofType type,
                                 const void *elements, uint32_t length);
// Call hprof_write_element as many times as this returns: `length`, unless the array had to be cut short.
uint32_t hprof_begin_object_array(HprofWriter *writer, uint64_t id, uint32_t trace_serial, uint64_t class_id,
                                  uint32_t length);

// The slow paths of the inline functions below.
void hprof_writer_flush(HprofWriter *writer);
void hprof_writer_open_segment(HprofWriter *writer, size_t size_bytes);

// Returns the place after the identifier.
static inline uint8_t *hprof_store_id(const HprofWriter *writer, uint8_t *at, uint64_t id) {
  if (LIKELY(writer->id_bytes == 8)) {
    store_be64(at, id);
    return at + 8;
  }
  store_be32(at, (uint32_t)id);
  return at + 4;
}

// Returns room for one whole sub-record, to be filled before the next call.
static inline uint8_t *hprof_reserve_sub_record(HprofWriter *writer, size_t size_bytes) {
  if (UNLIKELY(writer->segment_limit - writer->at < (ptrdiff_t)size_bytes)) {
    hprof_writer_open_segment(writer, size_bytes);
  }
  uint8_t *start = writer->at;
  writer->at += size_bytes;
  return start;
}

// Returns where the caller stores `field_bytes` of big-endian values: the class's own fields, then those of
// each superclass in turn.
static inline uint8_t *hprof_write_instance(HprofWriter *writer, uint64_t id, uint32_t trace_serial,
                                            uint64_t class_id, uint32_t field_bytes) {
  uint8_t *at = hprof_reserve_sub_record(writer, 9 + 2 * (size_t)writer->id_bytes + field_bytes);
  *at = HPROF_INSTANCE_DUMP;
  at = hprof_store_id(writer, at + 1, id);
  store_be32(at, trace_serial);
  at = hprof_store_id(writer, at + 4, class_id);
  store_be32(at, field_bytes);
  return at + 4;
}

static inline void hprof_write_element(HprofWriter *writer, uint64_t id) {
  if (UNLIKELY(writer->buffer + HPROF_WRITER_BUFFER_BYTES - writer->at < writer->id_bytes)) {
    hprof_writer_flush(writer);
  }
  writer->at = hprof_store_id(writer, writer->at, id);
}
