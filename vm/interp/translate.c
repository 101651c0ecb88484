// The order of translation, and the bytecodes that transfer control. Wherever paths meet, every operand is in
// its home.
#include "vm/interp/translate.h"

#include "common/map.h"
#include "vm/classes/known.h"
#include "vm/classes/loader.h"
#include "vm/interp/stack.h"

// A bci that control can jump to.
typedef struct Label {
  bool translated;
  uint32_t unit;
  uint32_t depth;
  const OperandKind *kinds;
} Label;

// A jump to be filled in: `field` is the unit that holds it, and `from` the instruction's first.
typedef struct Jump {
  uint32_t from, field, target_bci;
  bool logged; // It goes by way of a LOG_JUMP.
} Jump;

typedef struct Translator {
  Emitter emitter;
  Arena arena;
  uint8_t *is_target;
  Label **labels;          // By bci.
  uint32_t lowest_pending; // No label below this bci is reached but untranslated.
  VEC(Jump) jumps;
  uint32_t *starts;
} Translator;

static void find_targets(Translator *tr) {
  const Method *method = tr->emitter.method;
  Bytecode in;
  for (uint32_t bci = 0; bytecode_decode(method->code, method->code_length, bci, &in); bci += in.length) {
    if (opcode_is_branch(in.op) || opcode_is_switch(in.op)) tr->is_target[in.target] = true;
    for (uint32_t i = 0; i < in.case_count; i++) tr->is_target[bytecode_case_target(&in, i)] = true;
    if (in.op == OP_JSR) tr->is_target[bci + in.length] = true;
  }
  for (uint32_t i = 0; i < method->handler_count; i++) tr->is_target[method->handlers[i].handler_bci] = true;
}

// Notes that control gets to `bci` with a stack of the present shape.
static Label *reach(Translator *tr, uint32_t bci) {
  if (tr->labels[bci]) return tr->labels[bci];
  const Emitter *e = &tr->emitter;
  OperandKind *kinds = arena_array(&tr->arena, OperandKind, e->depth);
  for (uint32_t i = 0; i < e->depth; i++) kinds[i] = e->stack[i].kind;
  Label *label = tr->labels[bci] = arena_new(&tr->arena, Label);
  *label = (Label){.depth = e->depth, .kinds = kinds};
  tr->lowest_pending = MIN(tr->lowest_pending, bci);
  return label;
}

static void link_jump(Translator *tr, uint32_t from, uint32_t field, uint32_t target_bci) {
  reach(tr, target_bci);
  vec_push(&tr->jumps, (Jump){from, field, target_bci, false});
}

// For a branch or a switch. Where a goto leads needs no telling.
static void link_choice(Translator *tr, uint32_t from, uint32_t field, uint32_t target_bci) {
  link_jump(tr, from, field, target_bci);
  vec_last(&tr->jumps).logged = tr->emitter.logged;
}

static bool is_backward(const Emitter *e, int32_t target_bci) { return target_bci <= (int32_t)e->in.bci; }

// A frame stopped at a LOOP counts as being at its target.
static void emit_loop(Translator *tr, uint32_t target_bci) {
  Emitter *e = &tr->emitter;
  uint32_t bci = e->in.bci;
  if (e->logged && !e->loop_is_logged) emit(e, (Insn){.op = I_LOG_LOOP, .a = target_bci});
  e->loop_is_logged = false;
  e->in.bci = target_bci;
  emit_stop(e);
  uint32_t from = emit(e, (Insn){.op = I_LOOP, .a = target_bci, .b = e->depth});
  link_jump(tr, from, emit(e, (Insn){0}), target_bci);
  e->in.bci = bci;
}

static void emit_goto(Translator *tr, uint32_t target_bci, bool backward) {
  Emitter *e = &tr->emitter;
  operands_settle(e, e->depth);
  if (!backward) {
    uint32_t from = emit(e, (Insn){.op = I_GOTO});
    link_jump(tr, from, from, target_bci);
    return;
  }
  if (e->exact) emit(e, (Insn){.op = I_NOP}); // The goto's own place, for a debugger.
  emit_loop(tr, target_bci);
}

