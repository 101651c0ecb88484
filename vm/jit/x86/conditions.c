// Comparisons, type tests and switches.
#include "vm/jit/x86/emitter.h"
#include "vm/jit/x86/stubs.h"

static const ConditionCode condition_codes[] = {CC_EQ, CC_NE,    CC_LT,       CC_GE,    CC_GT,
                                                CC_LE, CC_BELOW, CC_ABOVE_EQ, CC_ABOVE, CC_BELOW_EQ};

static uint32_t size_in_memory(BasicType access) {
  return (uint32_t[]){BYTES, PREFIX_66, 0, WIDE}[type_shift(access)];
}

static void set_right(Emitter *e, Comparison *c, Node *right, bool in_register) {
  c->has_immediate = is_immediate(right);
  if (c->has_immediate)
    c->immediate = (int32_t)node_integer(right);
  else
    c->right = in_register ? in_reg(use(e, right)) : use_any(e, right);
}

// A folded load comes last, since it may be a null check.
Comparison comparison_prepare(Emitter *e, const Node *node) {
  Node *left = node->inputs[0], *right = node->inputs[1];
  Comparison c = {.node = node, .size = size_of(left->type)};
  if (left->op == NODE_AND && (left->flags & FOLDED)) {
    c.is_mask = true;
    right = left->inputs[1];
    left = left->inputs[0];
  }
  bool left_in_memory =
      (left->flags & FOLDED) || (is_immediate(right) && !relation_tests_type(node->relation));
  if (left_in_memory && !node_is_constant(left)) {
    set_right(e, &c, right, true);
    c.left = use_any(e, left);
    if (left->flags & FOLDED) c.size = size_in_memory(left->access);
  } else {
    c.left = in_reg(use(e, left));
    set_right(e, &c, right, relation_tests_type(node->relation));
  }
  return c;
}

static void set_flags(Emitter *e, const Comparison *c) {
  Assembler *a = e->a;
  BasicType type = c->node->inputs[0]->type;
  if (type_is_floating(type)) {
    asm_op(a, type == TYPE_FLOAT ? X_UCOMISS : X_UCOMISD, c->left.base, c->right);
  } else if (c->is_mask && c->has_immediate) {
    asm_op(a, X_UNARY | c->size, UNARY_TEST, c->left);
    asm_int32(a, c->immediate);
  } else if (c->is_mask) {
    asm_op(a, X_TEST | c->size, c->left.base, c->right);
  } else if (c->has_immediate && !c->immediate && !c->left.in_memory) {
    asm_op(a, X_TEST | c->size, c->left.base, c->left);
  } else if (c->has_immediate) {
    asm_alu_imm(a, ALU_CMP, c->size, c->left, c->immediate);
  } else if (c->left.in_memory) {
    asm_op(a, ALU_CMP << 3 | 1 | c->size, c->right.base, c->left);
  } else {
    asm_alu(a, ALU_CMP, c->size, c->left.base, c->right);
  }
}

// Either jumps, or sets the zero flag if the object, which is not null, is an instance.
static void test_class(Assembler *a, Reg object, const Class *cls, Label *pass, Label *fail) {
  intptr_t word = (intptr_t)cls;
  if (class_is_final(cls)) {
    asm_alu_imm(a, ALU_CMP, 0, at(object, 0), word);
    return;
  }
  asm_op(a, X_LOAD, SCRATCH, at(object, 0));
  if (cls->depth < DISPLAY_DEPTH) {
    asm_alu_imm(a, ALU_CMP, 0, at(SCRATCH, offsetof(Class, display[cls->depth])), word);
    return;
  }
  asm_alu_imm(a, ALU_CMP, 0, at(SCRATCH, offsetof(Class, secondary_cache[secondary_cache_index(cls)])), word);
  asm_jump(a, CC_EQ, pass);
  uint32_t bit = (uint32_t)__builtin_ctzll(class_secondary_bit(cls));
  asm_op(a, X_TEST8_IMM, UNARY_TEST, at(SCRATCH, (int64_t)offsetof(Class, secondary_bits) + bit / 8));
  asm_byte(a, 1U << bit % 8);
  asm_jump(a, CC_EQ, fail);
  asm_byte(a, X_PUSH_IMM);
  asm_int32(a, word);
  asm_call_to(a, stubs.is_subtype);
}

