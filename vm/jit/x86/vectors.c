// AVX2 code for vector loops. Each step has a register of its own. With four lanes, 32-bit values fill half
// of it.
#include "vm/jit/ir/vector.h"
#include "vm/jit/x86/emitter.h"

// clang-format off
enum {
  PACKED = ESCAPE_0F | PREFIX_66, PACKED_38 = ESCAPE_0F38 | PREFIX_66,
  V_ADD_32 = 0xfe | PACKED, V_ADD_64 = 0xd4 | PACKED, V_SUB_32 = 0xfa | PACKED, V_SUB_64 = 0xfb | PACKED,
  V_AND = 0xdb | PACKED, V_OR = 0xeb | PACKED, V_XOR = 0xef | PACKED, V_SHIFT_32 = 0x72 | PACKED, V_SHIFT_64 = 0x73 | PACKED,
  V_MUL_WIDENED = 0x28 | PACKED_38, V_PACK_16 = 0x2b | PACKED_38, V_PACK_8 = 0x67 | PACKED, V_STORE_64 = 0xd6 | PACKED,
  V_MUL_32 = 0x40 | PACKED_38, V_MIN_32 = 0x39 | PACKED_38, V_MAX_32 = 0x3d | PACKED_38,
  V_LOAD_S8 = 0x21 | PACKED_38, V_LOAD_S16 = 0x23 | PACKED_38, V_LOAD_U16 = 0x33 | PACKED_38,
  V_TO_LONG = 0x25 | PACKED_38, V_TO_FLOAT = 0x5b | ESCAPE_0F, V_TO_DOUBLE = 0xe6 | ESCAPE_0F | PREFIX_F3,
  V_BROADCAST_32 = 0x58 | PACKED_38, V_BROADCAST_64 = 0x59 | PACKED_38,
  V_EXTRACT_HALF = 0x39 | ESCAPE_0F3A | PREFIX_66 | LONG_VECTOR, V_SHUFFLE = 0x70 | PACKED,
  V_SHIFT_RIGHT = 2, V_SHIFT_SIGNED = 4, V_SHIFT_LEFT = 6,
  SWAP_QUADWORDS = 0x4e, SWAP_DOUBLEWORDS = 0xb1,
};
// clang-format on

// For instructions with no second source.
static const Reg NO_SOURCE = RAX;
static const uint64_t LANE_NUMBERS = 0x0706050403020100;

static uint32_t width_of(const VectorLoop *loop, const VectorStep *step) {
  return loop->lanes << type_shift(step->type) == VECTOR_BYTES ? LONG_VECTOR : 0;
}

static uint32_t arithmetic_opcode(const VectorStep *step) {
  bool wide = type_is_wide(step->type), floating = type_is_floating(step->type);
  uint32_t precision = wide ? PREFIX_66 : 0;
  switch (step->op) {
  case NODE_ADD: return floating ? X_FADD | precision : wide ? V_ADD_64 : V_ADD_32;
  case NODE_SUB: return floating ? X_FSUB | precision : wide ? V_SUB_64 : V_SUB_32;
  case NODE_MUL: return floating ? X_FMUL | precision : wide ? V_MUL_WIDENED : V_MUL_32;
  case NODE_DIV: return X_FDIV | precision;
  case NODE_SQRT: return X_FSQRT | precision;
  case NODE_AND: return V_AND;
  case NODE_OR: return V_OR;
  case NODE_XOR: return V_XOR;
  case NODE_SELECT: return step->relation == IF_LT ? V_MIN_32 : V_MAX_32;
  default: return !floating ? V_TO_LONG : wide ? V_TO_DOUBLE : V_TO_FLOAT;
  }
}

static uint32_t vector_load_opcode(BasicType access) {
  if (type_shift(access) == 0) return V_LOAD_S8;
  return access == TYPE_SHORT ? V_LOAD_S16 : access == TYPE_CHAR ? V_LOAD_U16 : X_FLOAD;
}