// `unit` has the operands, and the first op of its family; `condition` counts from there. A backward branch
// is negated to skip over a LOOP, so that one instruction does all the polling and counting.
static void emit_branch(Translator *tr, Insn unit, uint32_t condition, uint32_t popped_slots) {
  Emitter *e = &tr->emitter;
  e->depth -= popped_slots;
  operands_settle(e, e->depth);
  bool backward = is_backward(e, e->in.target);
  unit.op += condition ^ backward;
  bool logs_itself = e->logged && !backward && logged_branch(unit.op) != unit.op;
  if (logs_itself) unit.op = logged_branch(unit.op);
  uint32_t from = emit(e, unit), field = emit(e, (Insn){.jump = 4 + e->logged});
  if (backward)
    emit_loop(tr, e->in.target);
  else if (logs_itself)
    link_jump(tr, from, field, e->in.target);
  else
    link_choice(tr, from, field, e->in.target);
}

static void emit_int_branch(Translator *tr) {
  Emitter *e = &tr->emitter;
  if (e->in.op <= OP_IFLE) {
    emit_branch(tr, (Insn){.op = I_IF_EQ_K, .a = operand_slot(e, 0)}, e->in.op - OP_IFEQ, 1);
    return;
  }
  Insn unit = {.op = I_IF_EQ, .a = operand_slot(e, 1)};
  const Operand *right = operand_at(e, 0);
  if (right->is_constant) unit.op = I_IF_EQ_K;
  unit.imm = right->is_constant ? right->constant.i : 0;
  if (!right->is_constant) unit.b = right->slot;
  emit_branch(tr, unit, e->in.op - OP_IF_ICMPEQ, 2);
}

static void emit_two_slot_branch(Translator *tr, Op family, uint32_t condition, uint32_t slots_each) {
  Emitter *e = &tr->emitter;
  Insn unit = {.op = family, .a = operand_slot(e, 2 * slots_each - 1)};
  unit.b = operand_slot(e, slots_each - 1);
  emit_branch(tr, unit, condition, 2 * slots_each);
}

static bool fuse_long_branch(Translator *tr) {
  Emitter *e = &tr->emitter;
  Bytecode next;
  if (!peek_fusable(e, e->next_bci, &next) || next.op < OP_IFEQ || next.op > OP_IFLE) return false;
  e->in = next;
  e->next_bci += next.length;
  emit_two_slot_branch(tr, I_IF_LONG_EQ, next.op - OP_IFEQ, 2);
  return true;
}

static void emit_switch(Translator *tr) {
  Emitter *e = &tr->emitter;
  const Bytecode in = e->in;
  Insn unit = {.op = in.op == OP_TABLESWITCH ? I_TABLESWITCH : I_LOOKUPSWITCH, .a = operand_slot(e, 0)};
  unit.imm = (int32_t)in.case_count;
  operands_settle(e, --e->depth);
  uint32_t from = emit(e, unit);
  emit(e, (Insn){.target = in.value});
  for (uint32_t i = 0; i < in.case_count; i++) emit(e, (Insn){.target = bytecode_case_key(&in, i)});
  for (uint32_t i = 0; i <= in.case_count; i++) emit(e, (Insn){0});
  for (uint32_t i = 0; i <= in.case_count; i++) {
    int32_t target_bci = i ? bytecode_case_target(&in, i - 1) : in.target;
    if (is_backward(e, target_bci)) {
      e->insns.items[from + 1 + i].jump = (int32_t)(e->insns.count - from);
      emit_loop(tr, target_bci);
    } else {
      link_choice(tr, from, from + 1 + i, target_bci);
    }
  }
}

