// Machine code for the pure operations on numbers.
#include "vm/jit/x86/emitter.h"

typedef struct Operands {
  Node *left, *right;
} Operands;

// Puts on the left the input whose register can take the result.
static Operands arrange(const Emitter *e, const Node *node) {
  Node *left = node->inputs[0], *right = node->inputs[1];
  bool swaps = (left->flags & FOLDED) || (dies_here(e, right) && !dies_here(e, left));
  return swaps && (node_traits[node->op] & COMMUTES) ? (Operands){right, left} : (Operands){left, right};
}

static void emit_two_address(Emitter *e, Node *node, uint32_t opcode) {
  Operands in = arrange(e, node);
  Operand right = use_any(e, in.right);
  asm_op(e->a, opcode, define_from(e, node, in.left), right);
}

static bool is_in_register(const Emitter *e, const Node *value) {
  return !node_is_constant(value) && info_of(e, value)->reg != NO_REG;
}

// An addition that must keep its inputs is an address computation.
static bool emit_lea(Emitter *e, Node *node, Operands in) {
  if (dies_here(e, in.left) || !is_in_register(e, in.left)) return false;
  if (!is_immediate(in.right) && !is_in_register(e, in.right)) return false;
  Reg left = use(e, in.left);
  Operand sum =
      is_immediate(in.right) ? at(left, node_integer(in.right)) : at_indexed(left, use(e, in.right), 0, 0);
  asm_op(e->a, X_LEA | size_of(node->type), define(e, node), sum);
  return true;
}

static void emit_alu(Emitter *e, Node *node, Alu alu) {
  Operands in = arrange(e, node);
  uint32_t size = size_of(node->type);
  if (alu == ALU_ADD && emit_lea(e, node, in)) return;
  if (alu == ALU_AND && node_is_constant(in.right)) {
    int64_t mask = node_integer(in.right);
    uint32_t load = mask == UINT8_MAX    ? X_LOAD_U8
                    : mask == UINT16_MAX ? X_LOAD_U16
                    : mask == UINT32_MAX ? X_LOAD
                                         : 0;
    if (load) {
      Operand source = use_any(e, in.left);
      asm_op(e->a, load, define(e, node), source);
      return;
    }
  }
  if (is_immediate(in.right))
    asm_alu_imm(e->a, alu, size, in_reg(define_from(e, node, in.left)), node_integer(in.right));
  else
    emit_two_address(e, node, alu << 3 | 3 | size);
}

static void emit_multiply(Emitter *e, Node *node) {
  uint32_t size = size_of(node->type);
  if (!is_immediate(node->inputs[1])) {
    emit_two_address(e, node, X_IMUL | size);
    return;
  }
  int64_t factor = node_integer(node->inputs[1]);
  Reg left = use(e, node->inputs[0]), result = define(e, node);
  if (factor == 1 || factor == 3 || factor == 5 || factor == 9) {
    asm_op(e->a, X_LEA | size, result,
           factor == 1 ? at(left, 0)
                       : at_indexed(left, left, (uint32_t)__builtin_ctzll((uint64_t)factor - 1), 0));
    return;
  }
  asm_op(e->a, X_IMUL_IMM | size, result, in_reg(left));
  asm_int32(e->a, factor);
}

// Leaves the first input in RAX, and returns the second.
static Reg prepare_accumulator(Emitter *e, const Node *node) {
  claim(e, RAX);
  claim(e, RDX);
  Reg right = use(e, node->inputs[1]);
  load_value(e, RAX, node->inputs[0]);
  return right;
}

static void emit_multiply_high(Emitter *e, Node *node) {
  asm_op(e->a, X_UNARY | WIDE, UNARY_IMUL, in_reg(prepare_accumulator(e, node)));
  define_in(e, node, RDX);
}

