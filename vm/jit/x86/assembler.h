// Encoding x86-64 instructions into a buffer whose code may later be copied anywhere.
#pragma once

#include "common/base.h"

typedef enum __attribute__((packed)) Reg {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  XMM0,
  XMM15 = XMM0 + 15,
  REG_COUNT,
  NO_REG = REG_COUNT,
} Reg;

static inline bool reg_is_xmm(Reg reg) { return reg >= XMM0; }
static inline uint32_t reg_bit(Reg reg) { return (uint32_t)((uint64_t)1 << reg); }

// A zeroed Label is unbound. Jumps to a near one take two bytes, and must not go further than 127.
typedef struct Label {
  uint32_t position, last_link; // Offsets plus one.
  bool near;
} Label;

typedef struct Operand {
  bool in_memory;
  Reg base, index; // `base` is also the register of an operand that is not in memory.
  uint8_t shift;
  int32_t offset;
  Label *label; // Instead of all the rest, for an instruction without an immediate.
} Operand;

static inline Operand in_reg(Reg reg) { return (Operand){.base = reg, .index = NO_REG}; }
static inline Operand at_indexed(Reg base, Reg index, uint32_t shift, int64_t offset) {
  return (Operand){true, base, index, (uint8_t)shift, (int32_t)offset, NULL};
}
static inline Operand at(Reg base, int64_t offset) { return at_indexed(base, NO_REG, 0, offset); }
static inline Operand at_label(Label *label) { return (Operand){true, NO_REG, NO_REG, 0, 0, label}; }

typedef enum ConditionCode {
  CC_OVERFLOW,
  CC_NO_OVERFLOW,
  CC_BELOW,
  CC_ABOVE_EQ,
  CC_EQ,
  CC_NE,
  CC_BELOW_EQ,
  CC_ABOVE,
  CC_SIGN,
  CC_NO_SIGN,
  CC_PARITY,
  CC_NO_PARITY,
  CC_LT,
  CC_GE,
  CC_LE,
  CC_GT,
  CC_ALWAYS,
} ConditionCode;

// An opcode is its last byte, the bytes that escape to its table, its prefix, and these modifiers.
enum {
  ESCAPE_0F = 1 << 8,
  ESCAPE_0F38 = 2 << 8,
  ESCAPE_0F3A = 3 << 8,
  PREFIX_66 = 1 << 10,
  PREFIX_F3 = 2 << 10,
  PREFIX_F2 = 3 << 10,
  WIDE = 1 << 12,        // 64 bits.
  BYTES = 1 << 13,       // Has a byte register.
  LONG_VECTOR = 1 << 14, // For asm_vex: 256 bits.
};

// clang-format off
enum {
  X_LOAD = 0x8b, X_STORE = 0x89, X_STORE8 = 0x88 | BYTES, X_STORE16 = 0x89 | PREFIX_66, X_LEA = 0x8d,
  X_LOAD_U8 = 0xb6 | ESCAPE_0F | BYTES, X_LOAD_S8 = 0xbe | ESCAPE_0F | BYTES,
  X_LOAD_U16 = 0xb7 | ESCAPE_0F, X_LOAD_S16 = 0xbf | ESCAPE_0F, X_LOAD_S32 = 0x63 | WIDE,
  X_TEST = 0x85, X_XCHG = 0x87, X_IMUL = 0xaf | ESCAPE_0F, X_IMUL_IMM = 0x69,
  X_CMOV = 0x40 | ESCAPE_0F, X_SET = 0x90 | ESCAPE_0F | BYTES, // Plus a ConditionCode.
  X_CMPXCHG = 0xb1 | ESCAPE_0F, X_XADD = 0xc1 | ESCAPE_0F,
  X_POPCNT = 0xb8 | ESCAPE_0F | PREFIX_F3, X_TZCNT = 0xbc | ESCAPE_0F | PREFIX_F3, X_LZCNT = 0xbd | ESCAPE_0F | PREFIX_F3,
  // These take an Extension in place of a register.
  X_UNARY = 0xf7, X_TEST8_IMM = 0xf6 | BYTES, X_SHIFT_IMM = 0xc1, X_SHIFT_CL = 0xd3, X_INDIRECT = 0xff,
  // Scalar floating point; add PREFIX_F3 for float and PREFIX_F2 for double.
  X_FLOAD = 0x10 | ESCAPE_0F, X_FSTORE = 0x11 | ESCAPE_0F, X_FSQRT = 0x51 | ESCAPE_0F, X_FADD = 0x58 | ESCAPE_0F,
  X_FMUL = 0x59 | ESCAPE_0F, X_FSUB = 0x5c | ESCAPE_0F, X_FDIV = 0x5e | ESCAPE_0F,
  X_FROM_INTEGER = 0x2a | ESCAPE_0F, X_TO_INTEGER = 0x2c | ESCAPE_0F, X_OTHER_PRECISION = 0x5a | ESCAPE_0F,
  X_UCOMISS = 0x2e | ESCAPE_0F, X_UCOMISD = X_UCOMISS | PREFIX_66, X_ROUNDSD = 0x0b | ESCAPE_0F3A | PREFIX_66,
  X_MOVAPS = 0x28 | ESCAPE_0F, X_ANDPS = 0x54 | ESCAPE_0F, X_XORPS = 0x57 | ESCAPE_0F,
  X_TO_XMM = 0x6e | ESCAPE_0F | PREFIX_66, X_FROM_XMM = 0x7e | ESCAPE_0F | PREFIX_66,
  // For asm_vex.
  X_SHLX = 0xf7 | ESCAPE_0F38 | PREFIX_66, X_SARX = 0xf7 | ESCAPE_0F38 | PREFIX_F3, X_SHRX = 0xf7 | ESCAPE_0F38 | PREFIX_F2,
  X_FMADD231 = 0xb9 | ESCAPE_0F38 | PREFIX_66,
};

