// CRC-32 and CRC-32C, by carry-less multiplication: a run of 16 bytes times x^n modulo the polynomial has the
// same checksum as that run followed by n zero bits, so it can be folded into the bytes that come n bits
// later.
#include "vm/interp/intrinsics/support.h"

#ifdef __x86_64__
#include "vm/interp/intrinsics/x86.h"

// Bits are reflected throughout: the highest power of x is the lowest bit.
typedef struct Crc {
  uint32_t polynomial;
  uint32_t by_byte[8][256]; // The checksum of a byte followed by so many zero bytes.
  uint64_t across_16[2], across_64[2];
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

WITH("pclmul") static uint32_t update(const Crc *crc, uint32_t state, const uint8_t *bytes, size_t count) {
  static pthread_once_t filled = PTHREAD_ONCE_INIT;
  pthread_once(&filled, fill_tables);
  if (count < 32) return update_by_bytes(crc, state, bytes, count);
  const uint8_t *end = bytes + count;
  __m128i run = load_128(bytes) ^ _mm_cvtsi32_si128((int)state);
  bytes += 16;
  if (count >= 64) { // Four runs keep the multiplier busy.
    __m128i second = load_128(bytes), third = load_128(bytes + 16), fourth = load_128(bytes + 32);
    for (bytes += 48; end - bytes >= 64; bytes += 64) {
      run = fold(run, crc->across_64, load_128(bytes));
      second = fold(second, crc->across_64, load_128(bytes + 16));
      third = fold(third, crc->across_64, load_128(bytes + 32));
      fourth = fold(fourth, crc->across_64, load_128(bytes + 48));
    }
    run = fold(fold(fold(run, crc->across_16, second), crc->across_16, third), crc->across_16, fourth);
  }
  for (; end - bytes >= 16; bytes += 16) run = fold(run, crc->across_16, load_128(bytes));
  return update_by_bytes(crc, update_by_bytes(crc, 0, (const uint8_t *)&run, sizeof run), bytes, end - bytes);
}

// (checksum, bytes, offset, length)
INTRINSIC(update_crc32) {
  const uint8_t *bytes = array_span(args[1].ref, 0, args[2].i, args[3].i);
  return bytes && CPU_FEATURE_ACTIVE(PCLMULQDQ) &&
         give_int(result, ~update(&crc32, ~args[0].i, bytes, args[3].i));
}

// (state, bytes, start, end)
INTRINSIC(update_crc32c) {
  int64_t count = (int64_t)args[3].i - args[2].i;
  const uint8_t *bytes = array_span(args[1].ref, 0, args[2].i, count);
  return bytes && CPU_FEATURE_ACTIVE(PCLMULQDQ) && give_int(result, update(&crc32c, args[0].i, bytes, count));
}
#endif

const IntrinsicEntry checksum_intrinsics[] = {
#ifdef __x86_64__
    {"java/util/zip/CRC32", "updateBytes", "(I[BII)I", update_crc32, INTRINSIC_READS},
    {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", update_crc32c, INTRINSIC_READS},
#endif
    {0},
};