// The processor faults on the most negative number divided by -1.
static void emit_divide(Emitter *e, Node *node) {
  Assembler *a = e->a;
  uint32_t size = size_of(node->type);
  Reg divisor = prepare_accumulator(e, node);
  Label usual = {.near = true}, done = {.near = true};
  if (node->type == TYPE_LONG ||
      (node->inputs[1]->range.low < 0 && node->inputs[0]->range.low == INT32_MIN)) {
    asm_alu_imm(a, ALU_CMP, size, in_reg(divisor), -1);
    asm_jump(a, CC_NE, &usual);
    if (node->op == NODE_DIV)
      asm_op(a, X_UNARY | size, UNARY_NEG, in_reg(RAX));
    else
      asm_alu(a, ALU_XOR, 0, RDX, in_reg(RDX));
    asm_jump(a, CC_ALWAYS, &done);
  }
  asm_bind(a, &usual);
  asm_short(a, X_CDQ | size, RAX);
  asm_op(a, X_UNARY | size, UNARY_IDIV, in_reg(divisor));
  asm_bind(a, &done);
  define_in(e, node, node->op == NODE_DIV ? RAX : RDX);
}

static void emit_shift(Emitter *e, Node *node, Extension shift, uint32_t flagless_opcode) {
  Node *value = node->inputs[0], *count = node->inputs[1];
  uint32_t size = size_of(node->type);
  if (node_is_constant(count)) {
    asm_shift_imm(e->a, shift, size, define_from(e, node, value), (uint32_t)count->constant.i);
  } else if (e->processor.bmi2) {
    Reg by = use(e, count);
    Operand source = use_any(e, value);
    asm_vex(e->a, flagless_opcode | size, define(e, node), by, source);
  } else {
    claim(e, RCX);
    load_value(e, RCX, count);
    asm_op(e->a, X_SHIFT_CL | size, shift, in_reg(define_from(e, node, value)));
  }
}

static void emit_unary(Emitter *e, Node *node, uint32_t opcode) {
  Operand source = use_any(e, node->inputs[0]);
  asm_op(e->a, opcode, define(e, node), source);
}

// These instructions keep the rest of their target, so they must not depend on an unrelated value there.
static void emit_in_place(Emitter *e, Node *node, uint32_t opcode) {
  Reg reg = define_from(e, node, node->inputs[0]);
  asm_op(e->a, opcode, reg, in_reg(reg));
}

static void emit_sign_change(Emitter *e, Node *node) {
  uint64_t sign = (uint64_t)1 << (node->type == TYPE_FLOAT ? 31 : 63);
  Reg reg = define_from(e, node, node->inputs[0]);
  asm_move(e->a, XMM_SCRATCH, pooled_number(e, node->op == NODE_NEG ? sign : sign - 1));
  asm_op(e->a, node->op == NODE_NEG ? X_XORPS : X_ANDPS, reg, in_reg(XMM_SCRATCH));
}

// For NaN and for numbers out of range, the processor gives the most negative integer.
static void emit_to_integer(Emitter *e, Node *node) {
  Assembler *a = e->a;
  BasicType from = node->inputs[0]->type;
  uint32_t size = size_of(node->type);
  Reg source = use(e, node->inputs[0]), result = define(e, node);
  Label done = {.near = true}, ordered = {.near = true};
  asm_op(a, X_TO_INTEGER | precision_of(from) | size, result, in_reg(source));
  asm_alu_imm(a, ALU_CMP, size, in_reg(result), 1);
  asm_jump(a, CC_NO_OVERFLOW, &done);
  asm_op(a, from == TYPE_FLOAT ? X_UCOMISS : X_UCOMISD, source, pooled_number(e, 0));
  asm_jump(a, CC_NO_PARITY, &ordered);
  asm_move_imm(a, result, 0);
  asm_bind(a, &ordered);
  asm_jump(a, CC_BELOW, &done);
  asm_op(a, X_UNARY | size, UNARY_NOT, in_reg(result));
  asm_bind(a, &done);
}

