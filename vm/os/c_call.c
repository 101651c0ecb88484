#include "vm/os/c_call.h"

#include <string.h>

#define WORDS_4(at) (at)[0], (at)[1], (at)[2], (at)[3]
#define WORDS_16(at) WORDS_4(at), WORDS_4(at + 4), WORDS_4(at + 8), WORDS_4(at + 12)
#define WORDS_64(at) WORDS_16(at), WORDS_16(at + 16), WORDS_16(at + 32), WORDS_16(at + 48)
#define WORDS_256(at) WORDS_64(at), WORDS_64(at + 64), WORDS_64(at + 128), WORDS_64(at + 192)
#define REALS_4(at) (at)[0].value, (at)[1].value, (at)[2].value, (at)[3].value
#ifdef __x86_64__
#define REGISTERS(a) WORDS_4(a->words), a->words[4], a->words[5], REALS_4(a->reals), REALS_4(a->reals + 4)
#else
#define REGISTERS(a) WORDS_4(a->words), WORDS_4(a->words + 4), REALS_4(a->reals), REALS_4(a->reals + 4)
#endif

typedef double (*RealFunction)(uint64_t, ...);

static inline uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

#define CALL(...) \
  (returns_real ? bits_of(((RealFunction)function)(__VA_ARGS__)) : ((WordFunction)function)(__VA_ARGS__))

static __attribute__((noinline)) uint64_t call_with_stack(void *function, const CArguments *a,
                                                          bool returns_real) {
  if (a->stack_count <= 16) return CALL(REGISTERS(a), WORDS_16(a->stack));
  return CALL(REGISTERS(a), WORDS_256(a->stack));
}

uint64_t c_call(void *function, const CArguments *arguments, bool returns_real) {
  if (UNLIKELY(arguments->stack_count)) return call_with_stack(function, arguments, returns_real);
  return CALL(REGISTERS(arguments));
}
