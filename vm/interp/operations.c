// Translates the bytecodes that go straight on to the next.
#include "vm/classes/known.h"
#include "vm/classes/pool.h"
#include "vm/interp/emitter.h"
#include "vm/interp/stack.h"

static const uint8_t arithmetic_ops[OPCODE_COUNT] = {
#define X(name, ...) [OP_##name] = I_##name,
    BINARY_INSNS(X) DIVIDING_INSNS(X) UNARY_INSNS(X)
#undef X
};

static BasicType popped_type(const Emitter *e, int index) {
  return type_of_effect(opcode_table[e->in.op].pops[index]);
}
static BasicType pushed_type(const Emitter *e) { return type_of_effect(*opcode_table[e->in.op].pushes); }

// The shape of most instructions: a stop, then the result slot in `a`.
static void emit_producing(Emitter *e, Insn unit, uint32_t popped_slots, BasicType type) {
  emit_stop(e);
  unit.a = result_slot(e, popped_slots, type);
  emit(e, unit);
}

static void emit_consuming(Emitter *e, Insn unit, uint32_t popped_slots) {
  emit_stop(e);
  e->depth -= popped_slots;
  emit(e, unit);
}

static void emit_unary(Emitter *e, Op op) {
  uint32_t slots = type_slots(popped_type(e, 0));
  emit_producing(e, (Insn){.op = op, .b = operand_slot(e, slots - 1)}, slots, pushed_type(e));
}

static bool commutes(Opcode op) {
  return op == OP_IADD || op == OP_LADD || op == OP_IMUL || op == OP_LMUL || (op >= OP_IAND && op <= OP_LXOR);
}

static void emit_binary(Emitter *e, Op op) {
  uint32_t right_slots = type_slots(popped_type(e, 1)), slots = right_slots + type_slots(popped_type(e, 0));
  uint32_t left = slots - 1, right = right_slots - 1;
  if (commutes(e->in.op) && operand_at(e, left)->is_constant) {
    left = right;
    right = slots - 1;
  }
  Insn unit = {.op = op, .b = operand_slot(e, left)};
  Operand other = *operand_at(e, right);
  int64_t addend = op == I_ISUB ? -(int64_t)other.constant.i : other.constant.i;
  bool is_small = other.is_constant && (op == I_IADD || op == I_ISUB) && addend == (int16_t)addend;
  unit.op = is_small ? I_IADD_SMALL : op + other.is_constant;
  unit.c = is_small ? (uint16_t)addend : other.slot;
  emit_producing(e, unit, slots, pushed_type(e));
  if (other.is_constant && !is_small) emit(e, (Insn){.value = other.constant});
}

static void emit_array_load(Emitter *e) {
  static const uint8_t widths[] = {LOAD_INT, LOAD_LONG, LOAD_INT,  LOAD_LONG,
                                   LOAD_REF, LOAD_BYTE, LOAD_CHAR, LOAD_SHORT};
  Insn unit = {.op = I_ALOAD_BYTE + widths[e->in.op - OP_IALOAD], .b = operand_slot(e, 1)};
  unit.c = operand_slot(e, 0);
  emit_producing(e, unit, 2, pushed_type(e));
}

static void emit_array_store(Emitter *e) {
  static const uint8_t ops[] = {I_ASTORE_INT, I_ASTORE_LONG, I_ASTORE_INT,   I_ASTORE_LONG,
                                I_ASTORE_REF, I_ASTORE_BYTE, I_ASTORE_SHORT, I_ASTORE_SHORT};
  uint32_t slots = type_slots(popped_type(e, 2));
  Insn unit = {.op = ops[e->in.op - OP_IASTORE], .a = operand_slot(e, slots - 1)};
  unit.b = operand_slot(e, slots + 1);
  unit.c = operand_slot(e, slots);
  if (e->logged) unit.op = logged_store(unit.op);
  emit_consuming(e, unit, slots + 2);
}

static void emit_constant_load(Emitter *e) {
  BasicType type = pool_constant_type(e->method->pool, e->in.index);
  Value number = NO_VALUE;
  if (pool_number(e->method->pool, e->in.index, &number)) {
    push_constant(e, type, type_is_wide(type) ? number : int_value(number.i));
    return;
  }
  emit_producing(e, (Insn){.op = I_LINK_CONSTANT}, 0, type);
  emit(e, (Insn){0});
}