// A return address carries this, so that ret can refuse a subroutine that has reshaped its caller's stack.
static uint16_t stack_shape(const Emitter *e) {
  uint64_t hash = 0;
  for (uint32_t i = 0; i < e->depth; i++) hash = hash_u64(hash + e->stack[i].kind + 1);
  return (uint16_t)hash;
}

static void emit_subroutine_call(Translator *tr) {
  Emitter *e = &tr->emitter;
  if (e->next_bci < e->method->code_length) reach(tr, e->next_bci);
  push_constant(e, TYPE_INT, int_value((int32_t)((uint32_t)stack_shape(e) << 16 | e->next_bci)));
  emit_goto(tr, e->in.target, is_backward(e, e->in.target));
}

static void emit_return(Emitter *e) {
  const Method *method = e->method;
  if (method->holder == known.Object && method->name == SYM("<init>")) {
    emit_stop(e);
    emit(e, (Insn){.op = I_REGISTER_FINALIZER});
  }
  BasicType type = method->return_type;
  bool narrows = type == TYPE_BYTE || type == TYPE_CHAR || type == TYPE_SHORT;
  bool slowly = narrows || method_is_synchronized(method);
  Operand result = type == TYPE_VOID ? (Operand){.is_constant = true} : *operand_at(e, type_slots(type) - 1);
  if (!slowly && result.is_constant && result.constant.bits <= (type == TYPE_BOOLEAN ? 1 : UINT32_MAX)) {
    if (e->logged) emit_stop(e);
    emit(e, (Insn){.op = e->logged ? I_LOG_RETURN_CONST : I_RETURN_CONST, .imm = result.constant.i});
    return;
  }
  Insn unit = {.op = slowly ? I_RETURN_SLOWLY : type == TYPE_BOOLEAN ? I_RETURN_BOOLEAN : I_RETURN};
  if (type != TYPE_VOID) unit.a = operand_slot(e, type_slots(type) - 1);
  if (e->logged) {
    emit_stop(e);
    uint16_t mask = type == TYPE_BOOLEAN ? 1 : UINT16_MAX;
    emit(e, (Insn){.op = I_LOG_RESULT_INT + logged_width_of(type), .a = unit.a, .b = !slowly, .c = mask});
  }
  if (slowly) emit_stop(e);
  emit(e, unit);
}

// Going to a return is returning, which spares the moves and the jump of `return x ? a : b`.
static bool fuse_return(Emitter *e, uint32_t bci) {
  if (e->exact || !opcode_is_return(e->method->code[bci])) return false;
  e->in = (Bytecode){.op = e->method->code[bci], .bci = bci, .length = 1};
  emit_return(e);
  return true;
}

// Returns whether control goes on to the next bytecode.
static bool translate_bytecode(Translator *tr) {
  Emitter *e = &tr->emitter;
  Opcode op = e->in.op;
  switch (op) {
  case OP_IFEQ ... OP_IF_ICMPLE: emit_int_branch(tr); break;
  case OP_IF_ACMPEQ ... OP_IF_ACMPNE: emit_two_slot_branch(tr, I_IF_SAME, op - OP_IF_ACMPEQ, 1); break;
  case OP_IFNULL ... OP_IFNONNULL:
    emit_branch(tr, (Insn){.op = I_IF_NULL, .a = operand_slot(e, 0)}, op - OP_IFNULL, 1);
    break;
  case OP_GOTO:
    if (is_backward(e, e->in.target) || !fuse_return(e, e->in.target))
      emit_goto(tr, e->in.target, is_backward(e, e->in.target));
    break;
  case OP_JSR: emit_subroutine_call(tr); return false;
  case OP_RET: emit(e, (Insn){.op = I_RET, .a = e->in.index, .b = stack_shape(e)}); break;
  case OP_TABLESWITCH ... OP_LOOKUPSWITCH: emit_switch(tr); break;
  case OP_IRETURN ... OP_RETURN: emit_return(e); break;
  default:
    if (op != OP_LCMP || !fuse_long_branch(tr)) emit_operation(e);
  }
  emit_log_of_store(e);
  return !(opcode_table[op].flags & OPF_ENDS);
}