typedef enum Alu { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } Alu;

typedef enum Extension {
  UNARY_TEST = 0, UNARY_NOT = 2, UNARY_NEG = 3, UNARY_IMUL = 5, UNARY_IDIV = 7,
  SHIFT_ROL = 0, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7,
  INDIRECT_CALL = 2, INDIRECT_JUMP = 4, INDIRECT_PUSH = 6,
} Extension;

enum { X_LOCK = 0xf0, X_PAUSE = 0x90 | PREFIX_F3, X_CDQ = 0x99, X_RET = 0xc3, X_PUSH = 0x50, X_POP = 0x58, X_PUSH_IMM = 0x68, X_BSWAP = 0xc8 | ESCAPE_0F };
// clang-format on

// A 32-bit field that must end up as the distance to `target`.
typedef struct Relocation {
  uint32_t position;
  const void *target;
} Relocation;

// The owner sees to it that both arrays have room.
typedef struct Assembler {
  uint8_t *start, *next;
  Relocation *relocations;
  uint32_t relocation_count;
} Assembler;

static inline uint32_t asm_position(const Assembler *a) { return (uint32_t)(a->next - a->start); }
static inline void asm_byte(Assembler *a, uint32_t byte) { *a->next++ = (uint8_t)byte; }
void asm_int32(Assembler *a, int64_t value);
void asm_int64(Assembler *a, uint64_t value);
void asm_patch_int32(Assembler *a, uint32_t position, int64_t value);
static inline bool fits_int8(int64_t n) { return n == (int8_t)n; }
static inline bool fits_int32(int64_t n) { return n == (int32_t)n; }

// `reg` is a Reg or an Extension.
void asm_op(Assembler *a, uint32_t opcode, uint32_t reg, Operand operand);
// For the opcodes that hold their register, and with RAX for those that have none.
void asm_short(Assembler *a, uint32_t opcode, Reg reg);
void asm_vex(Assembler *a, uint32_t opcode, Reg reg, Reg second, Operand operand);
// Ends the use of long vectors, which would slow the older instructions down.
void asm_clear_upper_halves(Assembler *a);

// In these, `size` is 0 or WIDE, and for immediates also BYTES or PREFIX_66.
void asm_alu(Assembler *a, Alu alu, uint32_t size, Reg reg, Operand operand);
void asm_alu_imm(Assembler *a, Alu alu, uint32_t size, Operand operand, int64_t value);
void asm_store_imm(Assembler *a, uint32_t size, Operand operand, int64_t value);
void asm_shift_imm(Assembler *a, Extension shift, uint32_t size, Reg reg, uint32_t count);
// Both leave the flags alone. The first moves all 64 bits, to either kind of register.
void asm_move(Assembler *a, Reg to, Operand from);
void asm_move_imm(Assembler *a, Reg to, uint64_t value);
void asm_spill(Assembler *a, Operand to, Reg from);

void asm_bind_at(Assembler *a, Label *label, uint32_t position);
static inline void asm_bind(Assembler *a, Label *label) { asm_bind_at(a, label, asm_position(a)); }
// Emits the 32-bit distance from after itself to the label.
void asm_distance(Assembler *a, Label *label);
void asm_jump(Assembler *a, ConditionCode condition, Label *label);
// To code in the code cache.
void asm_jump_to(Assembler *a, ConditionCode condition, const void *target);
void asm_call_to(Assembler *a, const void *target);
// Destroys RAX.
void asm_call_c(Assembler *a, const void *function);
void asm_align(Assembler *a, uint32_t alignment);
// Copies the code to its place.
void asm_finish(const Assembler *a, uint8_t *code);

typedef struct Processor {
  bool bmi2, bit_counts, rounding, fma, avx2;
} Processor;

Processor processor_features(void);
