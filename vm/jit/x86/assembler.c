#include "vm/jit/x86/assembler.h"

#include <string.h>

enum { ESCAPE_MASK = 3 << 8, PREFIX_MASK = 3 << 10, REX = 0x40 };

void asm_int32(Assembler *a, int64_t value) {
  asm_patch_int32(a, asm_position(a), value);
  a->next += sizeof(int32_t);
}

void asm_int64(Assembler *a, uint64_t value) {
  memcpy(a->next, &value, sizeof value);
  a->next += sizeof value;
}

void asm_patch_int32(Assembler *a, uint32_t position, int64_t value) {
  memcpy(a->start + position, &(int32_t){(int32_t)value}, sizeof(int32_t));
}

// The R, X and B bits of a REX prefix. NO_REG has none of them.
static uint32_t extension_bits(uint32_t reg, Operand operand) {
  return (reg & 8) >> 1 | (operand.index & 8) >> 2 | (operand.base & 8) >> 3;
}

static void emit_opcode(Assembler *a, uint32_t opcode, uint32_t rex) {
  if (opcode & PREFIX_MASK) asm_byte(a, (uint8_t) "\0\x66\xf3\xf2"[opcode >> 10 & 3]);
  if (opcode & WIDE) rex |= 8;
  if (rex) asm_byte(a, REX | rex);
  if (opcode & ESCAPE_MASK) asm_byte(a, 0x0f);
  if (opcode & ESCAPE_0F38) asm_byte(a, (opcode & ESCAPE_MASK) == ESCAPE_0F38 ? 0x38 : 0x3a);
  asm_byte(a, opcode);
}

static void emit_operand(Assembler *a, uint32_t reg, Operand operand) {
  uint32_t modrm = (reg & 7) << 3, base = operand.base & 7;
  if (!operand.in_memory) {
    asm_byte(a, 0xc0 | modrm | base);
    return;
  }
  if (operand.label) {
    asm_byte(a, modrm | RBP);
    asm_distance(a, operand.label);
    return;
  }
  bool absolute = operand.base == NO_REG;
  uint32_t mode = absolute || (!operand.offset && base != RBP) ? 0 : fits_int8(operand.offset) ? 0x40 : 0x80;
  if (absolute || operand.index != NO_REG || base == RSP) {
    asm_byte(a, mode | modrm | RSP);
    asm_byte(a, operand.shift << 6 | (operand.index == NO_REG ? RSP : operand.index & 7) << 3 |
                    (absolute ? RBP : base));
  } else {
    asm_byte(a, mode | modrm | base);
  }
  if (mode == 0x40)
    asm_byte(a, (uint32_t)operand.offset);
  else if (mode || absolute)
    asm_int32(a, operand.offset);
}

void asm_op(Assembler *a, uint32_t opcode, uint32_t reg, Operand operand) {
  bool names_high_byte = (opcode & BYTES) && (reg >= RSP || (!operand.in_memory && operand.base >= RSP));
  emit_opcode(a, opcode, extension_bits(reg, operand) | (names_high_byte ? REX : 0));
  emit_operand(a, reg, operand);
}

void asm_short(Assembler *a, uint32_t opcode, Reg reg) { emit_opcode(a, opcode + (reg & 7), reg >> 3); }

void asm_vex(Assembler *a, uint32_t opcode, Reg reg, Reg second, Operand operand) {
  asm_byte(a, 0xc4);
  asm_byte(a, (~extension_bits(reg, operand) & 7) << 5 | (opcode >> 8 & 3));
  asm_byte(a, (opcode & WIDE ? 0x80 : 0) | (~(uint32_t)second & 15) << 3 | (opcode & LONG_VECTOR ? 4 : 0) |
                  (opcode >> 10 & 3));
  asm_byte(a, opcode);
  emit_operand(a, reg, operand);
}

void asm_clear_upper_halves(Assembler *a) { a->next = mempcpy(a->next, "\xc5\xf8\x77", 3); }

void asm_alu(Assembler *a, Alu alu, uint32_t size, Reg reg, Operand operand) {
  asm_op(a, alu << 3 | 3 | size, reg, operand);
}

static void emit_immediate(Assembler *a, uint32_t size, int64_t value) {
  asm_int32(a, value);
  a->next -= size == BYTES ? 3 : size == PREFIX_66 ? 2 : 0;
}

void asm_alu_imm(Assembler *a, Alu alu, uint32_t size, Operand operand, int64_t value) {
  asm_op(a, (size == BYTES ? 0x80 : fits_int8(value) ? 0x83 : 0x81) | size, alu, operand);
  emit_immediate(a, fits_int8(value) ? BYTES : size, value);
}

void asm_store_imm(Assembler *a, uint32_t size, Operand operand, int64_t value) {
  asm_op(a, (size == BYTES ? 0xc6 : 0xc7) | size, 0, operand);
  emit_immediate(a, size, value);
}

void asm_shift_imm(Assembler *a, Extension shift, uint32_t size, Reg reg, uint32_t count) {
  asm_op(a, X_SHIFT_IMM | size, shift, in_reg(reg));
  asm_byte(a, count);
}

