// Comparing byte arrays in line, a word at a time. Most strings are so short that a call would cost more than
// the comparison. An array is padded with zeros to a whole word, so no loop needs a tail.
#include "vm/jit/x86/emitter.h"

// The first word holds the length too.
static void emit_bytes_equal(Assembler *a, Reg first, Reg second, Reg result) {
  Label again = {0}, done = {.near = true};
  asm_move(a, result, at(first, ARRAY_LENGTH_OFFSET));
  asm_alu(a, ALU_CMP, WIDE, result, at(second, ARRAY_LENGTH_OFFSET));
  asm_jump(a, CC_NE, &done);
  asm_alu_imm(a, ALU_ADD, 0, in_reg(result), ARRAY_BASE - ARRAY_LENGTH_OFFSET - 1);
  asm_shift_imm(a, SHIFT_SHR, 0, result, 3);
  asm_jump(a, CC_EQ, &done);
  asm_bind(a, &again);
  asm_move(a, SCRATCH, at_indexed(first, result, 3, ARRAY_LENGTH_OFFSET));
  asm_alu(a, ALU_CMP, WIDE, SCRATCH, at_indexed(second, result, 3, ARRAY_LENGTH_OFFSET));
  asm_jump(a, CC_NE, &done);
  asm_alu_imm(a, ALU_SUB, 0, in_reg(result), 1);
  asm_jump(a, CC_NE, &again);
  asm_bind(a, &done);
  asm_op(a, X_SET + CC_EQ, 0, in_reg(result));
  asm_op(a, X_LOAD_U8, result, in_reg(result));
}

static void emit_bytes_compare(Assembler *a, Reg first, Reg second, Reg result, Reg index, Reg shorter) {
  Label again = {0}, next = {.near = true}, differs = {.near = true}, done = {.near = true};
  asm_op(a, X_LOAD, shorter, at(first, ARRAY_LENGTH_OFFSET));
  asm_op(a, X_LOAD, result, in_reg(shorter));
  asm_alu(a, ALU_SUB, 0, result, at(second, ARRAY_LENGTH_OFFSET));
  asm_op(a, X_CMOV + CC_GT, shorter, at(second, ARRAY_LENGTH_OFFSET));
  asm_move_imm(a, index, 0);
  asm_op(a, X_LOAD, SCRATCH, at(first, ARRAY_BASE));
  asm_alu(a, ALU_XOR, 0, SCRATCH, at(second, ARRAY_BASE));
  asm_jump(a, CC_NE, &differs);
  asm_move_imm(a, index, WIDE_ARRAY_BASE - ARRAY_BASE);
  asm_jump(a, CC_ALWAYS, &next);

  asm_bind(a, &again);
  asm_move(a, SCRATCH, at_indexed(first, index, 0, ARRAY_BASE));
  asm_alu(a, ALU_XOR, WIDE, SCRATCH, at_indexed(second, index, 0, ARRAY_BASE));
  asm_jump(a, CC_NE, &differs);
  asm_alu_imm(a, ALU_ADD, 0, in_reg(index), 8);
  asm_bind(a, &next);
  asm_alu(a, ALU_CMP, 0, index, in_reg(shorter));
  asm_jump(a, CC_BELOW, &again);
  asm_jump(a, CC_ALWAYS, &done);

  asm_bind(a, &differs);
  asm_op(a, X_TZCNT | WIDE, SCRATCH, in_reg(SCRATCH)); // Older processors run it as bsf, which is as good.
  asm_shift_imm(a, SHIFT_SHR, 0, SCRATCH, 3);
  asm_alu(a, ALU_ADD, 0, index, in_reg(SCRATCH));
  asm_alu(a, ALU_CMP, 0, index, in_reg(shorter));
  asm_jump(a, CC_ABOVE_EQ, &done);
  asm_op(a, X_LOAD_U8, result, at_indexed(first, index, 0, ARRAY_BASE));
  asm_op(a, X_LOAD_U8, SCRATCH, at_indexed(second, index, 0, ARRAY_BASE));
  asm_alu(a, ALU_SUB, 0, result, in_reg(SCRATCH));
  asm_bind(a, &done);
}

void emit_string_operation(Emitter *e, Node *node) {
  Reg first = use(e, node->inputs[0]), second = use(e, node->inputs[1]), result = define_fresh(e, node);
  if (node->op == NODE_BYTES_EQUAL) {
    emit_bytes_equal(e->a, first, second, result);
    return;
  }
  Reg index = temporary(e, TYPE_INT), shorter = temporary(e, TYPE_INT);
  emit_bytes_compare(e->a, first, second, result, index, shorter);
}
