// String, and the loops over its bytes.
#include "vm/runtime/strings.h"
#include "vm/interp/intrinsics/support.h"

static const uint8_t *bytes_of(const Object *array) { return object_at(array, ARRAY_BASE); }

INTRINSIC(length) { return give_int(result, string_length(args[0].ref)); }

INTRINSIC(char_at) {
  const Object *string = args[0].ref;
  uint32_t index = args[1].i;
  if (index >= (uint32_t)string_length(string)) return false;
  const uint8_t *data = bytes_of(string_value(string));
  return give_int(result, string_is_latin1(string) ? data[index] : ((const uint16_t *)data)[index]);
}

INTRINSIC(equals) {
  const Object *a = args[0].ref, *b = args[1].ref;
  if (a == b || !b || object_class(b) != known.String) return give_int(result, a == b);
  return give_int(result, strings_equal(a, b));
}

INTRINSIC(starts_with_at) {
  const Object *string = args[0].ref, *prefix = args[1].ref;
  if (!prefix || !string_is_latin1(string) || !string_is_latin1(prefix)) return false;
  int32_t count = string_length(prefix);
  const uint8_t *start = array_span(string_value(string), 0, args[2].i, count);
  return give_int(result, start && memcmp(start, bytes_of(string_value(prefix)), count) == 0);
}

INTRINSIC(latin1_hash) {
  return args[0].ref && give_int(result, hash_latin1(0, bytes_of(args[0].ref), array_length(args[0].ref)));
}

INTRINSIC(latin1_compare) {
  const Object *a = args[0].ref, *b = args[1].ref;
  if (!a || !b) return false;
  size_t count = MIN(array_length(a), array_length(b)), at = bytes_mismatch(bytes_of(a), bytes_of(b), count);
  return give_int(result, at < count ? bytes_of(a)[at] - bytes_of(b)[at] : array_length(a) - array_length(b));
}

static bool give_index(Value *result, const Object *array, const uint8_t *found) {
  return give_int(result, found ? found - bytes_of(array) : -1);
}

// (bytes, character, from, end)
INTRINSIC(latin1_find_char) {
  int64_t count = (int64_t)args[3].i - args[2].i;
  const uint8_t *start = array_span(args[0].ref, 0, args[2].i, count);
  return start && (uint32_t)args[1].i <= UINT8_MAX &&
         give_index(result, args[0].ref, memchr(start, args[1].i, count));
}

// (bytes, character, from)
INTRINSIC(latin1_find_last_char) {
  if (!args[0].ref || args[2].i < 0 || (uint32_t)args[1].i > UINT8_MAX) return false;
  size_t count = MIN((int64_t)args[2].i + 1, array_length(args[0].ref));
  return give_index(result, args[0].ref, memrchr(bytes_of(args[0].ref), args[1].i, count));
}

// (bytes, their count, sought bytes, their count, from)
INTRINSIC(latin1_find) {
  int64_t count = (int64_t)args[1].i - args[4].i;
  const uint8_t *start = array_span(args[0].ref, 0, args[4].i, count),
                *sought = array_span(args[2].ref, 0, 0, args[3].i);
  return start && sought && args[3].i &&
         give_index(result, args[0].ref, memmem(start, count, sought, args[3].i));
}

VECTORIZED static void widen(uint16_t *restrict to, const uint8_t *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = from[i];
}

VECTORIZED static void narrow(uint8_t *restrict to, const uint16_t *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = (uint8_t)from[i];
}

VECTORIZED static uint16_t union_of_chars(const uint16_t *units, size_t count) {
  uint16_t all_bits = 0;
  for (size_t i = 0; i < count; i++) all_bits |= units[i];
  return all_bits;
}

VECTORIZED static bool is_ascii(const uint8_t *units, size_t count) {
  uint8_t all_bits = 0;
  for (size_t i = 0; i < count; i++) all_bits |= units[i];
  return all_bits <= INT8_MAX;
}

// The next few take (source, start, destination, start, count), and UTF-16 in either a char[] or a byte[].
INTRINSIC(inflate) {
  const uint8_t *from = array_span(args[0].ref, 0, args[1].i, args[4].i);
  uint16_t *to = array_span(args[2].ref, 1, args[3].i, args[4].i);
  if (!from || !to || args[0].ref == args[2].ref) return false;
  widen(to, from, args[4].i);
  return true;
}

