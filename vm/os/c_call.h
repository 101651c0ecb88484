// Calling a C function whose signature is known only at run time. On x86-64 and AArch64 Linux, integers and
// floats fill their own registers in order and the rest take a stack word each, so one prototype that is long
// enough can call any function. The callee ignores what it did not ask for.
#pragma once

#include "common/base.h"

#ifdef __x86_64__
enum { C_WORD_REGISTERS = 6 };
#else
enum { C_WORD_REGISTERS = 8 };
#endif
enum { C_REAL_REGISTERS = 8, C_STACK_WORDS = 256 };

// Only the counts need to be zeroed.
typedef struct CArguments {
  uint32_t word_count, real_count, stack_count;
  uint64_t words[C_WORD_REGISTERS];
  union {
    uint64_t bits;
    double value;
  } reals[C_REAL_REGISTERS];
  uint64_t stack[C_STACK_WORDS];
} CArguments;

static inline void c_arguments_init(CArguments *a) { a->word_count = a->real_count = a->stack_count = 0; }

static inline void c_push_word(CArguments *a, uint64_t word) {
  if (LIKELY(a->word_count < C_WORD_REGISTERS))
    a->words[a->word_count++] = word;
  else
    a->stack[a->stack_count++] = word;
}

// A double's bits, or a float's in the low half.
static inline void c_push_real(CArguments *a, uint64_t bits) {
  if (LIKELY(a->real_count < C_REAL_REGISTERS))
    a->reals[a->real_count++].bits = bits;
  else
    a->stack[a->stack_count++] = bits;
}

typedef uint64_t (*WordFunction)(uint64_t, ...);

// Returns the bits of the integer result register, or of the floating-point one.
uint64_t c_call(void *function, const CArguments *arguments, bool returns_real);
