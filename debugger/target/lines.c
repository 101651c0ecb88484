#include "debugger/target/lines.h"

#include "common/text.h"

const char *without_byte_order_mark(const char *text) {
  return text + (text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

// A line ends with LF, CR or both (JLS 3.4).
Texts split_lines(const char *text, Arena *arena) {
  text = without_byte_order_mark(text);
  size_t most = 1;
  for (const char *at = text; *at; at++) most += *at == '\n' || *at == '\r';
  Texts lines = {arena_array(arena, const char *, most), 0};
  while (*text) {
    size_t length = strcspn(text, "\r\n");
    lines.items[lines.count++] = arena_strndup(arena, text, length);
    text += length;
    text += *text == '\r';
    text += *text == '\n';
  }
  return lines;
}

const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}
