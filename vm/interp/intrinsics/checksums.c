// The checksums of java.util.zip. CRC-32 and CRC-32C use carry-less multiplication: a run of 16 bytes times
// x^n modulo the polynomial has the same checksum as that run followed by n zero bits, so it can be folded
// into the bytes that come n bits later.
#include "vm/interp/intrinsics/support.h"

#ifdef __x86_64__
#include "vm/interp/intrinsics/x86.h"

// Bits are reflected throughout: the highest power of x is the lowest bit.
typedef struct Crc {
  uint32_t polynomial;
  uint32_t by_byte[8][256]; // The checksum of a byte followed by so many zero bytes.
  uint64_t across_16[2], across_64[2], across_256[2];
} Crc;

static Crc crc32 = {.polynomial = 0xedb88320}, crc32c = {.polynomial = 0x82f63b78};

static uint32_t times_x(const Crc *crc, uint32_t remainder, uint32_t power) {
  while (power--) remainder = (remainder >> 1) ^ (remainder & 1 ? crc->polynomial : 0);
  return remainder;
}

static void find_factors(const Crc *crc, uint32_t distance_bytes, uint64_t *factors) {
  const uint32_t one = 1U << 31;
  factors[0] = (uint64_t)times_x(crc, one, distance_bytes * 8 + 32) << 1;
  factors[1] = (uint64_t)times_x(crc, one, distance_bytes * 8 - 32) << 1;
}

static void fill_table(Crc *crc) {
  for (size_t zeros = 0; zeros < COUNT_OF(crc->by_byte); zeros++)
    for (uint32_t byte = 0; byte < COUNT_OF(*crc->by_byte); byte++)
      crc->by_byte[zeros][byte] = times_x(crc, zeros ? crc->by_byte[zeros - 1][byte] : byte, 8);
  find_factors(crc, 16, crc->across_16);
  find_factors(crc, 64, crc->across_64);
  find_factors(crc, 256, crc->across_256);
}

static void fill_tables(void) {
  fill_table(&crc32);
  fill_table(&crc32c);
}

static uint32_t update_by_bytes(const Crc *crc, uint32_t state, const uint8_t *bytes, size_t count) {
  for (; count >= 8; count -= 8, bytes += 8) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    word ^= state;
    state = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) state ^= crc->by_byte[7 - i][word >> 8 * i & 0xff];
  }
  while (count--) state = crc->by_byte[0][(state ^ *bytes++) & 0xff] ^ (state >> 8);
  return state;
}

WITH("pclmul") static inline __m128i fold(__m128i run, const uint64_t *factors, __m128i later) {
  return _mm_clmulepi64_si128(run, load_128(factors), 0x00) ^
         _mm_clmulepi64_si128(run, load_128(factors), 0x11) ^ later;
}

#define WITH_LONG_PRODUCTS WITH("avx512f,vpclmulqdq")

WITH_LONG_PRODUCTS static inline __m512i fold_four(__m512i runs, const uint64_t *factors, __m512i later) {
  __m512i each = _mm512_broadcast_i32x4(load_128(factors));
  return _mm512_clmulepi64_epi128(runs, each, 0x00) ^ _mm512_clmulepi64_epi128(runs, each, 0x11) ^ later;
}

// Folds the four runs, and all the whole 256 bytes that follow them, into four. Returns what is left.
WITH_LONG_PRODUCTS static const uint8_t *fold_long(const Crc *crc, __m128i *runs, const uint8_t *bytes,
                                                   const uint8_t *end) {
  __m512i fours[] = {_mm512_loadu_si512(runs), _mm512_loadu_si512(bytes), _mm512_loadu_si512(bytes + 64),
                     _mm512_loadu_si512(bytes + 128)};
  for (bytes += 192; end - bytes >= 256; bytes += 256) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
      fours[i] = fold_four(fours[i], crc->across_256, _mm512_loadu_si512(bytes + 64 * i));
  }
#pragma GCC unroll 3
  for (size_t i = 1; i < 4; i++) fours[0] = fold_four(fours[0], crc->across_64, fours[i]);
  _mm512_storeu_si512(runs, fours[0]);
  return bytes;
}