static void emit_field_access(Emitter *e) {
  BasicType type = type_of_descriptor(pool_member_descriptor(e->method->pool, e->in.index)->text);
  uint32_t slots = type_slots(type);
  Insn unit = {.op = e->in.op >= OP_GETFIELD ? I_LINK_FIELD : I_LINK_CONSTANT};
  if (e->in.op == OP_GETFIELD) {
    unit.b = operand_slot(e, 0);
    emit_producing(e, unit, 1, type);
  } else if (e->in.op == OP_GETSTATIC) {
    emit_producing(e, unit, 0, type);
  } else {
    unit.a = operand_slot(e, slots - 1);
    if (e->in.op == OP_PUTFIELD) unit.b = operand_slot(e, slots++);
    emit_consuming(e, unit, slots);
  }
  if (unit.op == I_LINK_CONSTANT) emit(e, (Insn){0});
}

static void emit_call(Emitter *e) {
  const char *return_type;
  uint32_t count = invoke_argument_slots(e->method->pool, &e->in, &return_type);

  Insn arguments = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (i < INLINE_ARGUMENTS)
      arguments.args[i] = operand_slot(e, count - 1 - i);
    else
      operand_settle(e, e->depth - count + i);
  }
  Insn unit = {.op = I_LINK_CALL, .b = home_of(e, e->depth) + FRAME_HEADER_SLOTS, .c = count};
  emit_producing(e, unit, count, type_of_descriptor(return_type));
  emit(e, (Insn){0});
  emit(e, arguments);
}

// The instructions that name a class.
static void emit_class_operation(Emitter *e) {
  Insn unit = {.op = I_LINK_CONSTANT};
  uint32_t popped = e->in.op == OP_NEW ? 0 : e->in.op == OP_MULTIANEWARRAY ? (uint32_t)e->in.value : 1;
  if (e->in.op == OP_MULTIANEWARRAY) operands_settle(e, e->depth); // The lengths lie side by side.
  if (popped) unit.b = operand_slot(e, popped - 1);
  if (e->in.op == OP_CHECKCAST)
    emit_consuming(e, unit, 0);
  else
    emit_producing(e, unit, popped, e->in.op == OP_INSTANCEOF ? TYPE_INT : TYPE_REF);
  emit(e, (Insn){0});
}

void emit_operation(Emitter *e) {
  Opcode op = e->in.op;
  switch (op) {
  case OP_NOP: break;
  case OP_ACONST_NULL: push_constant(e, TYPE_REF, NO_VALUE); break;
  case OP_ICONST_M1 ... OP_ICONST_5: push_constant(e, TYPE_INT, int_value((int32_t)op - OP_ICONST_0)); break;
  case OP_LCONST_0 ... OP_LCONST_1: push_constant(e, TYPE_LONG, long_value(op - OP_LCONST_0)); break;
  case OP_FCONST_0 ... OP_FCONST_2:
    push_constant(e, TYPE_FLOAT, float_value((float)(op - OP_FCONST_0)));
    break;
  case OP_DCONST_0 ... OP_DCONST_1: push_constant(e, TYPE_DOUBLE, double_value(op - OP_DCONST_0)); break;
  case OP_BIPUSH ... OP_SIPUSH: push_constant(e, TYPE_INT, int_value(e->in.value)); break;
  case OP_LDC: emit_constant_load(e); break;
  case OP_ILOAD ... OP_ALOAD: push_slot(e, pushed_type(e), e->in.index); break;
  case OP_IALOAD ... OP_SALOAD: emit_array_load(e); break;
  case OP_ISTORE ... OP_ASTORE: emit_store(e, popped_type(e, 0)); break;
  case OP_IASTORE ... OP_SASTORE: emit_array_store(e); break;
  case OP_POP ... OP_SWAP: emit_shuffle(e); break;
  case OP_IINC: emit_increment(e); break;
  case OP_GETSTATIC ... OP_PUTFIELD: emit_field_access(e); break;
  case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: emit_call(e); break;
  case OP_NEW ... OP_ANEWARRAY:
  case OP_CHECKCAST ... OP_INSTANCEOF:
  case OP_MULTIANEWARRAY: emit_class_operation(e); break;
  case OP_ARRAYLENGTH: emit_unary(e, I_ARRAY_LENGTH); break;
  case OP_MONITORENTER: emit_consuming(e, (Insn){.op = I_MONITOR_ENTER, .a = operand_slot(e, 0)}, 1); break;
  case OP_MONITOREXIT: emit_consuming(e, (Insn){.op = I_MONITOR_EXIT, .a = operand_slot(e, 0)}, 1); break;
  case OP_ATHROW: emit_consuming(e, (Insn){.op = I_THROW, .a = operand_slot(e, 0)}, 1); break;
  default: (opcode_table[op].pops[1] ? emit_binary : emit_unary)(e, arithmetic_ops[op]);
  }
}
