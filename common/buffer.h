// A growable run of bytes, for building text or big-endian packets. A zeroed Buffer is empty and ready.
#pragma once

#include "common/bytes.h"
#include "common/error.h"

#include <stdarg.h>

typedef struct Buffer {
  char *data;
  size_t length, capacity;
} Buffer;

// Adds uninitialised bytes and returns where they start.
void *buffer_extend(Buffer *buffer, size_t size_bytes) __attribute__((returns_nonnull));
void buffer_append(Buffer *buffer, const void *data, size_t size_bytes);
void buffer_puts(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list args);
// Appends all that the file holds.
bool buffer_read_file(Buffer *buffer, const char *path, Error *error);
// The same for a file that is wrong if it is larger than this, or endless.
bool buffer_read_small_file(Buffer *buffer, const char *path, size_t most_bytes, Error *error);
// Lends the contents as a C string, until the next change.
const char *buffer_text(Buffer *buffer) __attribute__((returns_nonnull));
// Gives the contents away as a C string to be freed, and leaves the buffer empty.
char *buffer_take(Buffer *buffer) __attribute__((returns_nonnull));
void buffer_destroy(Buffer *buffer);

static inline void buffer_u8(Buffer *buffer, uint8_t value) { *(uint8_t *)buffer_extend(buffer, 1) = value; }
static inline void buffer_u16(Buffer *buffer, uint16_t value) { store_be16(buffer_extend(buffer, 2), value); }
static inline void buffer_u32(Buffer *buffer, uint32_t value) { store_be32(buffer_extend(buffer, 4), value); }
static inline void buffer_u64(Buffer *buffer, uint64_t value) { store_be64(buffer_extend(buffer, 8), value); }
