#include "debugger/jdwp/value.h"

typedef union FloatBits {
  float real;
  uint32_t bits;
} FloatBits;

Value value_from_bits(uint8_t tag, uint64_t bits) {
  switch (tag) {
  case JDWP_TAG_BOOLEAN: return value_boolean((uint8_t)bits);
  case JDWP_TAG_BYTE: return value_integer(tag, (int8_t)bits);
  case JDWP_TAG_CHAR: return value_integer(tag, (uint16_t)bits);
  case JDWP_TAG_SHORT: return value_integer(tag, (int16_t)bits);
  case JDWP_TAG_INT: return value_integer(tag, (int32_t)bits);
  case JDWP_TAG_FLOAT: return value_real(tag, (FloatBits){.bits = bits}.real);
  default: return (Value){.tag = tag, .object = bits};
  }
}

uint64_t value_bits(Value value) {
  if (value.tag == JDWP_TAG_FLOAT) return (FloatBits){.real = (float)value.real}.bits;
  int size_bytes = jdwp_primitive_bytes(value.tag);
  return size_bytes > 0 && size_bytes < 8 ? value.object & ((1ULL << 8 * size_bytes) - 1) : value.object;
}

static int wire_bytes(const Link *link, uint8_t tag) {
  return jdwp_tag_is_reference(tag) ? link->id_bytes[ID_OBJECT] : jdwp_primitive_bytes(tag);
}

Value reply_untagged_value(Reply *reply, uint8_t tag) {
  int size_bytes = wire_bytes(reply->link, tag);
  if (size_bytes < 0) reply_reject(reply);
  uint64_t bits = reply_sized(reply, MAX(size_bytes, 0));
  Map *mentions = &reply->link->mentions;
  if (bits && (tag == JDWP_TAG_OBJECT || tag == JDWP_TAG_ARRAY || tag == JDWP_TAG_STRING))
    map_put(mentions, bits, (void *)((uintptr_t)map_get(mentions, bits) + 1));
  return reply->ok ? value_from_bits(tag, bits) : (Value){0};
}

Value reply_value(Reply *reply) { return reply_untagged_value(reply, reply_u8(reply)); }

void link_put_untagged_value(Link *link, Value value) {
  link_put_sized(link, value_bits(value), MAX(wire_bytes(link, value.tag), 0));
}

void link_put_value(Link *link, Value value) {
  link_put_u8(link, value.tag);
  link_put_untagged_value(link, value);
}
