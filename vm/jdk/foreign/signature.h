// The foreign function API (java.lang.foreign). The class library applies the C calling convention, and tells
// the VM only which register or stack word each primitive value belongs in. No code is generated for a call:
// it moves values as a ForeignSignature says, around one assembly routine.
#pragma once

#include "vm/runtime/types.h"

// A call's values lie in one array of words, which registers.S knows too. It is laid out as an upcall finds
// its stack once it has saved the registers.
enum {
  WORD_INTEGERS = 0, // By their numbers in machine code.
  WORD_RAX = 0,
  WORD_RDI = 7,
  // What the library passes for the VM's own use takes the places of rbx, rsp and rbp.
  WORD_TARGET = 3,
  WORD_RETURN_BUFFER,
  WORD_CAPTURED_STATE,
  WORD_VECTORS = 10, // The low halves of xmm0 to xmm7.
  WORD_STACK = 20,   // After the frame pointer and the return address.
};

typedef struct Move {
  BasicType type; // A heap object is followed by an offset into it, which has no word of its own.
  uint16_t word;
} Move;

typedef struct ForeignSignature {
  // Two results pass through the return buffer, and the Java method then returns nothing.
  Move results[2];
  uint32_t result_count;
  BasicType return_type;
  uint32_t stack_words;
  uint32_t argument_count;
  Move arguments[];
} ForeignSignature;

// Leaf. Reads a MethodType and two arrays of VMStorage. The caller frees the result.
ForeignSignature *foreign_signature_new(const Object *type, const Object *arguments, const Object *results);

// The word of the return buffer that holds a result. A vector register takes two.
static inline size_t foreign_result_word(const ForeignSignature *signature, uint32_t result) {
  return !result ? 0 : signature->results[0].word >= WORD_VECTORS ? 2 : 1;
}

static inline uint64_t foreign_bits(BasicType type, Value value) {
  return type_is_wide(type) ? value.bits : (uint64_t)(int64_t)value.i;
}

// registers.S. Loads the registers, calls, and stores back those that hold results.
void foreign_call(uint64_t *words, uint64_t stack_words);
// registers.S. Where every upcall's stub jumps, with the Upcall in r10. It calls foreign_upcall.
void foreign_upcall_entry(void);
struct Upcall;
void foreign_upcall(const struct Upcall *upcall, uint64_t *words);
