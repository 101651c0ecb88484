// The foreign function API (java.lang.foreign). The class library applies the C calling convention, and tells
// the VM only which register or stack word each primitive value belongs in. No code is generated for a call:
// it moves values as a ForeignSignature says, around one assembly routine.
#pragma once

#include "vm/runtime/types.h"

// The registers that carry arguments and results on x86-64. registers.S knows this layout.
typedef struct ForeignRegisters {
  uint64_t integers[10]; // By their numbers in machine code.
  uint64_t vectors[8];   // Their low halves.
} ForeignRegisters;

enum { REGISTER_RAX = 0, REGISTER_RDI = 7 };

// The first five are the library's StorageType.
typedef enum StorageKind {
  STORAGE_INTEGER,
  STORAGE_VECTOR,
  STORAGE_X87,
  STORAGE_STACK,
  STORAGE_SPECIAL,
  STORAGE_NONE, // An offset that is added to the heap object before it.
} StorageKind;

// The indexes of STORAGE_SPECIAL.
enum { SPECIAL_TARGET, SPECIAL_RETURN_BUFFER, SPECIAL_CAPTURED_STATE, SPECIAL_COUNT };

typedef struct Move {
  BasicType type;
  StorageKind kind;
  uint32_t index; // Of the register or stack word.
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

// The places that the moves of one call refer to.
typedef struct ForeignFrame {
  ForeignRegisters *registers;
  uint64_t *stack;
  uint64_t specials[SPECIAL_COUNT];
} ForeignFrame;

static inline uint64_t *foreign_place(ForeignFrame *frame, Move move) {
  switch (move.kind) {
  case STORAGE_INTEGER: return &frame->registers->integers[move.index];
  case STORAGE_VECTOR: return &frame->registers->vectors[move.index];
  case STORAGE_STACK: return &frame->stack[move.index];
  default: return &frame->specials[move.index];
  }
}

// The word of the return buffer that holds a result. A vector register takes two.
static inline size_t foreign_result_word(const ForeignSignature *signature, uint32_t result) {
  return !result ? 0 : signature->results[0].kind == STORAGE_VECTOR ? 2 : 1;
}

static inline uint64_t foreign_bits(BasicType type, Value value) {
  return type_is_wide(type) ? value.bits : (uint64_t)(int64_t)value.i;
}

// registers.S. Loads the registers, calls, and stores back those that hold results.
void foreign_call(ForeignRegisters *registers, uint64_t function, const uint64_t *stack,
                  uint64_t stack_words);
// registers.S. Where every upcall's stub jumps, with the Upcall in r10. It calls foreign_upcall.
void foreign_upcall_entry(void);
struct Upcall;
void foreign_upcall(const struct Upcall *upcall, ForeignRegisters *registers, uint64_t *stack);