// What the library does with a character that does not fit differs between releases, so that is left to it.
INTRINSIC(compress) {
  const uint16_t *from = array_span(args[0].ref, 1, args[1].i, args[4].i);
  uint8_t *to = array_span(args[2].ref, 0, args[3].i, args[4].i);
  if (!from || !to || args[0].ref == args[2].ref || union_of_chars(from, args[4].i) > UINT8_MAX) return false;
  narrow(to, from, args[4].i);
  return give(result, args[4]);
}

// An encoder calls again after each character that is not ASCII, so this must not look far beyond the first.
INTRINSIC(encode_ascii) {
  enum { BLOCK_UNITS = 64 };
  const uint16_t *from = array_span(args[0].ref, 1, args[1].i, args[4].i);
  uint8_t *to = array_span(args[2].ref, 0, args[3].i, args[4].i);
  if (!from || !to) return false;
  size_t at = 0, count = args[4].i;
  for (; count - at >= BLOCK_UNITS && union_of_chars(from + at, BLOCK_UNITS) <= INT8_MAX; at += BLOCK_UNITS)
    narrow(to + at, from + at, BLOCK_UNITS);
  for (; at < count && from[at] <= INT8_MAX; at++) to[at] = (uint8_t)from[at];
  return give_int(result, (int64_t)at);
}

static size_t ascii_prefix(const uint8_t *units, size_t count) {
  enum { BLOCK_BYTES = 128 };
  size_t at = 0;
  while (count - at >= BLOCK_BYTES && is_ascii(units + at, BLOCK_BYTES)) at += BLOCK_BYTES;
  while (count - at >= sizeof(uint64_t) && !(load_be64(units + at) & 0x8080808080808080U))
    at += sizeof(uint64_t);
  while (at < count && units[at] <= INT8_MAX) at++;
  return at;
}

// These two take (bytes, start, count).
INTRINSIC(has_negatives) {
  const uint8_t *start = array_span(args[0].ref, 0, args[1].i, args[2].i);
  return start && give_int(result, ascii_prefix(start, args[2].i) < (size_t)args[2].i);
}

INTRINSIC(count_positives) {
  const uint8_t *start = array_span(args[0].ref, 0, args[1].i, args[2].i);
  return start && give_int(result, (int64_t)ascii_prefix(start, args[2].i));
}

INTRINSIC(utf16_get) {
  const uint16_t *unit = array_span(args[0].ref, 1, args[1].i, 1);
  return unit && give_int(result, *unit);
}

INTRINSIC(utf16_put) {
  uint16_t *unit = hooks.heap_write ? NULL : array_span(args[0].ref, 1, args[1].i, 1);
  if (unit) *unit = (uint16_t)args[2].i;
  return unit;
}

#define STRING "java/lang/String"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define CODING "java/lang/StringCoding"

const IntrinsicEntry string_intrinsics[] = {
    {STRING, "length", "()I", length, INTRINSIC_SMALL},
    {STRING, "charAt", "(I)C", char_at, INTRINSIC_SMALL},
    {STRING, "equals", "(Ljava/lang/Object;)Z", equals, INTRINSIC_SMALL},
    {STRING, "startsWith", "(Ljava/lang/String;I)Z", starts_with_at, INTRINSIC_SMALL},
    {LATIN1, "hashCode", "([B)I", latin1_hash, INTRINSIC_READS},
    {LATIN1, "compareTo", "([B[B)I", latin1_compare, INTRINSIC_READS},
    {LATIN1, "indexOfChar", "([BIII)I", latin1_find_char, INTRINSIC_READS},
    {LATIN1, "lastIndexOf", "([BII)I", latin1_find_last_char, INTRINSIC_READS},
    {LATIN1, "indexOf", "([BI[BII)I", latin1_find, INTRINSIC_READS},
    {LATIN1, "inflate", "([BI[CII)V", inflate, INTRINSIC_WRITES},
    {LATIN1, "inflate", "([BI[BII)V", inflate, INTRINSIC_WRITES},
    {UTF16, "compress", "([CI[BII)I", compress, INTRINSIC_WRITES},
    {UTF16, "compress", "([BI[BII)I", compress, INTRINSIC_WRITES},
    {UTF16, "getChar", "([BI)C", utf16_get, INTRINSIC_SMALL},
    {UTF16, "putChar", "([BII)V", utf16_put, INTRINSIC_SMALL},
    {CODING, "implEncodeAsciiArray", "([CI[BII)I", encode_ascii, INTRINSIC_WRITES},
    {CODING, "hasNegatives", "([BII)Z", has_negatives, INTRINSIC_READS},
    {CODING, "countPositives", "([BII)I", count_positives, INTRINSIC_READS},
    {0},
};
