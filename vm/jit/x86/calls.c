// Machine code for calls, and for what calls the run-time system when its fast path fails.
#include "vm/classes/dispatch.h"
#include "vm/jit/x86/emitter.h"
#include "vm/jit/x86/stubs.h"
#include "vm/runtime/upcalls.h"

// ---- Calls

static Operand argument_place(const Node *call, uint32_t index, uint32_t *integers, uint32_t *floats) {
  if (passes_all_in_frame(call)) return frame_word(FIRST_ARGUMENT_WORD + index);
  if (call->op == NODE_CALL_LEAF)
    return in_reg(type_is_floating(call->inputs[index]->type) ? XMM0 + (*floats)++
                                                              : c_argument_registers[(*integers)++]);
  if (index-- == 0) return in_reg(RAX);
  return index < REGISTER_ARGUMENTS ? in_reg(argument_registers[index])
                                    : frame_word(FIRST_ARGUMENT_WORD + index - REGISTER_ARGUMENTS);
}

static void pass_arguments(Emitter *e, const Node *call, uint32_t destroyed) {
  registers_save(e, destroyed);
  Moves moves = {0};
  for (uint32_t i = 0, integers = 0, floats = 0; i < call->input_count; i++)
    if (call->inputs[i]) moves_add(e, &moves, argument_place(call, i, &integers, &floats), call->inputs[i]);
  moves_emit(e, &moves);
  registers_forget(e, destroyed);
}

static void take_result(Emitter *e, Node *call) {
  if (!call->use_count) return;
  bool floating = type_is_floating(call->type), from_c = call->op == NODE_CALL_LEAF;
  if (floating && !from_c) asm_move(e->a, XMM0, in_reg(RAX));
  if (call->type == TYPE_INT)
    asm_op(e->a, from_c && call->access == TYPE_BOOLEAN ? X_LOAD_U8 : X_LOAD, RAX, in_reg(RAX));
  define_in(e, call, floating ? XMM0 : RAX);
}

static SiteKind kind_of_call(const Node *call) {
  return call->flags & REPEATABLE ? SITE_REPEATABLE_CALL
         : call->type == TYPE_REF ? SITE_CALL_FOR_REFERENCE
                                  : SITE_CALL;
}

// The result goes to a word that has no other use between safepoints.
static void call_kernel(Emitter *e, const Node *node) {
  Assembler *a = e->a;
  asm_op(a, X_LEA | WIDE, RDI, frame_word(FIRST_ARGUMENT_WORD));
  asm_op(a, X_LEA | WIDE, RSI, frame_word(DISPLACED_RETURN_WORD));
  asm_call_c(a, node->function);
  asm_alu_imm(a, ALU_CMP, BYTES, in_reg(RAX), false);
  asm_jump(a, CC_EQ, &trap_add(e, node)->entry);
  if (node->use_count) asm_move(a, RAX, frame_word(DISPLACED_RETURN_WORD));
}

void emit_call(Emitter *e, Node *node) {
  Assembler *a = e->a;
  bool is_leaf = !(node_traits[node->op] & MAY_COLLECT);
  pass_arguments(e, node, is_leaf ? ALL_REGISTERS & ~PRESERVED_BY_C : ALL_REGISTERS);
  if (node->op == NODE_CALL_KERNEL) {
    call_kernel(e, node);
  } else if (node->op == NODE_CALL_LEAF) {
    asm_call_c(a, node->function);
  } else if (node->op == NODE_CALL_BUILTIN) {
    // native_call is a builtin with a third argument.
    if (node->function == native_call) asm_move_imm(a, RDX, (uintptr_t)node->state->method);
    asm_move_imm(a, RAX, (uintptr_t)node->function);
    asm_call_to(a, stubs.call_builtin);
  } else {
    asm_op(a, X_INDIRECT, INDIRECT_CALL, at(RAX, offsetof(Method, compiled_entry)));
  }
  if (!is_leaf) site_add_call(e, node, kind_of_call(node));
  take_result(e, node);
}

void emit_throw(Emitter *e, const Node *node) {
  asm_spill(e->a, THREAD_FIELD(exception), use(e, node->inputs[0]));
  registers_save(e, ALL_REGISTERS);
  registers_forget(e, ALL_REGISTERS);
  asm_call_to(e->a, stubs.unwind);
  site_add_call(e, node, node->flags & FIRST_THROW ? SITE_THROW : SITE_CALL);
}