static const VectorStep *find_accumulation(const VectorLoop *loop) {
  for (const VectorStep *step = loop->steps; step < loop->steps + loop->step_count; step++)
    if (step->accumulates) return step;
  return NULL;
}

// A sum starts in one lane only; for the other accumulations, repeating the first value does no harm.
static void emit_start(Emitter *e, const VectorLoop *loop, const VectorStep *step, Reg vector, Node *value) {
  load_value(e, SCRATCH, value);
  asm_vex(e->a, X_TO_XMM | size_of(step->type), vector, NO_SOURCE, in_reg(SCRATCH));
  NodeOp accumulation = step->op == NODE_PHI ? find_accumulation(loop)->op : NODE_AND;
  if (accumulation != NODE_ADD && accumulation != NODE_XOR)
    asm_vex(e->a, (type_is_wide(step->type) ? V_BROADCAST_64 : V_BROADCAST_32) | LONG_VECTOR, vector,
            NO_SOURCE, in_reg(vector));
  if (step->op != NODE_JUMP) return;
  asm_vex(e->a, V_LOAD_S8 | LONG_VECTOR, XMM_SCRATCH, NO_SOURCE, pooled_number(e, LANE_NUMBERS));
  asm_vex(e->a, V_ADD_32 | LONG_VECTOR, vector, vector, in_reg(XMM_SCRATCH));
}

static void emit_shift(Assembler *a, uint32_t opcode, uint32_t kind, Reg result, Reg source, uint32_t count) {
  asm_vex(a, opcode, (Reg)kind, result, in_reg(source));
  asm_byte(a, count);
}

// The packing instructions saturate, so the upper bits are cleared first.
static void emit_narrowing(Assembler *a, uint32_t bits, uint32_t width, Reg result, Reg source) {
  emit_shift(a, V_SHIFT_32 | width, V_SHIFT_LEFT, result, source, 32 - bits);
  emit_shift(a, V_SHIFT_32 | width, V_SHIFT_RIGHT, result, result, 32 - bits);
  asm_vex(a, V_EXTRACT_HALF, result, NO_SOURCE, in_reg(XMM_SCRATCH));
  asm_byte(a, 1);
  asm_vex(a, V_PACK_16, result, result, in_reg(XMM_SCRATCH));
  if (bits == 8) asm_vex(a, V_PACK_8, result, result, in_reg(result));
}

static uint32_t vector_store_opcode(uint32_t size_bytes) {
  return size_bytes == 4    ? X_FROM_XMM
         : size_bytes == 8  ? V_STORE_64
         : size_bytes == 16 ? X_FSTORE
                            : X_FSTORE | LONG_VECTOR;
}

// Whether the step runs once, before the loop.
static bool is_fixed(const VectorLoop *loop, const VectorStep *step) {
  return step->op == NODE_NARROW && loop->steps[step->left].op == NODE_PARAMETER;
}

static void emit_step(Assembler *a, const VectorLoop *loop, uint32_t index, const Reg *vectors,
                      Operand element) {
  const VectorStep *step = &loop->steps[index];
  uint32_t width = width_of(loop, step);
  Reg result = vectors[index], left = vectors[step->left];
  switch (step->op) {
  case NODE_PARAMETER ... NODE_PHI:
  case NODE_JUMP: break;
  case NODE_NARROW: emit_narrowing(a, step->bits, width, result, left); break;
  case NODE_LOAD: asm_vex(a, vector_load_opcode(step->access) | width, result, NO_SOURCE, element); break;
  case NODE_STORE:
    asm_vex(a, vector_store_opcode(loop->lanes << type_shift(step->access)), left, NO_SOURCE, element);
    break;
  case NODE_SQRT:
  case NODE_CONVERT: asm_vex(a, arithmetic_opcode(step) | width, result, NO_SOURCE, in_reg(left)); break;
  case NODE_SHL ... NODE_USHR: {
    uint32_t kind = step->op == NODE_SHL   ? V_SHIFT_LEFT
                    : step->op == NODE_SHR ? V_SHIFT_SIGNED
                                           : V_SHIFT_RIGHT;
    emit_shift(a, (step->type == TYPE_LONG ? V_SHIFT_64 : V_SHIFT_32) | width, kind, result, left,
               step->right);
    break;
  }
  default:
    asm_vex(a, arithmetic_opcode(step) | width, step->accumulates ? left : result, left,
            in_reg(vectors[step->right]));
  }
}