static bool translate_exactly(Translator *tr) {
  Emitter *e = &tr->emitter;
  uint32_t start = tr->starts[e->in.bci] = e->insns.count;
  emit_stop(e);
  bool goes_on = translate_bytecode(tr);
  if (goes_on) operands_settle(e, e->depth);
  if (e->insns.count == start) emit(e, (Insn){.op = I_NOP});
  return goes_on;
}

// Translates from a label until control ends or joins what is already translated.
static void translate_run(Translator *tr, uint32_t bci) {
  Emitter *e = &tr->emitter;
  Label *label = tr->labels[bci];
  for (e->depth = 0; e->depth < label->depth; e->depth++) {
    OperandKind kind = label->kinds[e->depth];
    e->stack[e->depth] = kind == OPERAND_FILLER ? (Operand){.kind = kind, .is_constant = true}
                                                : (Operand){.kind = kind, .slot = home_of(e, e->depth)};
  }
  for (;;) {
    if (label) {
      label->translated = true;
      label->unit = e->insns.count;
    }
    bytecode_decode(e->method->code, e->method->code_length, bci, &e->in);
    e->next_bci = bci + e->in.length;
    if (!(e->exact ? translate_exactly(tr) : translate_bytecode(tr))) return;
    bci = e->next_bci;
    label = NULL;
    if (!tr->is_target[bci]) continue;
    if (fuse_return(e, bci)) return;
    operands_settle(e, e->depth);
    label = reach(tr, bci);
    if (label->translated) break;
  }
  emit_goto(tr, bci, false);
}

// Only a handler whose range holds reachable code has been verified.
static void reach_handlers(Translator *tr, uint32_t start_bci, uint32_t end_bci) {
  Emitter *e = &tr->emitter;
  for (uint32_t i = 0; i < e->method->handler_count; i++) {
    const ExceptionHandler *handler = &e->method->handlers[i];
    if (handler->end_bci <= start_bci || handler->start_bci >= end_bci) continue;
    e->depth = 0;
    push_slot(e, TYPE_REF, home_of(e, 0));
    reach(tr, handler->handler_bci);
  }
}

static void tag_arguments(Emitter *e) {
  const Method *method = e->method;
  for (uint32_t i = 0; i < method->tag_slots; i++)
    emit(e, (Insn){.op = I_CONST, .a = frame_tag_base(method) + i});
  for (uint32_t slot = 0; method->tag_slots && slot < method->argument_slots; slot++)
    if (argument_is_reference(method, slot)) emit_tag(e, slot, true);
}

static void log_argument(Emitter *e, Insn enter[3], BasicType type, uint32_t slot) {
  LoggedWidth width = logged_width_of(type);
  if (width == LOGGED_INT && enter[0].b < LOGGED_INT_ARGUMENTS)
    enter[1].args[enter[0].b++] = slot;
  else if (width == LOGGED_REF && enter[0].c < LOGGED_REF_ARGUMENTS)
    enter[2].args[enter[0].c++] = slot;
  else
    emit(e, (Insn){.op = I_LOG_INT + width, .a = slot, .b = true});
}

static void log_arguments(Emitter *e) {
  const Method *method = e->method;
  Insn enter[3] = {{.op = I_LOG_ENTER}, {.target = (uint32_t)(uintptr_t)method}};
  uint32_t slot = 0;
  if (!method_is_static(method)) log_argument(e, enter, TYPE_REF, slot++);
  for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_next(at)) {
    log_argument(e, enter, type_of_descriptor(at), slot);
    slot += type_slots(type_of_descriptor(at));
  }
  emit_stop(e);
  for (size_t i = 0; i < COUNT_OF(enter); i++) emit(e, enter[i]);
}

