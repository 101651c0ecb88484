#include "debugger/target/numbers.h"

#include "common/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { BILLION = 1000000000 };

// Finds the fewest digits, but at least two, that read back as the same value. Returns the power of ten of
// the first.
static int shortest_digits(double magnitude, bool is_float, char *digits) {
  char text[32];
  for (int decimals = 1; decimals < DBL_DECIMAL_DIG; decimals++) {
    snprintf(text, sizeof text, "%.*e", decimals, magnitude);
    if (is_float ? strtof(text, NULL) == (float)magnitude : strtod(text, NULL) == magnitude) break;
  }
  const char *at = text;
  char *end = digits;
  for (; *at != 'e'; at++)
    if (*at != '.') *end++ = *at;
  while (end > digits + 1 && end[-1] == '0') end--;
  *end = 0;
  return (int)strtol(at + 1, NULL, 10);
}

static void append_zeros(Buffer *out, int64_t count) {
  for (; count > 0; count--) buffer_u8(out, '0');
}

static void append_real(Buffer *out, double real, bool is_float) {
  if (isnan(real)) return buffer_puts(out, "NaN");
  if (signbit(real)) buffer_u8(out, '-');
  if (isinf(real)) return buffer_puts(out, "Infinity");
  char digits[32];
  int exponent = shortest_digits(fabs(real), is_float, digits), count = (int)strlen(digits);
  if (exponent < -3 || exponent >= 7) {
    buffer_printf(out, "%c.%sE%d", *digits, count > 1 ? digits + 1 : "0", exponent);
  } else if (exponent < 0) {
    buffer_puts(out, "0.");
    append_zeros(out, -exponent - 1);
    buffer_puts(out, digits);
  } else {
    buffer_append(out, digits, MIN(count, exponent + 1));
    append_zeros(out, exponent + 1 - count);
    buffer_printf(out, ".%s", count > exponent + 1 ? digits + exponent + 1 : "0");
  }
}

void number_append(Buffer *out, Value primitive) {
  switch (primitive.tag) {
  case JDWP_TAG_BOOLEAN: return buffer_puts(out, primitive.integer ? "true" : "false");
  case JDWP_TAG_CHAR: return text_append_utf16(out, &(uint16_t){primitive.integer}, 1, UTF8_MODIFIED);
  case JDWP_TAG_FLOAT:
  case JDWP_TAG_DOUBLE: return append_real(out, primitive.real, primitive.tag == JDWP_TAG_FLOAT);
  case JDWP_TAG_VOID: return buffer_puts(out, "void");
  default: return buffer_printf(out, "%" PRId64, primitive.integer);
  }
}

static void append_character(Buffer *out, uint16_t unit) {
  Buffer text = {0};
  text_append_utf16(&text, &unit, 1, UTF8_MODIFIED);
  literal_append(out, text.data, text.length, '\'');
  buffer_destroy(&text);
}

void number_append_formatted(Buffer *out, Value primitive, char format) {
  if (tag_is_real(primitive.tag) || primitive.tag == JDWP_TAG_BOOLEAN || primitive.tag == JDWP_TAG_VOID)
    return number_append(out, primitive);
  uint64_t bits = value_bits(primitive);
  switch (format ? format : primitive.tag == JDWP_TAG_CHAR ? 'c' : 'd') {
  case 'x': return buffer_printf(out, "0x%" PRIx64, bits);
  case 'o': return buffer_printf(out, "%#" PRIo64, bits);
  case 'u': return buffer_printf(out, "%" PRIu64, bits);
  case 't':
    for (int bit = bits ? 63 - __builtin_clzll(bits) : 0; bit >= 0; bit--)
      buffer_u8(out, '0' + (bits >> bit & 1));
    return;
  case 'c': return append_character(out, bits);
  default: return buffer_printf(out, "%" PRId64, primitive.integer);
  }
}

void literal_append(Buffer *out, const char *text, size_t length, char quote) {
  buffer_u8(out, quote);
  size_t start = 0;
  for (size_t at = 0; at < length; at++) {
    if (text[at] != quote && text[at] != '\\') continue;
    text_append_printable(out, text + start, at - start);
    buffer_u8(out, '\\');
    start = at;
  }
  text_append_printable(out, text + start, length - start);
  buffer_u8(out, quote);
}

void magnitude_append(Buffer *out, ValueList words) {
  VEC(uint32_t) groups = {0}; // Of nine digits, the lowest first.
  vec_push(&groups, 0);
  vec_each (word, &words) {
    uint64_t carry = (uint32_t)word->integer;
    vec_each (group, &groups) {
      carry += (uint64_t)*group << 32;
      *group = carry % BILLION;
      carry /= BILLION;
    }
    for (; carry; carry /= BILLION) vec_push(&groups, carry % BILLION);
  }
  buffer_printf(out, "%u", vec_pop(&groups));
  while (groups.count) buffer_printf(out, "%09u", vec_pop(&groups));
  vec_destroy(&groups);
}

void decimal_append(Buffer *out, const char *digits, int64_t scale) {
  if (*digits == '-') buffer_u8(out, *digits++);
  int64_t count = (int64_t)strlen(digits), exponent = count - 1 - scale;
  if (scale == 0) {
    buffer_puts(out, digits);
  } else if (scale < 0 || exponent < -6) {
    buffer_printf(out, "%c%s%sE%+" PRId64, *digits, count > 1 ? "." : "", digits + 1, exponent);
  } else if (exponent < 0) {
    buffer_puts(out, "0.");
    append_zeros(out, -exponent - 1);
    buffer_puts(out, digits);
  } else {
    buffer_printf(out, "%.*s.%s", (int)(count - scale), digits, digits + count - scale);
  }
}
