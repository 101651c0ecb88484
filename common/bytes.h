// Reading big-endian bytes, as class files, HPROF and JDWP store them. A Cursor that runs past its end yields
// zeros and remembers it, so a parser checks `overrun` once per structure rather than once per number.
#pragma once

#include "common/base.h"

#include <endian.h>
#include <string.h>

static inline uint16_t load_be16(const void *at) {
  uint16_t value;
  memcpy(&value, at, sizeof value);
  return be16toh(value);
}

static inline uint32_t load_be32(const void *at) {
  uint32_t value;
  memcpy(&value, at, sizeof value);
  return be32toh(value);
}

static inline uint64_t load_be64(const void *at) {
  uint64_t value;
  memcpy(&value, at, sizeof value);
  return be64toh(value);
}

static inline void store_be16(void *at, uint16_t value) { memcpy(at, &(uint16_t){htobe16(value)}, 2); }
static inline void store_be32(void *at, uint32_t value) { memcpy(at, &(uint32_t){htobe32(value)}, 4); }
static inline void store_be64(void *at, uint64_t value) { memcpy(at, &(uint64_t){htobe64(value)}, 8); }

typedef struct Cursor {
  const uint8_t *at, *end;
  bool overrun;
} Cursor;

static inline Cursor cursor_over(const void *data, size_t size_bytes) {
  return (Cursor){data, data ? (const uint8_t *)data + size_bytes : NULL, false};
}

static inline size_t cursor_left(const Cursor *cursor) { return (size_t)(cursor->end - cursor->at); }

// Steps over the next bytes and returns where they start, or NULL if too few are left.
static inline const uint8_t *cursor_take(Cursor *cursor, size_t size_bytes) {
  if (UNLIKELY(size_bytes > cursor_left(cursor))) {
    cursor->at = cursor->end;
    cursor->overrun = true;
    return NULL;
  }
  cursor->at += size_bytes;
  return cursor->at - size_bytes;
}

static inline uint8_t cursor_u8(Cursor *cursor) {
  const uint8_t *at = cursor_take(cursor, 1);
  return at ? *at : 0;
}

static inline uint16_t cursor_u16(Cursor *cursor) {
  const uint8_t *at = cursor_take(cursor, 2);
  return at ? load_be16(at) : 0;
}

static inline uint32_t cursor_u32(Cursor *cursor) {
  const uint8_t *at = cursor_take(cursor, 4);
  return at ? load_be32(at) : 0;
}

static inline uint64_t cursor_u64(Cursor *cursor) {
  const uint8_t *at = cursor_take(cursor, 8);
  return at ? load_be64(at) : 0;
}
