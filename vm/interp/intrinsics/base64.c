// The blocks of Base64 (RFC 4648), on AVX-512's byte permutations, which look up 64 table entries at once.
#include "vm/interp/intrinsics/support.h"

#ifdef __x86_64__
#include "vm/interp/intrinsics/x86.h"

#define WITH_PERMUTATIONS WITH("avx512bw,avx512vbmi")

enum { LANES = 64, GROUPS = LANES / 4, NO_DIGIT = 0x80 };

typedef struct Alphabet {
  uint8_t digits[LANES];
  uint8_t values[2 * LANES]; // By ASCII character, or NO_DIGIT.
} Alphabet;

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
static Alphabet alphabets[] = {{.digits = LETTERS_AND_DIGITS "+/"}, {.digits = LETTERS_AND_DIGITS "-_"}};
// Between groups of three bytes, the most significant first, and 32-bit lanes.
static uint8_t to_lanes[LANES], from_lanes[LANES];

static void fill_tables(void) {
  for (Alphabet *alphabet = alphabets; alphabet < alphabets + COUNT_OF(alphabets); alphabet++) {
    memset(alphabet->values, NO_DIGIT, sizeof alphabet->values);
    for (size_t i = 0; i < LANES; i++) alphabet->values[alphabet->digits[i]] = i;
  }
  for (size_t group = 0; group < GROUPS; group++) {
    for (size_t i = 0; i < 3; i++) {
      to_lanes[4 * group + 2 - i] = 3 * group + i;
      from_lanes[3 * group + i] = 4 * group + 2 - i;
    }
  }
}

// NULL on a processor without the instructions.
static const Alphabet *find_alphabet(bool for_urls) {
  static pthread_once_t filled = PTHREAD_ONCE_INIT;
  pthread_once(&filled, fill_tables);
  return HAS(AVX512_VBMI) ? &alphabets[for_urls] : NULL;
}

static __mmask64 first_lanes(size_t count) { return count < LANES ? ((uint64_t)1 << count) - 1 : UINT64_MAX; }

WITH_PERMUTATIONS static void encode(uint8_t *out, const uint8_t *in, size_t groups,
                                     const Alphabet *alphabet) {
  const __m512i digits = _mm512_loadu_si512(alphabet->digits), order = _mm512_loadu_si512(to_lanes);
  const __m512i first_bits = _mm512_set1_epi64(0x20262c3200060c12); // 18, 12, 6 and 0 in each lane.
  for (size_t done = 0; done < groups; done += GROUPS) {
    size_t count = MIN(groups - done, GROUPS);
    __m512i lanes =
        _mm512_permutexvar_epi8(order, _mm512_maskz_loadu_epi8(first_lanes(3 * count), in + 3 * done));
    _mm512_mask_storeu_epi8(out + 4 * done, first_lanes(4 * count),
                            _mm512_permutexvar_epi8(_mm512_multishift_epi64_epi8(first_bits, lanes), digits));
  }
}

// Returns how many groups come before the first with something other than a digit.
WITH_PERMUTATIONS static size_t decode(uint8_t *out, const uint8_t *in, size_t groups,
                                       const Alphabet *alphabet) {
  const __m512i low = _mm512_loadu_si512(alphabet->values),
                high = _mm512_loadu_si512(alphabet->values + LANES), order = _mm512_loadu_si512(from_lanes);
  for (size_t done = 0;; done += GROUPS) {
    __m512i text = _mm512_maskz_loadu_epi8(first_lanes(4 * (groups - done)), in + 4 * done);
    __m512i values = _mm512_permutex2var_epi8(low, text, high);
    __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi16(1 << 8 | 1 << 6));
    __m512i bytes =
        _mm512_permutexvar_epi8(order, _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 16 | 1 << 12)));
    uint64_t others = _mm512_movepi8_mask(values | text); // The zeros past the end are among them.
    size_t count = others ? (size_t)__builtin_ctzll(others) / 4 : GROUPS;
    _mm512_mask_storeu_epi8(out + 3 * done, first_lanes(3 * count), bytes);
    if (others) return done + count;
  }
}

// Both are (coder, source, start, end, target, offset, is for URLs).
INTRINSIC(encode_block) {
  int64_t groups = ((int64_t)args[3].i - args[2].i + 2) / 3;
  const Alphabet *alphabet = find_alphabet(args[6].i);
  const uint8_t *in = array_span(args[1].ref, 0, args[2].i, 3 * groups);
  uint8_t *out = array_span(args[4].ref, 0, args[5].i, 4 * groups);
  if (!alphabet || !in || !out || args[1].ref == args[4].ref) return false;
  encode(out, in, groups, alphabet);
  return true;
}

// The target has no room for padding, so what does not fit is left to the caller, which goes on by bytes.
INTRINSIC(decode_block) {
  if (!args[4].ref || args[1].ref == args[4].ref) return false;
  int64_t groups =
      MIN(((int64_t)args[3].i - args[2].i) / 4, ((int64_t)array_length(args[4].ref) - args[5].i) / 3);
  const Alphabet *alphabet = find_alphabet(args[6].i);
  const uint8_t *in = array_span(args[1].ref, 0, args[2].i, 4 * groups);
  uint8_t *out = array_span(args[4].ref, 0, args[5].i, 3 * groups);
  return alphabet && in && out && give_int(result, 3 * (int64_t)decode(out, in, groups, alphabet));
}
#endif

const IntrinsicEntry base64_intrinsics[] = {
#ifdef __x86_64__
    {"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", encode_block, INTRINSIC_WRITES},
    {"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", decode_block, INTRINSIC_WRITES},
#endif
    {0},
};
