#include "heapdump/writer.h"

#include <errno.h>
#include <unistd.h>

// Segments of this size stay in the processor's cache between being filled and being copied by the kernel.
enum { SEGMENT_BYTES = 512 << 10 };

static bool write_to_fd(const HprofSink *sink, const void *data, size_t size_bytes) {
  for (const char *at = data, *end = at + size_bytes; at < end;) {
    ssize_t count = TEMP_FAILURE_RETRY(write(sink->fd, at, (size_t)(end - at)));
    if (count < 0) return false;
    at += count;
  }
  return true;
}

HprofSink hprof_fd_sink(int fd) { return (HprofSink){.write = write_to_fd, .fd = fd}; }

static size_t room_bytes(const HprofWriter *writer) {
  return (size_t)(writer->buffer + HPROF_WRITER_BUFFER_BYTES - writer->at);
}

static void close_segment(HprofWriter *writer) {
  if (writer->segment) {
    store_be32(writer->segment + 5, (uint32_t)(writer->at - writer->segment - HPROF_RECORD_HEADER_BYTES));
  }
  writer->segment = NULL;
  writer->segment_limit = writer->buffer;
}

void hprof_writer_flush(HprofWriter *writer) {
  close_segment(writer);
  size_t size_bytes = (size_t)(writer->at - writer->buffer);
  writer->at = writer->buffer;
  if (writer->failure || !size_bytes) return;
  if (writer->sink.write(&writer->sink, writer->buffer, size_bytes)) {
    writer->written_bytes += size_bytes;
  } else {
    writer->failure = errno;
  }
}

// Only outside an open segment, since it may flush.
static uint8_t *take(HprofWriter *writer, size_t size_bytes) {
  if (room_bytes(writer) < size_bytes) hprof_writer_flush(writer);
  writer->at += size_bytes;
  return writer->at - size_bytes;
}

static void put_u32(HprofWriter *writer, uint32_t value) { store_be32(take(writer, 4), value); }

static void begin_record(HprofWriter *writer, HprofTag tag, uint64_t body_bytes) {
  assert(body_bytes <= UINT32_MAX);
  close_segment(writer);
  *take(writer, 1) = tag;
  put_u32(writer, 0);
  put_u32(writer, (uint32_t)body_bytes);
}

void hprof_writer_open_segment(HprofWriter *writer, size_t size_bytes) {
  assert(size_bytes <= HPROF_WRITER_BUFFER_BYTES - HPROF_RECORD_HEADER_BYTES);
  hprof_writer_flush(writer);
  begin_record(writer, HPROF_HEAP_DUMP_SEGMENT, 0);
  writer->segment = writer->buffer;
  writer->segment_limit = writer->at + MAX(size_bytes, SEGMENT_BYTES);
}

static void copy_to_big_endian(uint8_t *to, const uint8_t *from, size_t size_bytes, unsigned element_bytes) {
  switch (element_bytes) {
  case 2:
    for (size_t i = 0; i < size_bytes; i += 2) store_be16(to + i, *(const uint16_t *)(from + i));
    break;
  case 4:
    for (size_t i = 0; i < size_bytes; i += 4) store_be32(to + i, *(const uint32_t *)(from + i));
    break;
  case 8:
    for (size_t i = 0; i < size_bytes; i += 8) {
      uint64_t value; // A caller's long may be aligned to 4 bytes only.
      memcpy(&value, from + i, 8);
      store_be64(to + i, value);
    }
    break;
  default: memcpy(to, from, size_bytes);
  }
}

static void put_elements(HprofWriter *writer, const uint8_t *from, size_t size_bytes,
                         unsigned element_bytes) {
  while (size_bytes) {
    if (room_bytes(writer) < element_bytes) hprof_writer_flush(writer);
    size_t part_bytes = MIN(size_bytes, align_down(room_bytes(writer), element_bytes));
    copy_to_big_endian(take(writer, part_bytes), from, part_bytes, element_bytes);
    from += part_bytes;
    size_bytes -= part_bytes;
  }
}

void hprof_writer_init(HprofWriter *writer, HprofSink sink, unsigned id_bytes, uint64_t time_millis) {
  assert(id_bytes == 4 || id_bytes == 8);
  static const char version[] = HPROF_MAGIC "2";
  writer->sink = sink;
  writer->id_bytes = id_bytes;
  writer->failure = 0;
  writer->written_bytes = 0;
  writer->segment = NULL;
  writer->at = writer->segment_limit = writer->buffer;
  memcpy(take(writer, sizeof version), version, sizeof version);
  put_u32(writer, id_bytes);
  store_be64(take(writer, 8), time_millis);
}

bool hprof_writer_finish(HprofWriter *writer, Error *error) {
  begin_record(writer, HPROF_HEAP_DUMP_END, 0);
  hprof_writer_flush(writer);
  errno = writer->failure;
  return !writer->failure || error_set_errno(error, "cannot write the heap dump");
}

void hprof_write_utf8(HprofWriter *writer, uint64_t id, const void *text, size_t length) {
  begin_record(writer, HPROF_UTF8, writer->id_bytes + length);
  hprof_write_element(writer, id);
  put_elements(writer, text, length, 1);
}

void hprof_write_load_class(HprofWriter *writer, uint32_t class_serial, uint64_t class_id, uint64_t name_id) {
  begin_record(writer, HPROF_LOAD_CLASS, 8 + 2 * (uint64_t)writer->id_bytes);
  put_u32(writer, class_serial);
  hprof_write_element(writer, class_id);
  put_u32(writer, HPROF_EMPTY_TRACE);
  hprof_write_element(writer, name_id);
}