static void test_class_in(Assembler *a, Reg object, Reg cls, Label *pass) {
  asm_alu_imm(a, ALU_CMP, 0, in_reg(cls), (intptr_t)known.Object);
  asm_jump(a, CC_EQ, pass);
  asm_op(a, X_LOAD, SCRATCH, at(object, 0));
  asm_alu(a, ALU_CMP, 0, SCRATCH, in_reg(cls));
  asm_jump(a, CC_EQ, pass);
  asm_short(a, X_PUSH, cls);
  asm_call_to(a, stubs.is_subtype);
}

static void jump_on_type(Assembler *a, const Comparison *c, Relation relation, Label *target) {
  Label skip = {.near = true};
  bool on_pass = relation == IF_INSTANCE || relation == IF_CASTABLE;
  Label *pass = on_pass ? target : &skip, *fail = on_pass ? &skip : target;
  Reg object = c->left.base;
  if (!(c->node->flags & LEFT_NON_NULL)) {
    asm_op(a, X_TEST | WIDE, object, c->left);
    asm_jump(a, CC_EQ, relation >= IF_CASTABLE ? pass : fail);
  }
  if (c->has_immediate)
    test_class(a, object, (const Class *)(intptr_t)c->immediate, pass, fail);
  else
    test_class_in(a, object, c->right.base, pass);
  asm_jump(a, on_pass ? CC_EQ : CC_NE, target);
  asm_bind(a, &skip);
}

// Whether one condition code tells the outcome.
static bool is_simple(const Node *node) {
  return !relation_tests_type(node->relation) &&
         !(type_is_floating(node->inputs[0]->type) && node->relation <= IF_NE);
}

void comparison_jump(Emitter *e, const Comparison *c, bool if_holds, Label *target) {
  Relation relation = if_holds ? c->node->relation : relation_negate(c->node->relation);
  if (relation_tests_type(relation)) {
    jump_on_type(e->a, c, relation, target);
    return;
  }
  Label skip = {.near = true};
  set_flags(e, c);
  if (!is_simple(c->node)) asm_jump(e->a, CC_PARITY, relation == IF_NE ? target : &skip);
  asm_jump(e->a, condition_codes[relation], target);
  asm_bind(e->a, &skip);
}

static bool is_constant_int(const Node *node, int32_t i) {
  return node_is_constant(node) && node->type == TYPE_INT && node->constant.i == i;
}

void emit_select(Emitter *e, Node *node) {
  Assembler *a = e->a;
  Node *if_true = node->inputs[2], *if_false = node->inputs[3];
  Comparison c = comparison_prepare(e, node);
  if (is_simple(node) && is_constant_int(if_true, 1) && is_constant_int(if_false, 0)) {
    Reg result = define(e, node);
    set_flags(e, &c);
    asm_op(a, X_SET + condition_codes[node->relation], 0, in_reg(result));
    asm_op(a, X_LOAD_U8, result, in_reg(result));
  } else if (is_simple(node)) {
    Operand chosen = use_any(e, if_true);
    Reg result = define_from(e, node, if_false);
    set_flags(e, &c);
    asm_op(a, (X_CMOV + condition_codes[node->relation]) | size_of(node->type), result, chosen);
  } else {
    Label done = {0};
    Reg result = define_fresh(e, node);
    load_value(e, result, if_true);
    comparison_jump(e, &c, true, &done);
    load_value(e, result, if_false);
    asm_bind(a, &done);
  }
}

void emit_compare(Emitter *e, Node *node) {
  Assembler *a = e->a;
  BasicType type = node->inputs[0]->type;
  Reg left = use(e, node->inputs[0]);
  Operand right = use_any(e, node->inputs[1]);
  Reg result = define_fresh(e, node);
  Label done = {.near = true};
  if (type_is_floating(type)) {
    asm_move_imm(a, result, (uint32_t)node->offset);
    asm_op(a, type == TYPE_FLOAT ? X_UCOMISS : X_UCOMISD, left, right);
    asm_jump(a, CC_PARITY, &done);
  } else {
    asm_alu(a, ALU_CMP, size_of(type), left, right);
  }
  asm_op(a, X_SET + (type_is_floating(type) ? CC_ABOVE : CC_GT), 0, in_reg(result));
  asm_op(a, X_SET + (type_is_floating(type) ? CC_BELOW : CC_LT), 0, in_reg(SCRATCH));
  asm_alu(a, ALU_SUB, 0, result, in_reg(SCRATCH));
  asm_op(a, X_LOAD_S8, result, in_reg(result));
  asm_bind(a, &done);
}

