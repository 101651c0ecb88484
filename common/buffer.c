#include "common/buffer.h"

#include "common/vec.h"

#include <stdio.h>

void *buffer_extend(Buffer *buffer, size_t size_bytes) {
  // One byte more, so that there is always room for a NUL.
  buffer->data = vec_grow(buffer->data, &buffer->capacity, buffer->length + size_bytes + 1, 1);
  buffer->length += size_bytes;
  return buffer->data + buffer->length - size_bytes;
}

void buffer_append(Buffer *buffer, const void *data, size_t size_bytes) {
  if (size_bytes) memcpy(buffer_extend(buffer, size_bytes), data, size_bytes);
}

void buffer_puts(Buffer *buffer, const char *text) { buffer_append(buffer, text, strlen(text)); }

void buffer_printf(Buffer *buffer, const char *format, ...) {
  va_list args;
  va_start(args, format);
  buffer_vprintf(buffer, format, args);
  va_end(args);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list args) {
  va_list again;
  va_copy(again, args);
  char first_try[256]; // Formatting is slower still when the text does not fit.
  int length = vsnprintf(first_try, sizeof first_try, format, args);
  if (length >= (int)sizeof first_try)
    vsnprintf(buffer_extend(buffer, length), (size_t)length + 1, format, again);
  else if (length > 0)
    buffer_append(buffer, first_try, length);
  va_end(again);
}

bool buffer_read_small_file(Buffer *buffer, const char *path, size_t most_bytes, Error *error) {
  FILE *file = fopen(path, "rbe");
  if (!file) return error_set_errno(error, "cannot open %s", path);
  char block[16 * KIB];
  size_t total = 0;
  for (size_t got; total <= most_bytes && (got = fread(block, 1, sizeof block, file)) > 0; total += got)
    buffer_append(buffer, block, got);
  bool ok = !ferror(file) || error_set_errno(error, "cannot read %s", path);
  fclose(file);
  return ok && (total <= most_bytes || error_set(error, "%s has more than %zu bytes", path, most_bytes));
}

bool buffer_read_file(Buffer *buffer, const char *path, Error *error) {
  return buffer_read_small_file(buffer, path, SIZE_MAX, error);
}

const char *buffer_text(Buffer *buffer) {
  *(char *)buffer_extend(buffer, 0) = '\0';
  return buffer->data;
}

char *buffer_take(Buffer *buffer) {
  char *text = (char *)buffer_text(buffer);
  *buffer = (Buffer){0};
  return text;
}

void buffer_destroy(Buffer *buffer) {
  free(buffer->data);
  *buffer = (Buffer){0};
}