// Returns the unit that the jump goes to.
static uint32_t route_jump(Translator *tr, const Jump *jump) {
  Emitter *e = &tr->emitter;
  uint32_t target = tr->labels[jump->target_bci]->unit;
  if (!jump->logged) return target;
  e->in.bci = e->bcis.items[jump->from];
  return emit(e, (Insn){.op = I_LOG_JUMP, .a = jump->target_bci, .imm = (int32_t)(target - e->insns.count)});
}

static void translate_all(Translator *tr, const Method *method, bool exact, StopObserver *observer) {
  uint32_t length = method->code_length;
  *tr = (Translator){.emitter = {.method = method, .exact = exact, .observer = observer}};
  Emitter *e = &tr->emitter;
  e->logged = method->translations && method->translations->logged;
  e->is_target = tr->is_target = arena_alloc(&tr->arena, length + 1);
  e->stack = arena_array(&tr->arena, Operand, method->max_stack + 1); // swap borrows one.
  e->highest_slot = e->stack_base = frame_stack_base(method);
  vec_reserve(&e->insns, length + 8);
  vec_reserve(&e->bcis, length + 8);
  tr->labels = arena_array(&tr->arena, Label *, length);
  if (exact) tr->starts = memset(arena_array(&tr->arena, uint32_t, length), 0xff, length * sizeof(uint32_t));

  find_targets(tr);
  tag_arguments(e);
  if (e->logged) log_arguments(e);
  reach(tr, 0);
  while (tr->lowest_pending < length) {
    uint32_t bci = tr->lowest_pending++;
    if (!tr->labels[bci] || tr->labels[bci]->translated) continue;
    translate_run(tr, bci);
    reach_handlers(tr, bci, e->next_bci);
  }
  vec_each (jump, &tr->jumps) {
    int32_t distance = (int32_t)(route_jump(tr, jump) - jump->from);
    if (jump->field == jump->from)
      e->insns.items[jump->field].imm = distance;
    else
      e->insns.items[jump->field].jump = distance;
  }
}

static void translator_destroy(Translator *tr) {
  vec_destroy(&tr->emitter.insns);
  vec_destroy(&tr->emitter.bcis);
  vec_destroy(&tr->jumps);
  arena_destroy(&tr->arena);
}

static void *keep(const Method *method, const void *data, size_t size_bytes) {
  return data ? memcpy(loader_alloc(method->holder->owner, size_bytes), data, size_bytes) : NULL;
}

static Code *keep_code(Translator *tr) {
  const Emitter *e = &tr->emitter;
  const Method *method = e->method;
  uint32_t *handler_units =
      method->handler_count ? arena_array(&tr->arena, uint32_t, method->handler_count) : NULL;
  for (uint32_t i = 0; i < method->handler_count; i++) {
    const Label *label = tr->labels[method->handlers[i].handler_bci];
    handler_units[i] = label ? label->unit : NO_UNIT;
  }
  Code code = {.unit_count = e->insns.count, .exact = e->exact};
  code.insns = keep(method, e->insns.items, e->insns.count * sizeof(Insn));
  code.bcis = keep(method, e->bcis.items, e->bcis.count * sizeof(uint16_t));
  code.handler_units = keep(method, handler_units, method->handler_count * sizeof(uint32_t));
  code.starts = keep(method, tr->starts, method->code_length * sizeof(uint32_t));
  return keep(method, &code, sizeof code);
}

Code *translate(const Method *method, bool exact) {
  Translator tr;
  translate_all(&tr, method, exact, NULL);
  Code *code = tr.emitter.highest_slot + FRAME_HEADER_SLOTS <= UINT16_MAX ? keep_code(&tr) : NULL;
  translator_destroy(&tr);
  return code;
}

void translate_observing(const Method *method, bool exact, StopObserver *observer) {
  Translator tr;
  translate_all(&tr, method, exact, observer);
  translator_destroy(&tr);
}