static void emit_convert(Emitter *e, Node *node) {
  BasicType from = node->inputs[0]->type, to = node->type;
  if (type_is_floating(from) && type_is_floating(to)) {
    emit_in_place(e, node, X_OTHER_PRECISION | precision_of(from));
  } else if (type_is_floating(from)) {
    emit_to_integer(e, node);
  } else if (type_is_floating(to)) {
    Operand source = use_any(e, node->inputs[0]);
    Reg result = define(e, node);
    asm_op(e->a, X_XORPS, result, in_reg(result));
    asm_op(e->a, X_FROM_INTEGER | precision_of(to) | size_of(from), result, source);
  } else {
    emit_unary(e, node, to == TYPE_LONG ? X_LOAD_S32 : X_LOAD);
  }
}

static void emit_bit_cast(Emitter *e, Node *node) {
  Reg source = use(e, node->inputs[0]), result = define(e, node);
  if (reg_is_xmm(result))
    asm_op(e->a, X_TO_XMM | size_of(node->type), result, in_reg(source));
  else
    asm_op(e->a, X_FROM_XMM | size_of(node->type), source, in_reg(result));
}

static void emit_floating(Emitter *e, Node *node) {
  enum { ROUND_QUIETLY = 8 };
  uint32_t precision = precision_of(node->type);
  switch (node->op) {
  case NODE_ADD: emit_two_address(e, node, X_FADD | precision); break;
  case NODE_SUB: emit_two_address(e, node, X_FSUB | precision); break;
  case NODE_MUL: emit_two_address(e, node, X_FMUL | precision); break;
  case NODE_DIV: emit_two_address(e, node, X_FDIV | precision); break;
  case NODE_SQRT: emit_in_place(e, node, X_FSQRT | precision); break;
  case NODE_ROUND:
    emit_in_place(e, node, X_ROUNDSD);
    asm_byte(e->a, (uint32_t)node->offset | ROUND_QUIETLY);
    break;
  case NODE_FMA: {
    Reg first = use(e, node->inputs[0]), second = use(e, node->inputs[1]);
    asm_vex(e->a, X_FMADD231 | size_of(node->type), define_from(e, node, node->inputs[2]), first,
            in_reg(second));
    break;
  }
  default: emit_sign_change(e, node);
  }
}

static void emit_integer(Emitter *e, Node *node) {
  uint32_t size = size_of(node->inputs[0]->type);
  switch (node->op) {
  case NODE_ADD: emit_alu(e, node, ALU_ADD); break;
  case NODE_SUB: emit_alu(e, node, ALU_SUB); break;
  case NODE_AND: emit_alu(e, node, ALU_AND); break;
  case NODE_OR: emit_alu(e, node, ALU_OR); break;
  case NODE_XOR: emit_alu(e, node, ALU_XOR); break;
  case NODE_MUL: emit_multiply(e, node); break;
  case NODE_MUL_HIGH: emit_multiply_high(e, node); break;
  case NODE_DIV:
  case NODE_REM: emit_divide(e, node); break;
  case NODE_SHL: emit_shift(e, node, SHIFT_SHL, X_SHLX); break;
  case NODE_SHR: emit_shift(e, node, SHIFT_SAR, X_SARX); break;
  case NODE_USHR: emit_shift(e, node, SHIFT_SHR, X_SHRX); break;
  case NODE_ROTATE_LEFT: emit_shift(e, node, SHIFT_ROL, 0); break;
  case NODE_NEG:
    asm_op(e->a, X_UNARY | size, UNARY_NEG, in_reg(define_from(e, node, node->inputs[0])));
    break;
  case NODE_SWAP_BYTES: asm_short(e->a, X_BSWAP | size, define_from(e, node, node->inputs[0])); break;
  case NODE_LEADING_ZEROS: emit_unary(e, node, X_LZCNT | size); break;
  case NODE_TRAILING_ZEROS: emit_unary(e, node, X_TZCNT | size); break;
  case NODE_BIT_COUNT: emit_unary(e, node, X_POPCNT | size); break;
  default: emit_unary(e, node, load_opcode(node->access));
  }
}

void emit_arithmetic(Emitter *e, Node *node) {
  if (node->op == NODE_CONVERT)
    emit_convert(e, node);
  else if (node->op == NODE_BIT_CAST)
    emit_bit_cast(e, node);
  else if (type_is_floating(node->type))
    emit_floating(e, node);
  else
    emit_integer(e, node);
}