// As itable_lookup.
void emit_select_method(Emitter *e, Node *node) {
  Assembler *a = e->a;
  const Method *resolved = (const Method *)node->inputs[1]->constant.bits;
  Reg cls = use(e, node->inputs[0]), table = temporary(e, TYPE_LONG), result = define_fresh(e, node);
  SlowPath *slow = slow_path_add(e, node, SITE_SELECT);
  slow->site.result_register = result;
  for (uint32_t i = 0; i < 2; i++) slow->site.operands[i] = location_of(e, node->inputs[i]);
  Label probe = {0};
  asm_move(a, table, at(cls, offsetof(Class, itable)));
  asm_move_imm(a, SCRATCH, itable_home(resolved) - 1);
  asm_bind(a, &probe);
  asm_alu_imm(a, ALU_ADD, 0, in_reg(SCRATCH), 1);
  asm_alu(a, ALU_AND, 0, SCRATCH, at(table, offsetof(Itable, mask)));
  asm_move(a, result, at_indexed(table, SCRATCH, 3, offsetof(Itable, entries)));
  asm_op(a, X_TEST, result, in_reg(result));
  asm_jump(a, CC_EQ, &slow->entry);
  asm_alu_imm(a, ALU_CMP, 0, in_reg(result), (intptr_t)resolved);
  asm_jump(a, CC_NE, &probe);
  asm_shift_imm(a, SHIFT_SHR, WIDE, result, 32);
  asm_bind(a, &slow->resume);
}

// ---- Allocation

static void store_int(Emitter *e, Operand to, Node *value) {
  if (node_is_constant(value))
    asm_store_imm(e->a, 0, to, value->constant.i);
  else
    asm_op(e->a, X_STORE, info_of(e, value)->reg, to);
}

// Leaves in SCRATCH the end of a new object that would start at `object`.
static void compute_end(Emitter *e, const Node *node, Reg object) {
  const Node *length = node->op == NODE_NEW_ARRAY ? node->inputs[0] : NULL;
  if (!length || node_is_constant(length)) {
    // No buffer is as large as the cap.
    size_t size_bytes =
        length ? array_bytes(node->shift, (uint32_t)length->constant.i) : node->cls->instance_bytes;
    asm_op(e->a, X_LEA | WIDE, SCRATCH, at(object, (int64_t)MIN(size_bytes, INT32_MAX)));
    return;
  }
  int64_t header_bytes = (int64_t)array_offset(node->shift, 0);
  asm_op(e->a, X_LEA | WIDE, SCRATCH,
         at_indexed(object, info_of(e, length)->reg, node->shift, header_bytes + OBJECT_ALIGNMENT - 1));
  asm_alu_imm(e->a, ALU_AND, WIDE, in_reg(SCRATCH), -OBJECT_ALIGNMENT);
}

// As tlab_allocate.
void emit_allocation(Emitter *e, Node *node) {
  Assembler *a = e->a;
  bool is_array = node->op == NODE_NEW_ARRAY;
  for (uint32_t i = 0; i < node->input_count; i++)
    if (!node_is_constant(node->inputs[i])) use(e, node->inputs[i]);
  Reg object = define_fresh(e, node);
  SlowPath *slow = slow_path_add(e, node, is_array ? SITE_NEW_ARRAY : SITE_NEW);
  slow->site.result_register = object;
  slow->site.allocated_class = (uint32_t)(uintptr_t)node->cls;
  for (uint32_t i = 0; i < node->input_count; i++) slow->site.operands[i] = location_of(e, node->inputs[i]);

  asm_move(a, object, THREAD_FIELD(tlab.next));
  compute_end(e, node, object);
  asm_alu(a, ALU_CMP, WIDE, SCRATCH, THREAD_FIELD(tlab.limit));
  asm_jump(a, CC_ABOVE, &slow->entry);
  asm_spill(a, THREAD_FIELD(tlab.next), SCRATCH);
  if (is_array) {
    store_int(e, at(object, ARRAY_LENGTH_OFFSET), node->inputs[0]);
    store_int(e, at(object, 0), node->inputs[1]);
  } else {
    asm_store_imm(a, 0, at(object, 0), (intptr_t)node->cls);
  }
  asm_bind(a, &slow->resume);
}

// ---- Monitors

void emit_monitor(Emitter *e, Node *node) {
  claim(e, RAX);
  claim(e, R10);
  load_value(e, SCRATCH, node->inputs[0]);
  asm_call_to(e->a, node->op == NODE_LOCK ? stubs.lock : stubs.unlock);
  if (node->op == NODE_UNLOCK) return;
  SlowPath *slow = slow_path_add(e, node, SITE_LOCK);
  slow->site.operands[0] = location_of(e, node->inputs[0]);
  asm_jump(e->a, CC_NE, &slow->entry);
  asm_bind(e->a, &slow->resume);
}
