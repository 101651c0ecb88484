// The compression functions of MD5 (RFC 1321), SHA-1, SHA-256 and SHA-512 (FIPS 180-4). The last sixteen
// words of a message schedule are kept in a ring. SHA-1 and SHA-256 run on the processor's SHA instructions,
// which take four words a step.
#include "vm/interp/intrinsics/support.h"

#ifdef __x86_64__
#include "vm/interp/intrinsics/x86.h"
#include "vm/runtime/named_fields.h"

#include <math.h>

// Orders of four ints.
enum { REVERSED = 0x1b, SWAPPED_HALVES = 0x4e };

// The instruction takes the number of the round function as an immediate.
WITH("sha") static inline __m128i sha1_rounds(__m128i abcd, __m128i e, int function) {
  switch (function) {
  case 0: return _mm_sha1rnds4_epu32(abcd, e, 0);
  case 1: return _mm_sha1rnds4_epu32(abcd, e, 1);
  case 2: return _mm_sha1rnds4_epu32(abcd, e, 2);
  default: return _mm_sha1rnds4_epu32(abcd, e, 3);
  }
}

WITH("sha") static void sha1_compress(void *words, const uint8_t *block) {
  int32_t *state = words;
  const __m128i first_abcd = _mm_shuffle_epi32(load_128(state), REVERSED),
                first_e = _mm_set_epi32(state[4], 0, 0, 0);
  __m128i abcd = first_abcd, earlier = abcd, w[4];
#pragma GCC unroll 20
  for (size_t i = 0; i < 20; i++) {
    w[i % 4] = i < 4 ? reverse_bytes(load_128(block + 16 * i))
                     : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w[i % 4], w[(i + 1) % 4]) ^ w[(i + 2) % 4],
                                          w[(i + 3) % 4]);
    __m128i e = i == 0 ? _mm_add_epi32(first_e, w[0]) : _mm_sha1nexte_epu32(earlier, w[i % 4]);
    earlier = abcd;
    abcd = sha1_rounds(abcd, e, i / 5);
  }
  store_128(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, first_abcd), REVERSED));
  state[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, first_e), 3);
}

static uint64_t sha512_constants[80];
static uint32_t sha256_constants[64], md5_constants[64];

// The first 64 bits of the fraction of the cube root.
static uint64_t cube_root_fraction(uint32_t n) {
  __float128 root = cbrt(n);
  for (int i = 0; i < 2; i++) root -= (root * root * root - n) / (3 * root * root);
  return (uint64_t)((root - (uint32_t)root) * 0x1p64);
}

static void find_constants(void) {
  for (uint32_t n = 2, count = 0; count < COUNT_OF(sha512_constants); n++) {
    uint32_t divisor = 2;
    while (n % divisor) divisor++;
    if (divisor == n) sha512_constants[count++] = cube_root_fraction(n);
  }
  for (size_t i = 0; i < COUNT_OF(sha256_constants); i++) {
    sha256_constants[i] = sha512_constants[i] >> 32;
    md5_constants[i] = (uint32_t)ldexp(fabs(sin((double)i + 1)), 32);
  }
}

WITH("sha") static void sha256_compress(void *state_words, const uint8_t *block) {
  int32_t *state = state_words;
  const __m128i abcd = _mm_shuffle_epi32(load_128(state), REVERSED),
                efgh = _mm_shuffle_epi32(load_128(state + 4), REVERSED);
  __m128i abef = _mm_unpackhi_epi64(efgh, abcd), cdgh = _mm_unpacklo_epi64(efgh, abcd), w[4];
#pragma GCC unroll 16
  for (size_t i = 0; i < 16; i++) {
    if (i < 4) {
      w[i] = reverse_bytes_of_ints(load_128(block + 16 * i));
    } else {
      __m128i newest = w[(i + 3) % 4], oldest = _mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]);
      w[i % 4] =
          _mm_sha256msg2_epu32(_mm_add_epi32(oldest, _mm_alignr_epi8(newest, w[(i + 2) % 4], 4)), newest);
    }
    __m128i words = _mm_add_epi32(w[i % 4], load_128(sha256_constants + 4 * i));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(words, words));
  }
  store_128(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, _mm_unpackhi_epi64(cdgh, abef)), REVERSED));
  store_128(state + 4, _mm_shuffle_epi32(_mm_add_epi32(efgh, _mm_unpacklo_epi64(cdgh, abef)), REVERSED));
}

#define ROTATE_RIGHT(x, count) ((x) >> (count) | (x) << (sizeof(x) * 8 - (count)))

// Keeps the compiler from reordering a sum so that more of it waits for the word that is ready last.
#define SETTLE(sum) __asm__("" : "+r"(sum))