// ---- Switches

enum { FEWEST_IN_TABLE = 9, MOST_KEYS_PER_RANGE = 12 };

typedef struct SwitchRegisters {
  Reg key, spare;
} SwitchRegisters;

static Label *range_label(const Emitter *e, const SwitchRange *range) {
  return &block_info(e, e->block->successors.items[range->successor])->label;
}

// The table covers the ranges between the first and the last. Each entry is relative to its own end.
static void emit_table(Emitter *e, SwitchRegisters regs, const SwitchRange *first, const SwitchRange *last) {
  Assembler *a = e->a;
  Label table = {0};
  if (first->successor != last->successor) {
    asm_alu_imm(a, ALU_CMP, 0, in_reg(regs.key), first[1].first_key);
    asm_jump(a, CC_LT, range_label(e, first));
  }
  asm_op(a, X_LEA, regs.spare, at(regs.key, -first[1].first_key));
  asm_alu_imm(a, ALU_CMP, 0, in_reg(regs.spare), last->first_key - first[1].first_key);
  asm_jump(a, CC_ABOVE_EQ, range_label(e, last));
  asm_op(a, X_LEA | WIDE, SCRATCH, at_label(&table));
  asm_op(a, X_LEA | WIDE, SCRATCH, at_indexed(SCRATCH, regs.spare, 2, 4));
  asm_op(a, X_LOAD_S32, regs.spare, at(SCRATCH, -4));
  asm_alu(a, ALU_ADD, WIDE, SCRATCH, in_reg(regs.spare));
  asm_op(a, X_INDIRECT, INDIRECT_JUMP, in_reg(SCRATCH));
  asm_align(a, 4);
  asm_bind(a, &table);
  for (const SwitchRange *range = first + 1; range < last; range++)
    for (int32_t key = range->first_key; key < range[1].first_key; key++)
      asm_distance(a, range_label(e, range));
}

// The constant part keeps the search logarithmic.
static float range_weight(const Emitter *e, const SwitchRange *range) {
  return e->block->successors.items[range->successor]->frequency +
         e->block->frequency / (float)e->block->end->offset;
}

// The first range of the upper half, when the halves are about as likely.
static const SwitchRange *weighted_middle(const Emitter *e, const SwitchRange *first,
                                          const SwitchRange *last) {
  const SwitchRange *end = last;
  float balance = 0;
  while (first < last) balance += balance <= 0 ? range_weight(e, first++) : -range_weight(e, last--);
  return balance <= 0 && first < end ? first + 1 : first;
}

static void emit_search(Emitter *e, SwitchRegisters regs, const SwitchRange *first, const SwitchRange *last) {
  int64_t count = last - first + 1;
  if (count == 1) {
    asm_jump(e->a, CC_ALWAYS, range_label(e, first));
    return;
  }
  int64_t keys = (int64_t)last->first_key - first[1].first_key;
  if (count - 2 >= FEWEST_IN_TABLE && keys <= count * MOST_KEYS_PER_RANGE) {
    emit_table(e, regs, first, last);
    return;
  }
  const SwitchRange *middle = weighted_middle(e, first, last);
  Label lower = {0};
  asm_alu_imm(e->a, ALU_CMP, 0, in_reg(regs.key), middle->first_key);
  asm_jump(e->a, CC_LT, middle == first + 1 ? range_label(e, first) : &lower);
  emit_search(e, regs, middle, last);
  asm_bind(e->a, &lower);
  if (middle != first + 1) emit_search(e, regs, first, middle - 1);
}

void emit_switch(Emitter *e, const Node *node) {
  SwitchRegisters regs = {use(e, node->inputs[0]), NO_REG};
  regs.spare = temporary(e, TYPE_INT);
  vec_each (successor, &e->block->successors) edge_pass_registers(e, *successor);
  emit_search(e, regs, node->ranges, node->ranges + node->offset - 1);
}