void asm_move(Assembler *a, Reg to, Operand from) {
  if (from.in_memory)
    asm_op(a, reg_is_xmm(to) ? X_FLOAD | PREFIX_F2 : X_LOAD | WIDE, to, from);
  else if (from.base == to)
    return;
  else if (reg_is_xmm(to))
    asm_op(a, reg_is_xmm(from.base) ? X_MOVAPS : X_TO_XMM | WIDE, to, from);
  else if (reg_is_xmm(from.base))
    asm_op(a, X_FROM_XMM | WIDE, from.base, in_reg(to));
  else
    asm_op(a, X_LOAD | WIDE, to, from);
}

void asm_move_imm(Assembler *a, Reg to, uint64_t value) {
  if (value > UINT32_MAX && fits_int32((int64_t)value)) {
    asm_store_imm(a, WIDE, in_reg(to), (int64_t)value);
    return;
  }
  asm_short(a, 0xb8 | (value > UINT32_MAX ? WIDE : 0), to);
  if (value > UINT32_MAX)
    asm_int64(a, value);
  else
    asm_int32(a, (int64_t)value);
}

void asm_spill(Assembler *a, Operand to, Reg from) {
  asm_op(a, reg_is_xmm(from) ? X_FSTORE | PREFIX_F2 : X_STORE | WIDE, from, to);
}

// ---- Jumps. Until its label is bound, each distance field leads to the previous one for that label.

void asm_bind_at(Assembler *a, Label *label, uint32_t position) {
  label->position = position + 1;
  for (uint32_t link = label->last_link; link;) {
    uint32_t field = link - 1;
    if (label->near) {
      link = a->start[field] ? link - a->start[field] : 0;
      assert(fits_int8(position - field - 1));
      a->start[field] = (uint8_t)(position - field - 1);
    } else {
      memcpy(&link, a->start + field, sizeof link);
      asm_patch_int32(a, field, (int64_t)position - field - 4);
    }
  }
}

void asm_distance(Assembler *a, Label *label) {
  uint32_t field = asm_position(a);
  asm_int32(a, label->position ? (int64_t)label->position - 1 - field - 4 : label->last_link);
  if (!label->position) label->last_link = field + 1;
}

static void emit_long_jump(Assembler *a, ConditionCode condition) {
  emit_opcode(a, condition == CC_ALWAYS ? 0xe9 : (0x80 + condition) | ESCAPE_0F, 0);
}

void asm_jump(Assembler *a, ConditionCode condition, Label *label) {
  int64_t back = (int64_t)label->position - 1 - asm_position(a) - 2;
  if (label->position ? !fits_int8(back) : !label->near) {
    emit_long_jump(a, condition);
    asm_distance(a, label);
    return;
  }
  asm_byte(a, condition == CC_ALWAYS ? 0xeb : 0x70 + condition);
  uint32_t link = asm_position(a) + 1;
  asm_byte(a, label->position ? (uint32_t)back : label->last_link ? link - label->last_link : 0);
  if (!label->position) label->last_link = link;
}

static void emit_relocated(Assembler *a, const void *target) {
  a->relocations[a->relocation_count++] = (Relocation){asm_position(a), target};
  asm_int32(a, 0);
}

void asm_jump_to(Assembler *a, ConditionCode condition, const void *target) {
  emit_long_jump(a, condition);
  emit_relocated(a, target);
}

void asm_call_to(Assembler *a, const void *target) {
  asm_byte(a, 0xe8);
  emit_relocated(a, target);
}

void asm_call_c(Assembler *a, const void *function) {
  asm_move_imm(a, RAX, (uintptr_t)function);
  asm_op(a, X_INDIRECT, INDIRECT_CALL, in_reg(RAX));
}

void asm_align(Assembler *a, uint32_t alignment) {
  static const char *const nops[] = {"\x90",
                                     "\x66\x90",
                                     "\x0f\x1f\0",
                                     "\x0f\x1f\x40\0",
                                     "\x0f\x1f\x44\0\0",
                                     "\x66\x0f\x1f\x44\0\0",
                                     "\x0f\x1f\x80\0\0\0\0",
                                     "\x0f\x1f\x84\0\0\0\0\0"};
  for (uint32_t gap; (gap = -asm_position(a) % alignment);) {
    size_t length = MIN(gap, COUNT_OF(nops));
    a->next = mempcpy(a->next, nops[length - 1], length);
  }
}

void asm_finish(const Assembler *a, uint8_t *code) {
  for (const Relocation *r = a->relocations; r < a->relocations + a->relocation_count; r++)
    memcpy(a->start + r->position,
           &(int32_t){(int32_t)((const uint8_t *)r->target - (code + r->position + 4))}, sizeof(int32_t));
  memmove(code, a->start, asm_position(a));
}

Processor processor_features(void) {
  bool bmi = __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  return (Processor){bmi, bmi && __builtin_cpu_supports("popcnt"), __builtin_cpu_supports("sse4.1"),
                     __builtin_cpu_supports("fma"), __builtin_cpu_supports("avx2")};
}