WITH("pclmul") static uint32_t update(const Crc *crc, uint32_t state, const uint8_t *bytes, size_t count) {
  static pthread_once_t filled = PTHREAD_ONCE_INIT;
  pthread_once(&filled, fill_tables);
  if (count < 32) return update_by_bytes(crc, state, bytes, count);
  const uint8_t *end = bytes + count;
  __m128i run = load_128(bytes) ^ _mm_cvtsi32_si128((int)state);
  bytes += 16;
  if (count >= 64) { // Four runs keep the multiplier busy.
    __m128i runs[] = {run, load_128(bytes), load_128(bytes + 16), load_128(bytes + 32)};
    bytes += 48;
    if (count >= 512 && HAS(VPCLMULQDQ) && HAS(AVX512F)) bytes = fold_long(crc, runs, bytes, end);
    for (; end - bytes >= 64; bytes += 64)
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; i++) runs[i] = fold(runs[i], crc->across_64, load_128(bytes + 16 * i));
    run = runs[0];
    for (size_t i = 1; i < 4; i++) run = fold(run, crc->across_16, runs[i]);
  }
  for (; end - bytes >= 16; bytes += 16) run = fold(run, crc->across_16, load_128(bytes));
  return update_by_bytes(crc, update_by_bytes(crc, 0, (const uint8_t *)&run, sizeof run), bytes, end - bytes);
}

// ---- Adler-32 (RFC 1950), with the sums of 32 bytes side by side

enum { ADLER_MODULUS = 65521, ADLER_LANES = 32, MOST_ADLER_STEPS = 256 };

WITH("avx2") static uint64_t add_lanes(__m256i lanes) {
  uint64_t sum = 0;
  for (size_t i = 0; i < 8; i++) sum += ((__v8su)lanes)[i];
  return sum;
}

WITH("avx2") static uint32_t adler_of(uint32_t state, const uint8_t *bytes, size_t count) {
  const __m256i weights =
      _mm256_set_epi64x(0x0102030405060708, 0x090a0b0c0d0e0f10, 0x1112131415161718, 0x191a1b1c1d1e1f20);
  uint64_t low = state & 0xffff, high = state >> 16;
  for (size_t steps; (steps = MIN(count / ADLER_LANES, MOST_ADLER_STEPS)); count -= steps * ADLER_LANES) {
    __m256i sums = {0}, earlier_sums = {0}, weighted = {0};
    for (size_t i = 0; i < steps; i++, bytes += ADLER_LANES) {
      __m256i next = _mm256_loadu_si256((const __m256i *)bytes);
      earlier_sums = _mm256_add_epi32(earlier_sums, sums);
      sums = _mm256_add_epi32(sums, _mm256_sad_epu8(next, _mm256_setzero_si256()));
      weighted = _mm256_add_epi32(
          weighted, _mm256_madd_epi16(_mm256_maddubs_epi16(next, weights), _mm256_set1_epi16(1)));
    }
    high =
        (high + (low * steps + add_lanes(earlier_sums)) * ADLER_LANES + add_lanes(weighted)) % ADLER_MODULUS;
    low = (low + add_lanes(sums)) % ADLER_MODULUS;
  }
  while (count--) high += low += *bytes++;
  return (uint32_t)high % ADLER_MODULUS << 16 | (uint32_t)low % ADLER_MODULUS;
}

// ---- The methods

static bool give_crc32(Value *result, int32_t checksum, const uint8_t *bytes, int64_t count) {
  return bytes && HAS(PCLMULQDQ) && give_int(result, ~update(&crc32, ~checksum, bytes, count));
}

static bool give_crc32c(Value *result, int32_t state, const uint8_t *bytes, int64_t count) {
  return bytes && HAS(PCLMULQDQ) && give_int(result, update(&crc32c, state, bytes, count));
}

// (checksum, byte)
INTRINSIC(crc32_of_byte) { return give_crc32(result, args[0].i, &(uint8_t){args[1].i}, 1); }

// (checksum, bytes, offset, length)
INTRINSIC(crc32_of_array) {
  return give_crc32(result, args[0].i, array_span(args[1].ref, 0, args[2].i, args[3].i), args[3].i);
}
INTRINSIC(adler32_of_array) {
  const uint8_t *bytes = array_span(args[1].ref, 0, args[2].i, args[3].i);
  return bytes && HAS(AVX2) && give_int(result, adler_of(args[0].i, bytes, args[3].i));
}

// (state, bytes, start, end)
INTRINSIC(crc32c_of_array) {
  int64_t count = (int64_t)args[3].i - args[2].i;
  return give_crc32c(result, args[0].i, array_span(args[1].ref, 0, args[2].i, count), count);
}
#endif

const IntrinsicEntry checksum_intrinsics[] = {
#ifdef __x86_64__
    {"java/util/zip/CRC32", "update", "(II)I", crc32_of_byte, INTRINSIC_READS},
    {"java/util/zip/CRC32", "updateBytes", "(I[BII)I", crc32_of_array, INTRINSIC_READS},
    {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", crc32c_of_array, INTRINSIC_READS},
    {"java/util/zip/Adler32", "updateBytes", "(I[BII)I", adler32_of_array, INTRINSIC_READS},
#endif
    {0},
};
