// How compiled code uses registers and the stack.
//
// A call passes the Method in RAX and each argument slot, whatever its type, in the next of eight registers,
// then on the stack. Both ways to and from the interpreter are therefore plain copies that need no
// descriptor. The result comes back in RAX. No register survives a call. An int's upper half is zero.
//
// A frame has a fixed size and no frame pointer. From RSP up, in words: the return address that
// deoptimisation has displaced, outgoing arguments, spilled values, and this frame's own return address.
#pragma once

#include "vm/jit/x86/assembler.h"

static const Reg THREAD_REG = R15, SCRATCH = R11, XMM_SCRATCH = XMM15;

enum {
  ALLOCATABLE_INTEGERS = 0xffff & ~(1 << RSP | 1 << R11 | 1 << R15),
  ALLOCATABLE_FLOATS = 0x7fff << XMM0,
  ALL_REGISTERS = ALLOCATABLE_INTEGERS | ALLOCATABLE_FLOATS,
  PRESERVED_BY_C = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14,
  REGISTER_ARGUMENTS = 8,
  DISPLACED_RETURN_WORD = 0,
  FIRST_ARGUMENT_WORD = 1,
  // A slow path saves the registers in this many words, which end just below its return address.
  SAVED_WORDS = REG_COUNT + 1,
};

static const Reg argument_registers[REGISTER_ARGUMENTS] = {RSI, RDX, RCX, RDI, R8, R9, RBX, RBP};
static const Reg c_argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};

static inline Operand frame_word(uint32_t word) { return at(RSP, (int64_t)word * 8); }
#define THREAD_FIELD(field) at(THREAD_REG, offsetof(Thread, field))
