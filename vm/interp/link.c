#include "vm/interp/link.h"

#include "vm/classes/dispatch.h"
#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/interp/journal.h"
#include "vm/interp/profile.h"
#include "vm/runtime/access.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"

static Method *method_of(const Run *run) { return frame_header(run->slots)->method; }

static Bytecode current_bytecode(const Run *run) {
  const Method *method = method_of(run);
  Bytecode in;
  bytecode_decode(method->code, method->code_length, code_bci(code_at(method, run->pc), run->pc), &in);
  return in;
}

// Traps change only with the world stopped, and threads that race to link an instruction write the same.
static bool rewrite_first(const Run *run, Insn first, Op op) {
  first.op = (journal.active ? logged_store(op) : op) | (first.op & TRAP_BIT);
  store_release(&((Insn *)run->pc)->bits, first.bits);
  return true;
}

static Insn first_unit(const Run *run) { return (Insn){.bits = load_relaxed(&run->pc->bits)}; }

static bool rewrite(const Run *run, Op op, Insn second) {
  store_relaxed(&((Insn *)run->pc)[1].bits, second.bits);
  return rewrite_first(run, first_unit(run), op);
}

// I_NOP where there is no fast form.
static Op put_op(const Field *field) {
  bool is_volatile = (field->access & ACC_VOLATILE) && !journal.active; // One thread runs at a time then.
  switch (field->type) {
  case TYPE_BOOLEAN: return is_volatile ? I_PUT_VOLATILE_BOOLEAN : I_PUT_BOOLEAN;
  case TYPE_BYTE: return is_volatile ? I_NOP : I_PUT_BYTE;
  case TYPE_CHAR:
  case TYPE_SHORT: return is_volatile ? I_NOP : I_PUT_SHORT;
  case TYPE_LONG:
  case TYPE_DOUBLE: return is_volatile ? I_PUT_VOLATILE_LONG : I_PUT_LONG;
  case TYPE_REF: return is_volatile ? I_PUT_VOLATILE_REF : I_PUT_REF;
  default: return is_volatile ? I_PUT_VOLATILE_INT : I_PUT_INT;
  }
}

static bool link_instance_field(Thread *t, Run *run, const Field *field, bool is_put) {
  Insn first = first_unit(run);
  Op op = is_put ? put_op(field) : I_GET_BYTE + load_width_of(field->type);
  if (op != I_NOP && field->offset <= UINT16_MAX) {
    first.c = field->offset;
    return rewrite_first(run, first, op);
  }
  Object *object = run->slots[first.b].ref;
  if (!object) return throw_null_pointer(t);
  if (is_put)
    field_set(field, object, run->slots[first.a]);
  else
    run->slots[first.a] = field_get(field, object);
  return false;
}

static bool link_static_field(Thread *t, Run *run, const Field *field, bool is_put) {
  if (!class_initialize(t, field->holder)) return false;
  Insn first = first_unit(run);
  if (!class_is_initialized(field->holder)) {
    if (is_put)
      field_set(field, NULL, run->slots[first.a]);
    else
      run->slots[first.a] = field_get(field, NULL);
    return false;
  }
  Op op = I_GET_STATIC_BYTE + load_width_of(field->type);
  if (is_put) {
    op = put_op(field);
    if (op < I_PUT_INT || op > I_PUT_REF) return rewrite(run, I_PUT_STATIC, (Insn){.bits = (uintptr_t)field});
    op += I_PUT_STATIC_INT - I_PUT_INT;
  }
  store_relaxed(&((Insn *)run->pc)[1].handle, field->holder->mirror);
  first.imm = (int32_t)field->offset;
  return rewrite_first(run, first, op);
}

static bool link_field(Thread *t, Run *run, const Bytecode *in) {
  const Field *field = resolve_field(t, method_of(run), in);
  bool is_put = in->op == OP_PUTFIELD || in->op == OP_PUTSTATIC;
  return field && (field_is_static(field) ? link_static_field : link_instance_field)(t, run, field, is_put);
}

static bool link_loadable(Thread *t, Run *run, const Bytecode *in) {
  Constant constant = {0};
  if (!resolve_constant(t, method_of(run)->pool, in->index, &constant)) return false;
  if (constant.handle) return rewrite(run, I_CONST_HANDLE, (Insn){.handle = constant.handle});
  return rewrite(run, I_CONST_WIDE, (Insn){.value = constant.value});
}

static bool produce(const Run *run, Object *object) {
  if (object) run->slots[run->pc->a] = ref_value(object);
  return false;
}

