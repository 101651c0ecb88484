// The compression functions of SHA-1 and SHA-256 (FIPS 180-4), on the processor's SHA instructions. Each step
// takes four words of the message schedule, of which the last sixteen are kept in a ring.
#include "vm/interp/intrinsics/support.h"

#ifdef __x86_64__
#include "vm/interp/intrinsics/x86.h"
#include "vm/runtime/named_fields.h"

#include <math.h>

enum { BLOCK_BYTES = 64, REVERSED = 0x1b };

// The instruction takes the number of the round function as an immediate.
WITH("sha") static inline __m128i sha1_rounds(__m128i abcd, __m128i e, int function) {
  switch (function) {
  case 0: return _mm_sha1rnds4_epu32(abcd, e, 0);
  case 1: return _mm_sha1rnds4_epu32(abcd, e, 1);
  case 2: return _mm_sha1rnds4_epu32(abcd, e, 2);
  default: return _mm_sha1rnds4_epu32(abcd, e, 3);
  }
}

WITH("sha") static void sha1_compress(int32_t *state, const uint8_t *block) {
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

static uint32_t round_constants[64];

// They are the first bits of the fractions of the cube roots of the primes.
static void find_round_constants(void) {
  for (uint32_t n = 2, count = 0; count < COUNT_OF(round_constants); n++) {
    uint32_t divisor = 2;
    while (n % divisor) divisor++;
    if (divisor == n) round_constants[count++] = (uint32_t)(uint64_t)ldexp(cbrt(n), 32);
  }
}

WITH("sha") static void sha256_compress(int32_t *state, const uint8_t *block) {
  static pthread_once_t found = PTHREAD_ONCE_INIT;
  pthread_once(&found, find_round_constants);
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
    __m128i words = _mm_add_epi32(w[i % 4], load_128(round_constants + 4 * i));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(words, words));
  }
  store_128(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, _mm_unpackhi_epi64(cdgh, abef)), REVERSED));
  store_128(state + 4, _mm_shuffle_epi32(_mm_add_epi32(efgh, _mm_unpacklo_epi64(cdgh, abef)), REVERSED));
}

// (digest, bytes, offset)
static bool compress_with(void (*compress)(int32_t *, const uint8_t *), const Object *state,
                          const Value *args) {
  const uint8_t *block = array_span(args[1].ref, 0, args[2].i, BLOCK_BYTES);
  if (!block || !CPU_FEATURE_ACTIVE(SHA)) return false;
  compress(array_data(state), block);
  return true;
}

INTRINSIC(sha1) { return compress_with(sha1_compress, GET_REF(args[0].ref, state), args); }
INTRINSIC(sha256) { return compress_with(sha256_compress, GET_REF(args[0].ref, state), args); }
#endif

const IntrinsicEntry digest_intrinsics[] = {
#ifdef __x86_64__
    {"sun/security/provider/SHA", "implCompress0", "([BI)V", sha1, INTRINSIC_WRITES},
    {"sun/security/provider/SHA2", "implCompress0", "([BI)V", sha256, INTRINSIC_WRITES},
#endif
    {0},
};