void hprof_write_frame(HprofWriter *writer, uint64_t frame_id, uint64_t method_name_id, uint64_t signature_id,
                       uint64_t source_file_id, uint32_t class_serial, int32_t line) {
  begin_record(writer, HPROF_FRAME, 8 + 4 * (uint64_t)writer->id_bytes);
  hprof_write_element(writer, frame_id);
  hprof_write_element(writer, method_name_id);
  hprof_write_element(writer, signature_id);
  hprof_write_element(writer, source_file_id);
  put_u32(writer, class_serial);
  put_u32(writer, (uint32_t)line);
}

void hprof_write_trace(HprofWriter *writer, uint32_t trace_serial, uint32_t thread_serial,
                       const uint64_t *frame_ids, uint32_t frame_count) {
  begin_record(writer, HPROF_TRACE, 12 + (uint64_t)frame_count * writer->id_bytes);
  put_u32(writer, trace_serial);
  put_u32(writer, thread_serial);
  put_u32(writer, frame_count);
  for (uint32_t i = 0; i < frame_count; i++) hprof_write_element(writer, frame_ids[i]);
}

void hprof_write_root(HprofWriter *writer, HprofSubTag kind, uint64_t id, uint32_t thread_serial,
                      uint32_t depth_or_trace_serial) {
  HprofRootKind shape = hprof_root_kinds[kind];
  assert(shape.description);
  uint8_t *at = hprof_reserve_sub_record(writer, 1 + (1 + shape.ids) * writer->id_bytes + 4 * shape.words);
  *at = kind;
  at = hprof_store_id(writer, at + 1, id);
  if (shape.ids) at = hprof_store_id(writer, at, 0);
  if (shape.words >= 1) store_be32(at, thread_serial);
  if (shape.words >= 2) store_be32(at + 4, depth_or_trace_serial);
}

static uint8_t *store_field(const HprofWriter *writer, uint8_t *at, const HprofField *field) {
  at = hprof_store_id(writer, at, field->name_id);
  *at = field->type;
  return at + 1;
}

static uint8_t *store_static(const HprofWriter *writer, uint8_t *at, const HprofField *field) {
  at = store_field(writer, at, field);
  for (unsigned i = hprof_type_bytes(field->type, writer->id_bytes); i-- > 0;) {
    *at++ = (uint8_t)(field->value >> 8 * i);
  }
  return at;
}

void hprof_write_class(HprofWriter *writer, const HprofClassDump *dump) {
  size_t id_bytes = writer->id_bytes;
  size_t size_bytes = 15 + 7 * id_bytes + (id_bytes + 1) * (dump->static_count + dump->field_count);
  for (unsigned i = 0; i < dump->static_count; i++) {
    size_bytes += hprof_type_bytes(dump->statics[i].type, id_bytes);
  }
  uint8_t *at = hprof_reserve_sub_record(writer, size_bytes);
  *at = HPROF_CLASS_DUMP;
  at = hprof_store_id(writer, at + 1, dump->id);
  store_be32(at, dump->trace_serial);
  at += 4;
  uint64_t ids[] = {dump->super_id, dump->loader_id, dump->signers_id, dump->protection_domain_id, 0, 0};
  for (size_t i = 0; i < COUNT_OF(ids); i++) at = hprof_store_id(writer, at, ids[i]);
  store_be32(at, dump->instance_bytes);
  store_be16(at + 4, 0); // Constant-pool entries.
  store_be16(at + 6, dump->static_count);
  at += 8;
  for (unsigned i = 0; i < dump->static_count; i++) at = store_static(writer, at, &dump->statics[i]);
  store_be16(at, dump->field_count);
  at += 2;
  for (unsigned i = 0; i < dump->field_count; i++) at = store_field(writer, at, &dump->fields[i]);
}

// Starts an array's sub-record and returns where its last header field goes. A large array gets a segment of
// its own, whose length is known at once, so that its elements may be flushed as they come.
static uint8_t *begin_array(HprofWriter *writer, HprofSubTag tag, uint64_t id, uint32_t trace_serial,
                            uint32_t *length, unsigned element_bytes) {
  size_t header_bytes = 9 + writer->id_bytes + (tag == HPROF_OBJECT_ARRAY_DUMP ? writer->id_bytes : 1);
  size_t size_bytes = header_bytes + (size_t)*length * element_bytes;
  uint8_t *at;
  if (LIKELY(size_bytes <= SEGMENT_BYTES)) {
    at = hprof_reserve_sub_record(writer, size_bytes);
    writer->at = at + header_bytes;
  } else {
    *length = MIN(*length, (UINT32_MAX - header_bytes) / element_bytes);
    begin_record(writer, HPROF_HEAP_DUMP_SEGMENT, header_bytes + (size_t)*length * element_bytes);
    at = take(writer, header_bytes);
  }
  *at = tag;
  at = hprof_store_id(writer, at + 1, id);
  store_be32(at, trace_serial);
  store_be32(at + 4, *length);
  return at + 8;
}

void hprof_write_primitive_array(HprofWriter *writer, uint64_t id, uint32_t trace_serial, HprofType type,
                                 const void *elements, uint32_t length) {
  unsigned element_bytes = hprof_primitive_bytes[type];
  assert(element_bytes);
  *begin_array(writer, HPROF_PRIMITIVE_ARRAY_DUMP, id, trace_serial, &length, element_bytes) = type;
  put_elements(writer, elements, (size_t)length * element_bytes, element_bytes);
}

uint32_t hprof_begin_object_array(HprofWriter *writer, uint64_t id, uint32_t trace_serial, uint64_t class_id,
                                  uint32_t length) {
  uint8_t *at = begin_array(writer, HPROF_OBJECT_ARRAY_DUMP, id, trace_serial, &length, writer->id_bytes);
  hprof_store_id(writer, at, class_id);
  return length;
}
