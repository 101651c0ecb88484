#include "vm/interp/emitter.h"

bool peek_fusable(const Emitter *e, uint32_t bci, Bytecode *next) {
  return !e->exact && bci < e->method->code_length && !e->is_target[bci] &&
         bytecode_decode(e->method->code, e->method->code_length, bci, next);
}

static void push(Emitter *e, BasicType type, Operand operand) {
  operand.kind = type == TYPE_REF ? OPERAND_REFERENCE : OPERAND_PRIMITIVE;
  e->stack[e->depth++] = operand;
  if (type_is_wide(type)) e->stack[e->depth++] = (Operand){.kind = OPERAND_FILLER, .is_constant = true};
  e->highest_slot = MAX(e->highest_slot, home_of(e, e->depth));
}

void push_slot(Emitter *e, BasicType type, uint32_t slot) { push(e, type, (Operand){.slot = slot}); }

void push_constant(Emitter *e, BasicType type, Value constant) {
  push(e, type, (Operand){.constant = constant, .is_constant = true});
}

static void emit_copy(Emitter *e, uint32_t to, const Operand *from) {
  if (!from->is_constant) {
    if (from->slot != to) emit(e, (Insn){.op = I_MOVE, .a = to, .b = from->slot});
  } else if (from->constant.bits <= UINT32_MAX) {
    emit(e, (Insn){.op = I_CONST, .a = to, .imm = from->constant.i});
  } else {
    emit(e, (Insn){.op = I_CONST_WIDE, .a = to});
    emit(e, (Insn){.value = from->constant});
  }
}

void operand_settle(Emitter *e, uint32_t position) {
  Operand *operand = &e->stack[position];
  if (operand->kind == OPERAND_FILLER) return;
  emit_copy(e, home_of(e, position), operand);
  *operand = (Operand){.slot = home_of(e, position), .kind = operand->kind};
}

void operands_settle(Emitter *e, uint32_t count) {
  for (uint32_t position = 0; position < count; position++) operand_settle(e, position);
}

uint32_t operand_slot(Emitter *e, uint32_t above) {
  if (operand_at(e, above)->is_constant) operand_settle(e, e->depth - 1 - above);
  return operand_at(e, above)->slot;
}

static bool reads_local(const Operand *operand, uint32_t local, BasicType type) {
  return !operand->is_constant && operand->slot - local < type_slots(type);
}

static void before_writing_local(Emitter *e, uint32_t local, BasicType type) {
  for (uint32_t position = 0; position < e->depth; position++)
    if (reads_local(&e->stack[position], local, type)) operand_settle(e, position);
}

static bool is_store(Opcode op) { return op >= OP_ISTORE && op <= OP_ASTORE; }

// Takes a following store, or dup and store, unless an operand still needs the local's old value.
static bool fuse_store(Emitter *e, BasicType type, uint32_t *local) {
  Bytecode next;
  if (!peek_fusable(e, e->next_bci, &next)) return false;
  bool keeps_copy = next.op == (type_is_wide(type) ? OP_DUP2 : OP_DUP);
  if ((keeps_copy && !peek_fusable(e, next.bci + 1, &next)) || !is_store(next.op)) return false;
  for (uint32_t position = 0; position < e->depth; position++)
    if (reads_local(&e->stack[position], next.index, type)) return false;
  if (keeps_copy) push_slot(e, type, next.index);
  e->next_bci = next.bci + next.length;
  *local = next.index;
  e->stored = next;
  return true;
}

uint32_t result_slot(Emitter *e, uint32_t popped_slots, BasicType type) {
  e->depth -= popped_slots;
  uint32_t slot = home_of(e, e->depth);
  if (type != TYPE_VOID && !fuse_store(e, type, &slot)) push_slot(e, type, slot);
  return slot;
}

void emit_tag(Emitter *e, uint32_t local, bool is_reference) {
  if (e->method->tag_slots)
    emit(e, (Insn){.op = I_TAG_LOCAL, .a = local, .b = frame_tag_base(e->method), .c = is_reference});
}

void emit_store(Emitter *e, BasicType type) {
  e->depth -= type_slots(type);
  Operand value = e->stack[e->depth];
  before_writing_local(e, e->in.index, type);
  emit_copy(e, e->in.index, &value);
  e->stored = e->in;
  if (e->in.op == OP_ASTORE && value.kind != OPERAND_REFERENCE) e->stored.op = OP_ISTORE;
  emit_tag(e, e->in.index, value.kind == OPERAND_REFERENCE); // astore also takes a return address.
  if (type_is_wide(type)) emit_tag(e, e->in.index + 1, false);
}

void emit_increment(Emitter *e) {
  before_writing_local(e, e->in.index, TYPE_INT);
  Bytecode next;
  if (peek_fusable(e, e->next_bci, &next) && next.op == OP_GOTO && next.target <= (int32_t)next.bci &&
      !e->depth) {
    emit(e, (Insn){.op = e->logged ? I_LOG_IINC_LOOP : I_IINC_LOOP, .a = e->in.index, .imm = e->in.value});
    e->loop_is_logged = e->logged;
    return;
  }
  emit(e, (Insn){.op = I_IADD_SMALL, .a = e->in.index, .b = e->in.index, .c = (uint16_t)e->in.value});
  e->stored = e->in;
}

void emit_log_of_store(Emitter *e) {
  if (!e->logged || e->stored.op == OP_NOP) return;
  BasicType type = e->stored.op == OP_IINC ? TYPE_INT : type_of_effect(*opcode_table[e->stored.op].pops);
  emit(e, (Insn){.op = I_LOG_INT + logged_width_of(type), .a = e->stored.index});
  vec_last(&e->bcis) = e->stored.bci;
  e->stored.op = OP_NOP;
}

// Homes from `zone` up are being rearranged, so an operand that lies in one has to move to its own.
static void place(Emitter *e, uint32_t position, Operand operand, uint32_t zone) {
  e->stack[position] = operand;
  if (!operand.is_constant && operand.slot >= home_of(e, zone)) operand_settle(e, position);
}

// Copies the top `copied` slots to below the `skipped` that lie under them.
static void duplicate(Emitter *e, uint32_t copied, uint32_t skipped) {
  uint32_t zone = e->depth - copied - skipped;
  if (!skipped) {
    memcpy(e->stack + e->depth, e->stack + zone, copied * sizeof *e->stack);
  } else {
    for (uint32_t position = e->depth; position-- > zone;)
      place(e, position + copied, e->stack[position], zone);
    for (uint32_t i = 0; i < copied; i++) place(e, zone + i, e->stack[e->depth + i], zone);
  }
  e->depth += copied;
  e->highest_slot = MAX(e->highest_slot, home_of(e, e->depth));
}

void emit_shuffle(Emitter *e) {
  switch (e->in.op) {
  case OP_POP: e->depth--; break;
  case OP_POP2: e->depth -= 2; break;
  case OP_SWAP:
    duplicate(e, 1, 1);
    e->depth--;
    break;
  default: duplicate(e, 1 + (e->in.op - OP_DUP) / 3, (e->in.op - OP_DUP) % 3);
  }
}