// The working variables stay in place, and their names move on with each round.
WITH("bmi,bmi2,avx2") static void sha512_compress(void *state_words, const uint8_t *block) {
  uint64_t *state = state_words, v[8];
  __v2du w[8];
  memcpy(v, state, sizeof v);
  for (size_t i = 0; i < 8; i++)
    w[i] = (__v2du)_mm_shuffle_epi32(reverse_bytes(load_128(block + 16 * i)), SWAPPED_HALVES);
#pragma GCC unroll 80
  for (size_t i = 0; i < COUNT_OF(sha512_constants); i++) {
    size_t pair = i / 2;
    if (i >= 16 && i % 2 == 0) {
      __v2du old = {w[pair % 8][1], w[(pair + 1) % 8][0]},
             middle = {w[(pair + 4) % 8][1], w[(pair + 5) % 8][0]}, recent = w[(pair + 7) % 8];
      w[pair % 8] += middle + (old >> 1 ^ old << 63 ^ old >> 8 ^ old << 56 ^ old >> 7) +
                     (recent >> 19 ^ recent << 45 ^ recent >> 61 ^ recent << 3 ^ recent >> 6);
    }
    uint64_t a = v[-i % 8], b = v[(1 - i) % 8], c = v[(2 - i) % 8], e = v[(4 - i) % 8], f = v[(5 - i) % 8],
             g = v[(6 - i) % 8];
    uint64_t sum = v[(7 - i) % 8] + sha512_constants[i] + w[pair % 8][i % 2];
    SETTLE(sum);
    sum += ((f ^ g) & e) ^ g;
    SETTLE(sum);
    sum += ROTATE_RIGHT(e, 14) ^ ROTATE_RIGHT(e, 18) ^ ROTATE_RIGHT(e, 41);
    v[(3 - i) % 8] += sum;
    v[(7 - i) % 8] =
        sum + (((a ^ b) & (b ^ c)) ^ b) + (ROTATE_RIGHT(a, 28) ^ ROTATE_RIGHT(a, 34) ^ ROTATE_RIGHT(a, 39));
  }
  for (size_t i = 0; i < 8; i++) state[i] += v[i];
}

static void md5_compress(void *state_words, const uint8_t *block) {
  static const struct {
    uint8_t first_word, word_stride, rotations[4];
  } rounds[] = {
      {0, 1, {7, 12, 17, 22}}, {1, 5, {5, 9, 14, 20}}, {5, 3, {4, 11, 16, 23}}, {0, 7, {6, 10, 15, 21}}};
  uint32_t *state = state_words, v[] = {state[0], state[1], state[2], state[3]};
#pragma GCC unroll 64
  for (size_t i = 0; i < COUNT_OF(md5_constants); i++) {
    size_t round = i / 16;
    uint32_t b = v[(1 - i) % 4], c = v[(2 - i) % 4], d = v[(3 - i) % 4], sum;
    memcpy(&sum, block + (rounds[round].first_word + i * rounds[round].word_stride) % 16 * sizeof sum,
           sizeof sum);
    sum += v[-i % 4] + md5_constants[i] + (round == 1 ? c & ~d : 0);
    SETTLE(sum);
    uint32_t mixed = c ^ d;
    SETTLE(mixed);
    sum += round == 0 ? (mixed & b) ^ d : round == 1 ? b & d : round == 2 ? mixed ^ b : c ^ (b | ~d);
    v[-i % 4] = b + ROTATE_RIGHT(sum, 32 - rounds[round].rotations[i % 4]);
  }
  for (size_t i = 0; i < 4; i++) state[i] += v[i];
}

// (digest, bytes, offset)
static bool compress_with(void (*compress)(void *, const uint8_t *), int64_t block_bytes, const Object *state,
                          const Value *args) {
  static pthread_once_t found = PTHREAD_ONCE_INIT;
  pthread_once(&found, find_constants);
  const uint8_t *block = array_span(args[1].ref, 0, args[2].i, block_bytes);
  if (block) compress(array_data(state), block);
  return block;
}

INTRINSIC(md5) { return compress_with(md5_compress, 64, GET_REF(args[0].ref, state), args); }
INTRINSIC(sha1) { return HAS(SHA) && compress_with(sha1_compress, 64, GET_REF(args[0].ref, state), args); }
INTRINSIC(sha256) {
  return HAS(SHA) && compress_with(sha256_compress, 64, GET_REF(args[0].ref, state), args);
}
INTRINSIC(sha512) {
  return HAS(AVX2) && HAS(BMI2) && compress_with(sha512_compress, 128, GET_REF(args[0].ref, state), args);
}
#endif

const IntrinsicEntry digest_intrinsics[] = {
#ifdef __x86_64__
    {"sun/security/provider/MD5", "implCompress0", "([BI)V", md5, INTRINSIC_WRITES},
    {"sun/security/provider/SHA", "implCompress0", "([BI)V", sha1, INTRINSIC_WRITES},
    {"sun/security/provider/SHA2", "implCompress0", "([BI)V", sha256, INTRINSIC_WRITES},
    {"sun/security/provider/SHA5", "implCompress0", "([BI)V", sha512, INTRINSIC_WRITES},
#endif
    {0},
};