static void combine_lanes(Assembler *a, const VectorStep *step, uint32_t opcode, uint32_t choice,
                          Reg vector) {
  if (opcode == V_EXTRACT_HALF)
    asm_vex(a, opcode, vector, NO_SOURCE, in_reg(XMM_SCRATCH));
  else
    asm_vex(a, opcode, XMM_SCRATCH, NO_SOURCE, in_reg(vector));
  asm_byte(a, choice);
  asm_vex(a, arithmetic_opcode(step), vector, vector, in_reg(XMM_SCRATCH));
}

static void emit_total(Assembler *a, const VectorLoop *loop, Reg vector, Reg result) {
  const VectorStep *step = find_accumulation(loop);
  if (width_of(loop, step)) combine_lanes(a, step, V_EXTRACT_HALF, 1, vector);
  combine_lanes(a, step, V_SHUFFLE, SWAP_QUADWORDS, vector);
  if (step->type == TYPE_INT) combine_lanes(a, step, V_SHUFFLE, SWAP_DOUBLEWORDS, vector);
  asm_vex(a, X_FROM_XMM | size_of(step->type), vector, NO_SOURCE, in_reg(result));
}

void emit_vector_loop(Emitter *e, Node *node) {
  Assembler *a = e->a;
  const VectorLoop *loop = node->vector_loop;
  Reg count = use(e, node->inputs[0]), index = temporary(e, TYPE_INT), vectors[MOST_VECTOR_STEPS] = {0};
  Operand elements[MOST_VECTOR_STEPS] = {0};
  for (uint32_t i = 0; i < loop->step_count; i++) {
    const VectorStep *step = &loop->steps[i];
    if (step->op != NODE_STORE && !step->accumulates) vectors[i] = temporary(e, TYPE_DOUBLE);
    if (step->access)
      elements[i] = at_indexed(use(e, node->inputs[step->input]), index, type_shift(step->access), 0);
  }
  Reg result = node->type == TYPE_VOID ? NO_REG : define_fresh(e, node);
  for (uint32_t i = 0; i < loop->step_count; i++)
    if (loop->steps[i].input && !loop->steps[i].access)
      emit_start(e, loop, &loop->steps[i], vectors[i], node->inputs[loop->steps[i].input]);

  for (uint32_t i = 0; i < loop->step_count; i++)
    if (is_fixed(loop, &loop->steps[i])) emit_step(a, loop, i, vectors, elements[i]);

  Label again = {0}, test = {0};
  asm_move_imm(a, index, 0);
  asm_jump(a, CC_ALWAYS, &test);
  asm_align(a, VECTOR_BYTES);
  asm_bind(a, &again);
  for (uint32_t i = 0; i < loop->step_count; i++)
    if (!is_fixed(loop, &loop->steps[i])) emit_step(a, loop, i, vectors, elements[i]);
  for (uint32_t i = 0; i < loop->step_count; i++)
    if (loop->steps[i].op == NODE_JUMP)
      asm_vex(a, V_ADD_32 | width_of(loop, &loop->steps[i]), vectors[i], vectors[i],
              in_reg(vectors[loop->steps[i].right]));
  asm_alu_imm(a, ALU_ADD, 0, in_reg(index), loop->lanes);
  asm_bind(a, &test);
  asm_alu(a, ALU_CMP, 0, index, in_reg(count));
  asm_jump(a, CC_BELOW, &again);
  if (result != NO_REG) emit_total(a, loop, vectors[0], result);
  asm_clear_upper_halves(a);
}