static bool link_class(Thread *t, Run *run, const Bytecode *in) {
  // JVMS 6.5: testing null does not resolve the class.
  if ((in->op == OP_CHECKCAST || in->op == OP_INSTANCEOF) && !run->slots[run->pc->b].ref) {
    if (in->op == OP_INSTANCEOF) run->slots[run->pc->a] = int_value(false);
    return false;
  }
  if (in->op == OP_NEWARRAY)
    return rewrite(run, I_NEW_ARRAY, (Insn){.cls = class_of_primitive_array(type_of_array_code(in->index))});
  Class *cls = resolve_class(t, method_of(run)->pool, in->index);
  if (cls && in->op == OP_ANEWARRAY) cls = class_array_of(t, cls);
  if (!cls) return false;
  switch (in->op) {
  case OP_CHECKCAST: return rewrite(run, I_CHECKCAST, (Insn){.cls = cls});
  case OP_INSTANCEOF: return rewrite(run, I_INSTANCEOF, (Insn){.cls = cls});
  case OP_ANEWARRAY: return rewrite(run, I_NEW_ARRAY, (Insn){.cls = cls});
  case OP_NEW: {
    Object *object = instance_new(t, cls, JAVA_LANG "InstantiationError");
    if (object && class_is_initialized(cls)) rewrite(run, I_NEW, (Insn){.cls = cls});
    return produce(run, object);
  }
  default: {
    int32_t lengths[UINT8_MAX];
    for (int32_t i = 0; i < in->value; i++) lengths[i] = run->slots[run->pc->b + i].i;
    return produce(run, array_new_nested(t, cls, lengths, in->value));
  }
  }
}

bool link_instruction(Thread *t, Run *run) {
  Bytecode in = current_bytecode(run);
  if (in.op == OP_LDC) return link_loadable(t, run, &in);
  return in.op >= OP_GETSTATIC && in.op <= OP_PUTFIELD ? link_field(t, run, &in) : link_class(t, run, &in);
}

static Insn call_unit(const void *key, const void *target) {
  return (Insn){.key = (uint32_t)(uintptr_t)key, .target = (uint32_t)(uintptr_t)target};
}

static Method *link_static_call(Thread *t, Run *run, const CallTarget *target) {
  Method *method = target->method;
  if (!class_initialize(t, method->holder)) return NULL;
  if (!target->appendix) {
    if (class_is_initialized(method->holder)) rewrite(run, I_CALL_STATIC, call_unit(NULL, method));
    return method;
  }
  Handle *appendix = loader_alloc(method_of(run)->holder->owner, sizeof *appendix);
  *appendix = target->appendix;
  rewrite(run, I_CALL_APPENDIX, call_unit(appendix, method));
  return NULL;
}

// A call goes from unlinked, to one cached class, to any. A thread that still runs it as CALL_CACHED finds no
// class in the last form's key, and comes here.
static void advance_call(const Run *run, const CallTarget *target, Class *receiver, Method *selected) {
  const Method *caller = method_of(run);
  LOCK_SCOPE(&code_lock);
  Op op = insn_op(run->pc);
  if (op == I_LINK_CALL && class_outlives(receiver, caller->holder->owner)) {
    rewrite(run, I_CALL_CACHED, call_unit(receiver, selected));
    return;
  }
  Class *first = op == I_CALL_CACHED ? (Class *)(uintptr_t)run->pc[1].key : NULL;
  if ((op != I_LINK_CALL && op != I_CALL_CACHED) || first == receiver) return;
  bool by_vtable = target->dispatches && !target->receiver_bound && target->method->vtable_index >= 0;
  CallSite *site = !by_vtable || compiler.method_is_hot ? call_site_new(caller, target, first) : NULL;
  if (by_vtable)
    rewrite(run, I_CALL_VIRTUAL, call_unit((void *)(uintptr_t)target->method->vtable_index, site));
  else
    rewrite(run, I_CALL_INTERFACE, call_unit(target->method, site));
}

static Object *receiver_of(const Run *run) { return run->slots[run->pc[2].args[0]].ref; }

Method *link_call(Thread *t, Run *run) {
  Bytecode in = current_bytecode(run);
  CallTarget target = {0};
  if (!resolve_call(t, method_of(run), &in, &target)) return NULL;
  Method *method = target.method;
  if (method_is_static(method)) return link_static_call(t, run, &target);
  if (!target.dispatches && !target.receiver_bound) {
    bool is_object_init = method->holder == known.Object && method->name == SYM("<init>");
    rewrite(run, is_object_init ? I_OBJECT_INIT : I_CALL_DIRECT, call_unit(NULL, method));
    return NULL;
  }
  if (!receiver_of(run)) {
    throw_null_pointer(t);
    return NULL;
  }
  Class *receiver = object_class(receiver_of(run));
  if (target.receiver_bound && !class_is_subtype(receiver, target.receiver_bound)) {
    throw_receiver_bound(t, receiver, target.receiver_bound, in.op == OP_INVOKESPECIAL);
    return NULL;
  }
  Method *selected = target.dispatches ? method_select(t, receiver, method) : method;
  if (!selected) return NULL;
  advance_call(run, &target, receiver, selected);
  // The new form runs the call if it has a profile to keep.
  return insn_op(run->pc) == I_CALL_CACHED ? selected : NULL;
}

Method *link_interface_miss(Thread *t, Run *run) {
  Method *resolved = (Method *)(uintptr_t)run->pc[1].key;
  const CallSite *site = (CallSite *)(uintptr_t)run->pc[1].target;
  Class *receiver = object_class(receiver_of(run));
  if (site->receiver_bound && !class_is_subtype(receiver, site->receiver_bound))
    return link_call(t, run); // Throws.
  return site->dispatches ? method_select(t, receiver, resolved) : resolved;
}
