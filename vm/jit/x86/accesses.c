// Machine code for loads, stores and atomic updates, with the write barrier.
#include "vm/heap/barrier.h"
#include "vm/jit/x86/atomics.h"
#include "vm/jit/x86/emitter.h"

static Operand use_address(Emitter *e, const Node *node) {
  Node *base = node->inputs[0], *index = node->inputs[1];
  Operand address = at_indexed(NO_REG, index ? use(e, index) : NO_REG, index ? node->shift : 0, node->offset);
  if (base->type == TYPE_INT && node_is_constant(base))
    address.offset += base->constant.i;
  else
    address.base = base->op == NODE_THREAD ? THREAD_REG : use(e, base);
  return address;
}

// The instruction that may fault is the next one, or comes after `trap` has been given its position.
static SlowPath *fault_trap(Emitter *e, const Node *node) {
  return node->flags & MAY_FAULT ? trap_add(e, node) : NULL;
}

static void faults_here(const Emitter *e, SlowPath *trap) {
  if (trap) trap->fault_position = asm_position(e->a) + 1;
}

Operand access_address(Emitter *e, const Node *node) {
  Operand address = use_address(e, node);
  faults_here(e, fault_trap(e, node));
  return address;
}

uint32_t load_opcode(BasicType access) {
  switch (access) {
  case TYPE_BOOLEAN: return X_LOAD_U8;
  case TYPE_BYTE: return X_LOAD_S8;
  case TYPE_CHAR: return X_LOAD_U16;
  case TYPE_SHORT: return X_LOAD_S16;
  case TYPE_LONG: return X_LOAD | WIDE;
  case TYPE_FLOAT:
  case TYPE_DOUBLE: return X_FLOAD | precision_of(access);
  default: return X_LOAD;
  }
}

static void decode(Emitter *e, Reg reg) { asm_shift_imm(e->a, SHIFT_SHL, WIDE, reg, REF_SHIFT); }

static void encode(Emitter *e, Reg to, Node *object) {
  load_value(e, to, object);
  asm_shift_imm(e->a, SHIFT_SHR, WIDE, to, REF_SHIFT);
}

static void emit_load(Emitter *e, Node *node) {
  Operand address = use_address(e, node);
  SlowPath *trap = fault_trap(e, node);
  Reg result = define(e, node);
  faults_here(e, trap);
  asm_op(e->a, load_opcode(node->access), result, address);
  if (node->access == TYPE_REF) decode(e, result);
}

static void mark_card(Emitter *e, const Node *node, Operand address) {
  if (node->access != TYPE_REF || (node->flags & NO_BARRIER)) return;
  asm_op(e->a, X_LEA | WIDE, SCRATCH, address);
  asm_shift_imm(e->a, SHIFT_SHR, WIDE, SCRATCH, CARD_SHIFT);
  asm_store_imm(e->a, BYTES, at(SCRATCH, (intptr_t)heap_cards), CARD_DIRTY);
}

static void emit_store(Emitter *e, Node *node) {
  static const uint32_t sizes[] = {BYTES, PREFIX_66, 0, WIDE},
                        opcodes[] = {X_STORE8, X_STORE16, X_STORE, X_STORE | WIDE};
  Node *value = node->inputs[2];
  uint32_t shift = type_shift(node->access);
  bool immediate = is_immediate(value) || node_is_zero(value);
  Reg source = immediate || node->access == TYPE_REF ? SCRATCH : use(e, value);
  Operand address = use_address(e, node);
  if (!immediate && node->access == TYPE_REF) encode(e, SCRATCH, value);
  faults_here(e, fault_trap(e, node));
  if (immediate)
    asm_store_imm(e->a, sizes[shift], address, node_integer(value));
  else
    asm_op(e->a, reg_is_xmm(source) ? X_FSTORE | precision_of(node->access) : opcodes[shift], source,
           address);
  if (!immediate) mark_card(e, node, address);
}

static void load_for_memory(Emitter *e, Reg to, Node *value) {
  if (value->type == TYPE_REF)
    encode(e, to, value);
  else
    load_value(e, to, value);
}

// Memory outside the heap, which only an access that may fault can reach, may be shared with any other code.
static void emit_atomic(Emitter *e, Node *node) {
  uint32_t size = node->access == TYPE_LONG ? WIDE : 0;
  bool compares = node->op == NODE_COMPARE_EXCHANGE;
  claim(e, RAX);
  Operand address = use_address(e, node);
  if (compares) load_for_memory(e, SCRATCH, node->inputs[2]);
  load_for_memory(e, RAX, node->inputs[2 + compares]);
  faults_here(e, fault_trap(e, node));
  (node->flags & MAY_FAULT ? emit_locked : emit_atomic_in_heap)(e->a,
                                                                (Atomic){node->op, size, address, SCRATCH});
  mark_card(e, node, address);
  if (node->access == TYPE_REF) decode(e, RAX);
  define_in(e, node, RAX);
}

void emit_access(Emitter *e, Node *node) {
  switch (node->op) {
  case NODE_LOAD: emit_load(e, node); break;
  case NODE_STORE: emit_store(e, node); break;
  case NODE_ADDRESS: {
    Operand address = use_address(e, node);
    asm_op(e->a, X_LEA | WIDE, define(e, node), address);
    break;
  }
  case NODE_FENCE: emit_fence(e->a, (Fence)node->offset); break;
  default: emit_atomic(e, node);
  }
}
