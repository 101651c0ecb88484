// What the intrinsics that rest on x86-64's vector instructions share. Each declines on a processor without
// them.
#pragma once

#include "vm/interp/intrinsics/support.h"

#include <immintrin.h>
#include <sys/platform/x86.h>

// Every processor with one of the extensions that these files ask about also has SSE4.1.
#define WITH(extension) __attribute__((target("sse4.1," extension)))

// CPU_FEATURE_ACTIVE, which is a call, remembered at each use.
#define HAS(feature)                                                                                      \
  ({                                                                                                      \
    static int8_t answer_;                                                                                \
    if (UNLIKELY(!load_relaxed(&answer_))) store_relaxed(&answer_, CPU_FEATURE_ACTIVE(feature) ? 1 : -1); \
    load_relaxed(&answer_) > 0;                                                                           \
  })

static inline __m128i load_128(const void *at) { return _mm_loadu_si128(at); }
static inline void store_128(void *at, __m128i value) { _mm_storeu_si128(at, value); }

WITH("ssse3") static inline __m128i reverse_bytes(__m128i value) {
  return _mm_shuffle_epi8(value, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

WITH("ssse3") static inline __m128i reverse_bytes_of_ints(__m128i value) {
  return _mm_shuffle_epi8(value, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}
