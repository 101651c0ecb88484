// AES and its modes, on the processor's instructions. Besides being fast they take the same time for any key,
// which the library's tables do not.
#include "vm/interp/intrinsics/support.h"

#ifdef __x86_64__
#include "vm/interp/intrinsics/x86.h"
#include "vm/runtime/named_fields.h"

#define PROVIDER "com/sun/crypto/provider/"
enum { BLOCK_BYTES = 16, MOST_ROUNDS = 14 };

typedef struct Schedule {
  int rounds;
  __m128i keys[MOST_ROUNDS + 1];
} Schedule;

// Takes the round keys from an AESCrypt, which has them as big-endian ints. Returns false for any other
// cipher.
WITH("aes") static bool read_schedule(const Object *cipher, Schedule *schedule) {
  if (object_class(cipher)->name != SYM(PROVIDER "AESCrypt") || !HAS(AES)) return false;
  const Object *words = GET_REF(cipher, K);
  schedule->rounds = words ? array_length(words) / 4 - 1 : 0;
  if (schedule->rounds < 1 || schedule->rounds > MOST_ROUNDS) return false;
  const __m128i *keys = array_data(words);
  for (int i = 0; i <= schedule->rounds; i++) schedule->keys[i] = reverse_bytes_of_ints(load_128(keys + i));
  return true;
}

WITH("aes") static inline __m128i encipher(const Schedule *schedule, __m128i block) {
  block ^= schedule->keys[0];
  for (int i = 1; i < schedule->rounds; i++) block = _mm_aesenc_si128(block, schedule->keys[i]);
  return _mm_aesenclast_si128(block, schedule->keys[schedule->rounds]);
}

// The library puts the key of the last round first.
WITH("aes") static inline __m128i decipher(const Schedule *schedule, __m128i block) {
  block ^= schedule->keys[1];
  for (int i = 2; i <= schedule->rounds; i++) block = _mm_aesdec_si128(block, schedule->keys[i]);
  return _mm_aesdeclast_si128(block, schedule->keys[0]);
}

// (cipher, in, inOffset, out, outOffset)
WITH("aes") static bool one_block(const Value *args, bool decrypting) {
  Schedule schedule;
  const uint8_t *in = array_span(args[1].ref, 0, args[2].i, BLOCK_BYTES);
  uint8_t *out = array_span(args[3].ref, 0, args[4].i, BLOCK_BYTES);
  if (!in || !out || !read_schedule(args[0].ref, &schedule)) return false;
  store_128(out, decrypting ? decipher(&schedule, load_128(in)) : encipher(&schedule, load_128(in)));
  return true;
}

INTRINSIC(encrypt_block) { return one_block(args, false); }
INTRINSIC(decrypt_block) { return one_block(args, true); }

// The arguments of every mode: (mode, in, inOffset, length, out, outOffset).
typedef struct Job {
  Object *mode;
  const uint8_t *in;
  uint8_t *out;
  size_t length;
  Schedule schedule;
} Job;

static bool read_job(const Value *args, Job *job) {
  job->mode = args[0].ref;
  job->length = args[3].i;
  job->in = array_span(args[1].ref, 0, args[2].i, args[3].i);
  job->out = array_span(args[4].ref, 0, args[5].i, args[3].i);
  return job->in && job->out && read_schedule(GET_REF(job->mode, embeddedCipher), &job->schedule);
}

WITH("aes") static bool chain_blocks(const Value *args, Value *result, bool decrypting) {
  Job job;
  if (!read_job(args, &job) || job.length % BLOCK_BYTES) return false;
  void *feedback = array_data(GET_REF(job.mode, r));
  __m128i previous = load_128(feedback);
  for (size_t at = 0; at < job.length; at += BLOCK_BYTES) {
    __m128i in = load_128(job.in + at);
    if (decrypting) {
      store_128(job.out + at, decipher(&job.schedule, in) ^ previous);
      previous = in;
    } else {
      previous = encipher(&job.schedule, in ^ previous);
      store_128(job.out + at, previous);
    }
  }
  store_128(feedback, previous);
  return give(result, args[3]);
}

INTRINSIC(encrypt_chained) { return chain_blocks(args, result, false); }
INTRINSIC(decrypt_chained) { return chain_blocks(args, result, true); }

