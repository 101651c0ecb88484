#include "common/jdwp.h"

JdwpHeader jdwp_read_header(const void *bytes) {
  const uint8_t *at = bytes;
  return (JdwpHeader){load_be32(at), load_be32(at + 4), at[8] & JDWP_FLAG_REPLY, load_be16(at + 9)};
}

size_t jdwp_begin_packet(Buffer *out, uint32_t id, bool is_reply, uint16_t code) {
  size_t start = out->length;
  buffer_u32(out, JDWP_HEADER_BYTES);
  buffer_u32(out, id);
  buffer_u8(out, is_reply ? JDWP_FLAG_REPLY : 0);
  buffer_u16(out, code);
  return start;
}

void jdwp_end_packet(Buffer *out, size_t start) { store_be32(out->data + start, out->length - start); }

void jdwp_put_string(Buffer *out, const char *text) {
  size_t length = strlen(text);
  buffer_u32(out, length);
  buffer_append(out, text, length);
}

const char *jdwp_take_string(Cursor *cursor, size_t *length) {
  *length = cursor_u32(cursor);
  const char *text = (const char *)cursor_take(cursor, *length);
  if (!text) *length = 0;
  return text ? text : "";
}

int jdwp_primitive_bytes(uint8_t tag) {
  switch (tag) {
  case JDWP_TAG_VOID: return 0;
  case JDWP_TAG_BOOLEAN:
  case JDWP_TAG_BYTE: return 1;
  case JDWP_TAG_CHAR:
  case JDWP_TAG_SHORT: return 2;
  case JDWP_TAG_INT:
  case JDWP_TAG_FLOAT: return 4;
  case JDWP_TAG_LONG:
  case JDWP_TAG_DOUBLE: return 8;
  default: return -1;
  }
}

bool jdwp_tag_is_reference(uint8_t tag) {
  switch (tag) {
  case JDWP_TAG_ARRAY:
  case JDWP_TAG_OBJECT:
  case JDWP_TAG_STRING:
  case JDWP_TAG_THREAD:
  case JDWP_TAG_THREAD_GROUP:
  case JDWP_TAG_CLASS_LOADER:
  case JDWP_TAG_CLASS_OBJECT: return true;
  default: return false;
  }
}

const char *jdwp_error_text(unsigned code) {
  switch (code) {
#define X(name, number, text) \
  case number: return text;
    JDWP_ERRORS(X)
#undef X
  default: return "unknown error";
  }
}
