// Comparing, hashing and filling arrays.
#include "vm/interp/intrinsics/support.h"

size_t bytes_mismatch(const uint8_t *a, const uint8_t *b, size_t count) {
  enum { BLOCK_BYTES = 256 };
  size_t at = 0;
  while (count - at >= BLOCK_BYTES && memcmp(a + at, b + at, BLOCK_BYTES) == 0) at += BLOCK_BYTES;
  for (; count - at >= sizeof(uint64_t); at += sizeof(uint64_t)) {
    uint64_t difference = load_be64(a + at) ^ load_be64(b + at);
    if (difference) return at + __builtin_clzll(difference) / 8;
  }
  while (at < count && a[at] == b[at]) at++;
  return at;
}

// Sixteen sums, each of every sixteenth element, advance side by side and are folded at the end.
enum { HASH_LANES = 16, HASH_STRIDE_FACTOR = 1353309697 }; // 31 to the 16th.
#define POLYNOMIAL_HASH(name, Type)                                                                          \
  VECTORIZED static uint32_t name##_long(uint32_t hash, const Type *elements, size_t blocks) {               \
    uint32_t lanes[HASH_LANES] = {[HASH_LANES - 1] = hash};                                                  \
    for (; blocks; blocks--, elements += HASH_LANES)                                                         \
      for (int i = 0; i < HASH_LANES; i++) lanes[i] = lanes[i] * HASH_STRIDE_FACTOR + (uint32_t)elements[i]; \
    hash = 0;                                                                                                \
    for (int i = 0; i < HASH_LANES; i++) hash = hash * 31 + lanes[i];                                        \
    return hash;                                                                                             \
  }                                                                                                          \
  static uint32_t name(uint32_t hash, const Type *elements, size_t count) {                                  \
    size_t at = count >= 2 * (size_t)HASH_LANES ? align_down(count, HASH_LANES) : 0;                         \
    if (at) hash = name##_long(hash, elements, at / HASH_LANES);                                             \
    for (; at < count; at++) hash = hash * 31 + (uint32_t)elements[at];                                      \
    return hash;                                                                                             \
  }
POLYNOMIAL_HASH(hash_unsigned_bytes, uint8_t)
POLYNOMIAL_HASH(hash_signed_bytes, int8_t) // NOLINT(bugprone-signed-char-misuse,cert-str34-c)
POLYNOMIAL_HASH(hash_chars, uint16_t)
POLYNOMIAL_HASH(hash_ints, int32_t)

uint32_t hash_latin1(uint32_t hash, const uint8_t *units, size_t count) {
  return hash_unsigned_bytes(hash, units, count);
}

#define ARRAY_HASH(name, function)                                                                           \
  INTRINSIC(name) {                                                                                          \
    return args[0].ref && give_int(result, function(1, array_data(args[0].ref), array_length(args[0].ref))); \
  }
ARRAY_HASH(byte_array_hash, hash_signed_bytes)
ARRAY_HASH(char_array_hash, hash_chars)
ARRAY_HASH(int_array_hash, hash_ints)

INTRINSIC(utf16_hash) {
  return args[0].ref &&
         give_int(result, hash_chars(0, array_data(args[0].ref), array_length(args[0].ref) / 2));
}

INTRINSIC(arrays_equal) {
  const Object *a = args[0].ref, *b = args[1].ref;
  if (!a || !b) return false;
  size_t size_bytes = (size_t)array_length(a) << object_class(a)->element_shift;
  return give_int(result, array_length(a) == array_length(b) &&
                              memcmp(array_data(a), array_data(b), size_bytes) == 0);
}

// (a, long offset, b, long offset, length, log2 of the element size). ~0 says that no elements are left to
// compare.
INTRINSIC(vectorized_mismatch) {
  if (!args[0].ref || !args[3].ref) return false; // Raw memory can fault.
  size_t count = (size_t)args[6].i << args[7].i;
  size_t at = bytes_mismatch(object_at(args[0].ref, args[1].j), object_at(args[3].ref, args[4].j), count);
  return give_int(result, at == count ? ~0 : (int64_t)(at >> args[7].i));
}

VECTORIZED static void fill_elements(void *start, size_t count, uint32_t shift, Value value) {
  if (shift == 0) memset(start, value.i, count);
  if (shift == 1)
    for (size_t i = 0; i < count; i++) ((int16_t *)start)[i] = (int16_t)value.i;
  if (shift == 2)
    for (size_t i = 0; i < count; i++) ((int32_t *)start)[i] = value.i;
  if (shift == 3)
    for (size_t i = 0; i < count; i++) ((int64_t *)start)[i] = value.j;
}

static bool fill(Object *array, int64_t from, int64_t to, Value value) {
  const Class *cls = object_class(array);
  void *start = array_span(array, cls->element_shift, from, to - from);
  if (start) fill_elements(start, to - from, cls->element_shift, value);
  return start;
}

INTRINSIC(fill_whole) { return args[0].ref && fill(args[0].ref, 0, array_length(args[0].ref), args[1]); }
INTRINSIC(fill_range) { return args[0].ref && fill(args[0].ref, args[1].i, args[2].i, args[3]); }

#define ARRAYS "java/util/Arrays"
#define FILLS(type)                                                        \
  {ARRAYS, "fill", "([" type type ")V", fill_whole, INTRINSIC_WRITES}, {   \
    ARRAYS, "fill", "([" type "II" type ")V", fill_range, INTRINSIC_WRITES \
  }

const IntrinsicEntry array_intrinsics[] = {
    FILLS("Z"),
    FILLS("B"),
    FILLS("C"),
    FILLS("S"),
    FILLS("I"),
    FILLS("J"),
    FILLS("F"),
    FILLS("D"),
    {ARRAYS, "equals", "([B[B)Z", arrays_equal, INTRINSIC_READS},
    {ARRAYS, "equals", "([C[C)Z", arrays_equal, INTRINSIC_READS},
    {ARRAYS, "equals", "([I[I)Z", arrays_equal, INTRINSIC_READS},
    {ARRAYS, "equals", "([J[J)Z", arrays_equal, INTRINSIC_READS},
    {ARRAYS, "hashCode", "([B)I", byte_array_hash, INTRINSIC_READS},
    {ARRAYS, "hashCode", "([C)I", char_array_hash, INTRINSIC_READS},
    {ARRAYS, "hashCode", "([I)I", int_array_hash, INTRINSIC_READS},
    {"java/lang/StringLatin1", "equals", "([B[B)Z", arrays_equal, INTRINSIC_READS},
    {"java/lang/StringUTF16", "hashCode", "([B)I", utf16_hash, INTRINSIC_READS},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I",
     vectorized_mismatch, INTRINSIC_READS},
    {0},
};
