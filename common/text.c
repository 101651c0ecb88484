#include "common/text.h"

#include "common/alloc.h"

#include <ctype.h>
#include <stdlib.h>

enum { REPLACEMENT = 0xfffd, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SUPPLEMENTARY = 0x10000 };

static void append_code_point(Buffer *out, uint32_t point, Utf8Kind kind) {
  if (point < 0x80 && (point || kind == UTF8_STANDARD)) {
    buffer_u8(out, point);
    return;
  }
  int trailing = point < 0x800 ? 1 : point < SUPPLEMENTARY ? 2 : 3;
  uint8_t *bytes = buffer_extend(out, trailing + 1);
  for (int i = trailing; i > 0; i--, point >>= 6) bytes[i] = 0x80 | (point & 0x3f);
  bytes[0] = (0xff80 >> trailing) | point;
}

// Takes one code point from `units[*at]`, joining a surrogate pair.
static uint32_t next_code_point(const uint16_t *units, size_t count, size_t *at) {
  uint32_t unit = units[(*at)++];
  if ((unit & 0xfc00) != HIGH_SURROGATE || *at == count || (units[*at] & 0xfc00) != LOW_SURROGATE)
    return unit;
  return SUPPLEMENTARY + ((unit - HIGH_SURROGATE) << 10) + (units[(*at)++] - LOW_SURROGATE);
}

void text_append_utf16(Buffer *out, const uint16_t *units, size_t count, Utf8Kind kind) {
  for (size_t at = 0; at < count;)
    append_code_point(out, kind == UTF8_STANDARD ? next_code_point(units, count, &at) : units[at++], kind);
}

void text_append_latin1(Buffer *out, const uint8_t *units, size_t count, Utf8Kind kind) {
  for (size_t at = 0; at < count; at++) {
    size_t start = at;
    while (at < count && (int8_t)units[at] > 0) at++;
    buffer_append(out, units + start, at - start);
    if (at < count) append_code_point(out, units[at], kind);
  }
}

static uint32_t decode(const uint8_t *bytes, size_t length, size_t *at) {
  uint32_t point = bytes[(*at)++];
  if (point < 0x80) return point;
  if (point < 0xc0 || point > 0xf4) return REPLACEMENT;
  size_t trailing = point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
  point &= 0x3f >> trailing;
  for (size_t i = 0; i < trailing; i++) {
    if (*at + i >= length || (bytes[*at + i] & 0xc0) != 0x80) return REPLACEMENT;
    point = point << 6 | (bytes[*at + i] & 0x3f);
  }
  *at += trailing;
  return point > 0x10ffff ? REPLACEMENT : point;
}

size_t text_to_utf16(const char *text, size_t length, uint16_t *units) {
  size_t count = 0;
  for (size_t at = 0; at < length;) {
    uint32_t point = decode((const uint8_t *)text, length, &at);
    if (point >= SUPPLEMENTARY) {
      units[count++] = HIGH_SURROGATE + ((point - SUPPLEMENTARY) >> 10);
      point = LOW_SURROGATE + (point & 0x3ff);
    }
    units[count++] = point;
  }
  return count;
}

static bool is_printable(uint32_t point) {
  bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
  bool reorders = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  bool surrogate = point >= HIGH_SURROGATE && point < 0xe000;
  return !control && !reorders && !surrogate && point != 0xfffe && point != 0xffff;
}

void text_append_printable(Buffer *out, const char *text, size_t length) {
  uint16_t *units = xmalloc(length * sizeof *units);
  size_t count = text_to_utf16(text, length, units);
  for (size_t at = 0; at < count;) {
    uint32_t point = next_code_point(units, count, &at);
    switch (point) {
    case '\n': buffer_puts(out, "\\n"); break;
    case '\r': buffer_puts(out, "\\r"); break;
    case '\t': buffer_puts(out, "\\t"); break;
    default:
      if (is_printable(point))
        append_code_point(out, point, UTF8_STANDARD);
      else
        buffer_printf(out, "\\u%04x", point);
    }
  }
  free(units);
}

size_t text_edit_distance(const char *a, const char *b) {
  size_t width = strlen(b) + 1, *rows = xcalloc(3 * width, sizeof *rows), *row = rows;
  for (size_t j = 0; j < width; j++) row[j] = j;
  for (size_t i = 1; a[i - 1]; i++) {
    const size_t *above = row, *two_above = rows + (i + 1) % 3 * width;
    row = rows + i % 3 * width;
    row[0] = i;
    for (size_t j = 1; j < width; j++) {
      bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
      row[j] = MIN(above[j - 1] + differ, MIN(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = MIN(row[j], two_above[j - 2] + 1);
    }
  }
  size_t distance = row[width - 1];
  free(rows);
  return distance;
}

char *text_take_word(char **text, bool *unmatched) {
  char *start = *text + strspn(*text, WHITE_SPACE), *in = start, *out = start, quote = 0;
  for (; *in && (quote || !strchr(WHITE_SPACE, *in)); in++) {
    if (*in == quote)
      quote = 0;
    else if (!quote && (*in == '"' || *in == '\''))
      quote = *in;
    else
      *out++ = *in;
  }
  if (unmatched) *unmatched = quote;
  *text = in + (*in != '\0');
  *out = '\0';
  return in > start ? start : NULL;
}
