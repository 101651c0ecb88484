// A mutator for inputs that are a series of records, each a header that ends with a big-endian length and
// then a body. libFuzzer's own insertions and deletions would shift every later record out of its frame.
#pragma once

#include "common/buffer.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t most_bytes, unsigned seed);
// Ordinary builds have no libFuzzer, and never mutate.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size_bytes, size_t most_bytes);

typedef struct Framing {
  size_t header_bytes, length_bytes;
} Framing;

// Takes one record, and returns false if it is cut short.
static inline bool skip_record(Framing framing, Cursor *in) {
  cursor_take(in, framing.header_bytes - framing.length_bytes);
  return cursor_take(in, framing.length_bytes == 1 ? cursor_u8(in) : cursor_u16(in)) && !in->overrun;
}

// Mostly changes the body of one record, and sometimes the input as a whole.
static inline size_t mutate_records(Framing framing, uint8_t *data, size_t size_bytes, size_t most_bytes,
                                    unsigned seed) {
  enum { WHOLE_ONE_IN = 4, MOST_GROWTH_BYTES = 32 };
  size_t count = 0;
  for (Cursor in = cursor_over(data, size_bytes); skip_record(framing, &in);) count++;
  if (!count || seed % WHOLE_ONE_IN == 0 || size_bytes + MOST_GROWTH_BYTES > most_bytes)
    return LLVMFuzzerMutate(data, size_bytes, most_bytes);
  Cursor in = cursor_over(data, size_bytes);
  for (size_t skipped = seed / WHOLE_ONE_IN % count; skipped; skipped--) skip_record(framing, &in);
  uint8_t *body = data + (in.at - data) + framing.header_bytes;
  skip_record(framing, &in);
  Buffer rest = {0};
  buffer_append(&rest, in.at, cursor_left(&in));
  size_t length = in.at - body, longest = ((size_t)1 << 8 * framing.length_bytes) - 1;
  length = LLVMFuzzerMutate(body, length, MIN(length + MOST_GROWTH_BYTES, longest));
  for (size_t i = 0; i < framing.length_bytes; i++) *(body - 1 - i) = length >> 8 * i;
  memcpy(body + length, buffer_text(&rest), rest.length);
  size_bytes = body + length + rest.length - data;
  buffer_destroy(&rest);
  return size_bytes;
}