typedef union Wide {
  __m128i vector;
  __uint128_t number;
} Wide;

// Counter mode keeps the last block of its key stream, and how much of it is used.
WITH("aes") INTRINSIC(crypt_counting) {
  Job job;
  if (!read_job(args, &job)) return false;
  void *counter_bytes = array_data(GET_REF(job.mode, counter));
  uint8_t *stream = array_data(GET_REF(job.mode, encryptedCounter));
  __uint128_t counter = (Wide){reverse_bytes(load_128(counter_bytes))}.number;
  uint32_t used = GET_INT(job.mode, used);
  for (size_t at = 0; at < job.length;) {
    if (used < BLOCK_BYTES) {
      job.out[at] = job.in[at] ^ stream[used++];
      at++;
      continue;
    }
    __m128i keys =
        encipher(&job.schedule, reverse_bytes(_mm_set_epi64x((int64_t)(counter >> 64), (int64_t)counter)));
    counter++;
    store_128(stream, keys);
    if (job.length - at < BLOCK_BYTES) {
      used = 0;
    } else {
      store_128(job.out + at, load_128(job.in + at) ^ keys);
      at += BLOCK_BYTES;
    }
  }
  store_128(counter_bytes, reverse_bytes((Wide){.number = counter}.vector));
  SET_INT(job.mode, used, (int32_t)used);
  return give(result, args[3]);
}

// In GCM's field, whose elements have their bits reflected and are taken modulo x^128 + x^7 + x^2 + x + 1.
WITH("pclmul") static inline __m128i field_multiply(__m128i a, __m128i b) {
  __uint128_t middle = (Wide){_mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10)}.number;
  __uint128_t low = (Wide){_mm_clmulepi64_si128(a, b, 0x00)}.number ^ middle << 64;
  __uint128_t high = (Wide){_mm_clmulepi64_si128(a, b, 0x11)}.number ^ middle >> 64;
  high = high << 1 | low >> 127;
  low <<= 1;
  low ^= low << 127 ^ low << 126 ^ low << 121;
  high ^= low ^ low >> 1 ^ low >> 2 ^ low >> 7;
  return _mm_set_epi64x((int64_t)(high >> 64), (int64_t)high);
}

// GHASH.processBlocks(bytes, offset, blockCount, state, key). The last two have their high half first.
WITH("pclmul") INTRINSIC(hash_blocks) {
  const uint8_t *bytes = array_span(args[0].ref, 0, args[1].i, (int64_t)args[2].i * BLOCK_BYTES);
  int64_t *state = array_span(args[3].ref, 3, 0, 2);
  const int64_t *key_halves = array_span(args[4].ref, 3, 0, 2);
  if (!bytes || !state || !key_halves || !HAS(PCLMULQDQ)) return false;
  __m128i hash = _mm_set_epi64x(state[0], state[1]), key = _mm_set_epi64x(key_halves[0], key_halves[1]);
  for (int32_t left = args[2].i; left > 0; left--, bytes += BLOCK_BYTES)
    hash = field_multiply(hash ^ reverse_bytes(load_128(bytes)), key);
  state[0] = _mm_extract_epi64(hash, 1);
  state[1] = _mm_extract_epi64(hash, 0);
  return true;
}
#endif

const IntrinsicEntry cipher_intrinsics[] = {
#ifdef __x86_64__
    {PROVIDER "AESCrypt", "implEncryptBlock", "([BI[BI)V", encrypt_block, INTRINSIC_WRITES},
    {PROVIDER "AESCrypt", "implDecryptBlock", "([BI[BI)V", decrypt_block, INTRINSIC_WRITES},
    {PROVIDER "CipherBlockChaining", "implEncrypt", "([BII[BI)I", encrypt_chained, INTRINSIC_WRITES},
    {PROVIDER "CipherBlockChaining", "implDecrypt", "([BII[BI)I", decrypt_chained, INTRINSIC_WRITES},
    {PROVIDER "CounterMode", "implCrypt", "([BII[BI)I", crypt_counting, INTRINSIC_WRITES},
    {PROVIDER "GHASH", "processBlocks", "([BII[J[J)V", hash_blocks, INTRINSIC_WRITES},
#endif
    {0},
};
