#include "vm/interp/execute.h"

#include "vm/classes/dispatch.h"
#include "vm/classes/polymorphic.h"
#include "vm/heap/heap.h"
#include "vm/interp/callouts.h"
#include "vm/interp/journal_format.h"
#include "vm/interp/link.h"
#include "vm/interp/profile.h"
#include "vm/runtime/arithmetic.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/monitor.h"

#include <math.h>

static inline Value decoded_value(Ref ref) { return ref_value(ref_decode(ref)); }

static inline void store_reference(Object *object, size_t offset, const Object *value) {
  store_release((Ref *)object_at(object, offset), ref_encode(value));
  barrier_after_store(object_at(object, offset));
}

static inline const Insn *lookup_case(const Insn *pc, int32_t key) {
  const Insn *cases = pc + 2;
  for (uint32_t count = pc->imm; count > 1;) {
    uint32_t half = count / 2;
    cases += (int32_t)cases[half].target <= key ? half : 0;
    count -= half;
  }
  return pc->imm && (int32_t)cases->target == key ? cases : pc + 1;
}

static inline int32_t take_case(const Insn *pc, const Insn *chosen) {
  ((Insn *)chosen)[pc->imm + 1].bits++;
  return chosen->jump;
}

#define A slots[pc->a]
#define B slots[pc->b]
#define C slots[pc->c]
#define AT(Type, object, offset) ((Type *)object_at(object, offset))
#define LOW(Type, address) ((Type *)(uintptr_t)(address))

#define DISPATCH() goto *table[load_acquire(&pc->op)]
#define NEXT(units) \
  pc += (units);    \
  DISPATCH()
// Runs the instruction without telling the debugger, which has already heard of it.
#define PROCEED() goto *plain[insn_op(pc)]

// Around everything that may safepoint or walk the stack.
#define SAVE() (run.slots = slots, run.pc = pc)
#define RESTORE() (pc = run.pc, table = t->stepping | t->frame_action ? watched : plain)
#define CALL_OUT(...)                      \
  SAVE();                                  \
  __VA_ARGS__;                             \
  if (UNLIKELY(t->exception)) goto thrown; \
  RESTORE()
#define THROW(...) \
  {                \
    SAVE();        \
    __VA_ARGS__;   \
    goto thrown;   \
  }

#define NON_NULL(name, value) \
  Object *name = (value).ref; \
  if (UNLIKELY(!name)) goto null_pointer

// Declares `array` and `index` from slots b and c.
#define ARRAY_ELEMENT() \
  NON_NULL(array, B);   \
  uint32_t index = C.i; \
  if (UNLIKELY(index >= (uint32_t)array_length(array))) goto bad_index
#define ELEMENT(Type) (AT(Type, array, sizeof(Type) == 8 ? WIDE_ARRAY_BASE : ARRAY_BASE) + index)

#define BRANCH(condition)      \
  if (condition) {             \
    ((Insn *)pc)[1].taken++;   \
    NEXT(pc[1].jump);          \
  }                            \
  ((Insn *)pc)[1].not_taken++; \
  NEXT(2)

#define POP_FRAME() (pc = frame_header(slots)->caller_pc, slots = frame_header(slots)->caller_slots)
#define RETURN(value) \
  result = (value);   \
  POP_FRAME();        \
  A = result;         \
  NEXT(CALL_UNITS)

#define ENTER()                                                                            \
  frame_header(slots)->method = method;                                                    \
  if (UNLIKELY(--method->countdown < 0 || (char *)slots > t->frames_limit)) goto entering; \
  pc = load_acquire(&method->entry);                                                       \
  DISPATCH()

// Copies four arguments whether there are so many or not, which is faster than counting them.
#define CALL()                                                                   \
  {                                                                              \
    Value *callee = slots + pc->b;                                               \
    for (int i = 0; i < INLINE_ARGUMENTS; i++) callee[i] = slots[pc[2].args[i]]; \
    if (UNLIKELY(pc->c > INLINE_ARGUMENTS)) goto call_with_many_arguments;       \
    frame_header(callee)->caller_slots = slots;                                  \
    frame_header(callee)->caller_pc = pc;                                        \
    slots = callee;                                                              \
    ENTER();                                                                     \
  }
#define RECEIVER slots[pc[2].args[0]]

// clang-format off
Value execute(Thread *t, Value *slots, const Insn *pc, Start start) {
  static const void *const plain[2 * TRAP_BIT] = {
#define INSN(name, units) [I_##name] = &&name,
      ALL_INSNS
#undef INSN
      [TRAP_BIT ... 2 * TRAP_BIT - 1] = &&debug};
  static const void *const watched[2 * TRAP_BIT] = {[0 ... 2 * TRAP_BIT - 1] = &&debug};

  const void *const *table;
  Method *method;
  Value result = NO_VALUE;
  Run run = {{&interpreted_activation, t->activation}, slots, pc};
  t->activation = &run.activation;
  RESTORE();
  if (start != START_CALL && hooks.frames_resumed) {
    hooks.frames_resumed(t);
    if (!t->exception) start = START_AT_PC;
  }
  if (start == START_THROWING) goto thrown;
  if (start == START_UNWINDING) goto compiled_code_returned;
  if (start == START_AT_PC) DISPATCH();
  method = frame_header(slots)->method;
  ENTER();

EXIT:
  t->activation = run.activation.previous;
  return slots[0];

  // ---- Values

NOP:          NEXT(1);
MOVE:         A = B; NEXT(1);
CONST:        A = int_value(pc->imm); NEXT(1);
CONST_WIDE:   A = pc[1].value; NEXT(2);
CONST_HANDLE: A = ref_value(*pc[1].handle); NEXT(2);
IADD_SMALL:   A = int_value(B.i + (int16_t)pc->c); NEXT(1);
TAG_LOCAL: {
  uint64_t *tags = &slots[pc->b + pc->a / 64].bits;
  *tags = (*tags & ~((uint64_t)1 << pc->a % 64)) | (uint64_t)pc->c << pc->a % 64;
  NEXT(1);
}

#define BINARY(label, units, right, check, result_type, x_type, y_type, expression) \
  label: {                                      \
    __auto_type x = B.x_type;                   \
    __auto_type y = (right).y_type;             \
    check;                                      \
    A = result_type##_value(expression);        \
    NEXT(units);                                \
  }
#define X(name, ...) BINARY(name, 1, C, , __VA_ARGS__) BINARY(name##_K, 2, pc[1].value, , __VA_ARGS__)
  BINARY_INSNS(X)
#undef X
#define NON_ZERO if (UNLIKELY(!y)) goto divide_by_zero
#define X(name, ...) BINARY(name, 1, C, NON_ZERO, __VA_ARGS__) BINARY(name##_K, 2, pc[1].value, NON_ZERO, __VA_ARGS__)
  DIVIDING_INSNS(X)
#undef X
#define X(name, result_type, x_type, expression) \
  name: {                                        \
    __auto_type x = B.x_type;                    \
    A = result_type##_value(expression);         \
    NEXT(1);                                     \
  }
  UNARY_INSNS(X)
#undef X

  // ---- Control

#define X(name, operator)                      \
  IF_##name:      BRANCH(A.i operator B.i);     \
  IF_##name##_K:  BRANCH(A.i operator pc->imm); \
  IF_LONG_##name: BRANCH(A.j operator B.j);
  CONDITIONS(X)
#undef X
IF_SAME:     BRANCH(A.ref == B.ref);
IF_NOT_SAME: BRANCH(A.ref != B.ref);
IF_NULL:     BRANCH(!A.ref);
IF_NOT_NULL: BRANCH(A.ref);
GOTO:        NEXT(pc->imm);

IINC_LOOP:
  A = int_value(A.i + pc->imm);
  pc++;
LOOP:
  if (UNLIKELY(--((Insn *)pc)[1].countdown < 0 || load_relaxed(&t->poll))) goto looping;
  NEXT(pc[1].jump);
looping: {
  const Insn *loop = pc;
  CALL_OUT(void *code = callout_count_loop(t, &run));
  if (pc != loop) DISPATCH();
  if (!code) { NEXT(pc[1].jump); }
  Value *taken_over = slots;
  POP_FRAME();
  SAVE();
  result = compiler.enter(t, frame_header(taken_over)->method, code, taken_over, taken_over);
  goto compiled_code_returned;
}

TABLESWITCH: {
  uint32_t index = (uint32_t)A.i - pc[1].target;
  NEXT(take_case(pc, pc + (index < (uint32_t)pc->imm ? (size_t)index + 2 : 1)));
}
LOOKUPSWITCH: NEXT(take_case(pc, lookup_case(pc, A.i)));
RET: {
  CALL_OUT(const Insn *target = callout_ret(t, &run));
  pc = target;
  DISPATCH();
}

RETURN:         RETURN(A);
RETURN_CONST:   RETURN(int_value(pc->imm));
RETURN_BOOLEAN: RETURN(int_value(A.i & 1));
RETURN_SLOWLY:
  CALL_OUT(result = callout_return(t, slots, A));
  RETURN(result);

  // ---- Fields and arrays. Every load acquires, which is free on x86-64, so volatile ones need no forms of their own.

#define X(name, Type, result_type)                                                   \
  ALOAD_##name: {                                                                    \
    ARRAY_ELEMENT();                                                                 \
    A = result_type##_value(load_relaxed(ELEMENT(Type)));                            \
    NEXT(1);                                                                         \
  }                                                                                  \
  GET_##name: {                                                                      \
    NON_NULL(object, B);                                                             \
    A = result_type##_value(load_acquire(AT(Type, object, pc->c)));                  \
    NEXT(1);                                                                         \
  }                                                                                  \
  GET_STATIC_##name:                                                                 \
    A = result_type##_value(load_acquire(AT(Type, *pc[1].handle, (uint32_t)pc->imm))); \
    NEXT(2);
  LOAD_WIDTHS(X)
#undef X

ARRAY_LENGTH: { NON_NULL(array, B); A = int_value(array_length(array)); NEXT(1); }
ASTORE_SHORT: { ARRAY_ELEMENT(); store_relaxed(ELEMENT(int16_t), A.i); NEXT(1); }
ASTORE_INT:   { ARRAY_ELEMENT(); store_relaxed(ELEMENT(int32_t), A.i); NEXT(1); }
ASTORE_LONG:  { ARRAY_ELEMENT(); store_relaxed(ELEMENT(int64_t), A.j); NEXT(1); }
ASTORE_BYTE: {
  ARRAY_ELEMENT();
  store_relaxed(ELEMENT(int8_t), A.i & (object_class(array)->element_type == TYPE_BOOLEAN ? 1 : -1));
  NEXT(1);
}
ASTORE_REF: {
  ARRAY_ELEMENT();
  Object *value = A.ref;
  if (value && UNLIKELY(!class_is_subtype(object_class(value), object_class(array)->component)))
    THROW(throw_array_store(t, object_class(value)))
  store_reference(array, array_offset(2, index), value);
  NEXT(1);
}

#define PUT(store, Type, value) { NON_NULL(object, B); store(AT(Type, object, pc->c), value); NEXT(1); }
PUT_BOOLEAN:          PUT(store_relaxed, int8_t, A.i & 1)
PUT_BYTE:             PUT(store_relaxed, int8_t, A.i)
PUT_SHORT:            PUT(store_relaxed, int16_t, A.i)
PUT_INT:              PUT(store_relaxed, int32_t, A.i)
PUT_LONG:             PUT(store_relaxed, int64_t, A.j)
PUT_VOLATILE_BOOLEAN: PUT(store_ordered, int8_t, A.i & 1)
PUT_VOLATILE_INT:     PUT(store_ordered, int32_t, A.i)
PUT_VOLATILE_LONG:    PUT(store_ordered, int64_t, A.j)
PUT_REF:              { NON_NULL(object, B); store_reference(object, pc->c, A.ref); NEXT(1); }
PUT_VOLATILE_REF:     { NON_NULL(object, B); store_reference(object, pc->c, A.ref); fence_full(); NEXT(1); }
PUT_STATIC_INT:       store_relaxed(AT(int32_t, *pc[1].handle, (uint32_t)pc->imm), A.i); NEXT(2);
PUT_STATIC_LONG:      store_relaxed(AT(int64_t, *pc[1].handle, (uint32_t)pc->imm), A.j); NEXT(2);
PUT_STATIC_REF:       store_reference(*pc[1].handle, (uint32_t)pc->imm, A.ref); NEXT(2);
PUT_STATIC:           SAVE(); field_set(LOW(Field, pc[1].bits), NULL, A); NEXT(2);

  // ---- Objects

NEW: {
  Class *cls = pc[1].cls;
  Object *object = tlab_allocate(t, cls->instance_bytes);
  if (LIKELY(object)) {
    store_release(&object->class_word, (uint32_t)(uintptr_t)cls);
  } else {
    CALL_OUT(object = heap_allocate(t, cls));
  }
  A = ref_value(object);
  NEXT(2);
}
NEW_ARRAY:
  CALL_OUT(result = ref_value(heap_allocate_array(t, pc[1].cls, B.i)));
  A = result;
  NEXT(2);
CHECKCAST:
  if (!B.ref) ((Insn *)pc)[1].target = true; // For profile_cast_saw_no_null.
  else if (UNLIKELY(!class_is_subtype(object_class(B.ref), LOW(Class, pc[1].key))))
    THROW(throw_class_cast(t, object_class(B.ref), LOW(Class, pc[1].key)))
  NEXT(2);
INSTANCEOF:
  A = int_value(object_is_a(B.ref, pc[1].cls));
  NEXT(2);
MONITOR_ENTER: {
  NON_NULL(object, A);
  if (UNLIKELY(!monitor_try_enter(t, object, slots))) { CALL_OUT(monitor_enter(t, object, slots)); }
  NEXT(1);
}
MONITOR_EXIT: {
  NON_NULL(object, A);
  if (UNLIKELY(!monitor_try_exit(t, object)) && !monitor_exit(t, object)) THROW(throw_illegal_monitor_state(t))
  NEXT(1);
}
OBJECT_INIT:
  if (UNLIKELY(object_class(RECEIVER.ref)->flags & CLASS_FINALIZABLE || table != plain)) goto CALL_DIRECT;
  NEXT(CALL_UNITS);
REGISTER_FINALIZER:
  if (object_class(slots[0].ref)->flags & CLASS_FINALIZABLE) { CALL_OUT(object_register_finalizer(t, &slots[0].ref)); }
  NEXT(1);

LINK_FIELD:
LINK_CONSTANT: {
  CALL_OUT(bool rewritten = link_instruction(t, &run));
  if (rewritten) PROCEED();
  NEXT(insn_units(pc));
}

  // ---- Calls

LINK_CALL:
  CALL_OUT(method = link_call(t, &run));
  if (!method) PROCEED();
  CALL()
CALL_APPENDIX:
  method = LOW(Method, pc[1].target);
  result = ref_value(**LOW(Handle, pc[1].key));
  for (uint32_t i = 0; i < pc->c; i++)
    slots[pc->b + i] = slots[i < INLINE_ARGUMENTS ? pc[2].args[i] : pc->b - FRAME_HEADER_SLOTS - pc->c + i];
  slots[pc->b + pc->c] = result;
  goto push_frame;
call_with_many_arguments:
  for (Value *arg = slots + pc->b + INLINE_ARGUMENTS; arg < slots + pc->b + pc->c; arg++)
    arg->bits = load_relaxed(&arg[-FRAME_HEADER_SLOTS - pc->c].bits); // As an atomic, so that it stays a loop.
push_frame:
  *frame_header(slots + pc->b) = (FrameHeader){slots, pc, method};
  slots += pc->b;
  ENTER();
CALL_STATIC:
  method = LOW(Method, pc[1].target);
  CALL()
CALL_DIRECT:
  if (UNLIKELY(!RECEIVER.ref)) goto null_pointer;
  method = LOW(Method, pc[1].target);
  CALL()
CALL_CACHED: {
  NON_NULL(receiver, RECEIVER);
  Insn cache = {.bits = load_relaxed(&pc[1].bits)};
  if (UNLIKELY(receiver->class_word != cache.key)) goto LINK_CALL;
  method = LOW(Method, cache.target);
  CALL()
}
CALL_VIRTUAL: {
  NON_NULL(receiver, RECEIVER);
  method = object_class(receiver)->vtable[pc[1].key];
  if (pc[1].target) call_site_count(LOW(CallSite, pc[1].target), object_class(receiver));
  CALL()
}
CALL_INTERFACE: {
  NON_NULL(receiver, RECEIVER);
  Class *cls = object_class(receiver);
  CallSite *site = LOW(CallSite, pc[1].target);
  if (site->profiled) call_site_count(site, cls);
  method = itable_lookup(cls, LOW(Method, pc[1].key));
  if (UNLIKELY(!method || (site->receiver_bound && !(site->dispatches && class_is_subtype(cls, site->receiver_bound))))) {
    CALL_OUT(method = link_interface_miss(t, &run));
  }
  CALL()
}

  // ---- Ways into a method

entering:
  if ((char *)slots > t->frames_limit) {
    POP_FRAME();
    THROW(throw_stack_overflow(t))
  }
  pc = code_entering;
  CALL_OUT(callout_count_call(t, method));
  pc = load_acquire(&frame_header(slots)->method->entry);
  // Now and then the bytecode runs in place of an intrinsic, so that the compiler has a profile of it.
  if (pc->op == I_ENTER_INTRINSIC && method->translations->wants_profile) goto interpreted;
  DISPATCH();
ENTER_UNTRANSLATED:
  CALL_OUT(callout_translate(t, frame_header(slots)->method));
interpreted:
  pc = code_interpreted_entry(frame_header(slots)->method);
  DISPATCH();
ENTER_SYNCHRONIZED:
  CALL_OUT(callout_lock(t, slots));
  method = frame_header(slots)->method;
  if (UNLIKELY(!method->translations->body)) code_for_calls(method); // Its traps were cleared while it waited.
  pc = load_acquire(&method->translations->body);
  DISPATCH();
ENTER_NATIVE:
  CALL_OUT(result = callout_native(t, slots));
  RETURN(result);
ENTER_INTRINSIC: {
  Value computed;
  const struct Translation *translation = frame_header(slots)->method->translations;
  bool allowed = LIKELY(table == plain) ? !(hooks.heap_write && translation->intrinsic_writes) : translation->always_intrinsic;
  if (LIKELY(allowed && translation->intrinsic(slots, &computed))) { RETURN(computed); }
  if (!translation->use_compiled) goto interpreted;
}
ENTER_COMPILED: {
  if (UNLIKELY(t->stepping | journal.active)) goto interpreted;
  Value *args = slots;
  POP_FRAME();
  SAVE();
  result = compiler.enter(t, frame_header(args)->method, NULL, args, args);
}
compiled_code_returned:
  if (UNLIKELY(t->exception)) {
    if (!callout_unwind(t, &run, false)) goto unwound;
    goto handling;
  }
  RESTORE();
  if (UNLIKELY(t->frame_action == FRAME_REPEAT_CALL)) {
    t->frame_action = FRAME_GO_ON;
    DISPATCH();
  }
  A = result;
  NEXT(CALL_UNITS);
ENTER_BASIC:
  if (UNLIKELY(!slots[0].ref)) goto linker_fails;
  method = method_handle_entry(slots[0].ref);
  ENTER();
ENTER_LINKER:
  method = callout_linker_target(slots);
  if (UNLIKELY(!method)) goto linker_fails;
  ENTER();
linker_fails: {
  const Value *args = slots;
  POP_FRAME();
  THROW(callout_linker_fail(t, args))
}

  // ---- The journal. Every cycle passes a call, a return or a loop, so only those see whether it is full.

#define TURN_PAGE_IF_FULL() if (UNLIKELY(journal_is_full())) { SAVE(); journal.turn_page(t); }
#define LOG_RESULT(log, value) TURN_PAGE_IF_FULL() log; if (LIKELY(pc->b)) { RETURN(value); } NEXT(1);
LOG_RESULT_INT:   LOG_RESULT(journal_log_bytes(pc, &A, sizeof(int32_t)), int_value(A.i & (int16_t)pc->c))
LOG_RESULT_WIDE:  LOG_RESULT(journal_log_bytes(pc, &A, sizeof(int64_t)), A)
LOG_RESULT_REF:   LOG_RESULT(journal_log_ref(pc, A.ref), A)
LOG_RETURN_CONST: TURN_PAGE_IF_FULL() journal_begin(low_address(pc), 0); RETURN(int_value(pc->imm));
LOG_INT:          journal_log_bytes(pc, &A, sizeof(int32_t)); NEXT(1);
LOG_WIDE:         journal_log_bytes(pc, &A, sizeof(int64_t)); NEXT(1);
LOG_REF:          journal_log_ref(pc, A.ref); NEXT(1);
LOG_JUMP:         journal_begin(low_address(pc), 0); NEXT(pc->imm);
LOG_ENTER: {
  const Insn *caller_pc = frame_header(slots)->caller_pc;
  journal_log_call(pc, caller_pc == exit_call ? NULL : caller_pc, slots);
  TURN_PAGE_IF_FULL()
  NEXT(3);
}

#define LOG_BRANCH(condition) if (condition) { journal_begin(low_address(pc), 0); NEXT(pc[1].jump); } NEXT(2)
#define X(name, operator)                           \
  LOG_IF_##name:     LOG_BRANCH(A.i operator B.i); \
  LOG_IF_##name##_K: LOG_BRANCH(A.i operator pc->imm);
  CONDITIONS(X)
#undef X
LOG_IF_SAME:     LOG_BRANCH(A.ref == B.ref);
LOG_IF_NOT_SAME: LOG_BRANCH(A.ref != B.ref);
LOG_IF_NULL:     LOG_BRANCH(!A.ref);
LOG_IF_NOT_NULL: LOG_BRANCH(A.ref);

LOG_IINC_LOOP:
  A = int_value(A.i + pc->imm);
  journal_log_bytes(pc, &A, sizeof(int32_t));
  pc++;
  TURN_PAGE_IF_FULL()
  goto LOOP;
LOG_LOOP:
  journal_begin(low_address(pc), 0);
  pc++;
  TURN_PAGE_IF_FULL()
  goto LOOP;

#define X(name, Type, is_reference)                                                              \
  LOG_##name: {                                                                                  \
    ARRAY_ELEMENT();                                                                             \
    size_t offset = (char *)ELEMENT(Type) - (char *)array;                                       \
    journal_log_store(pc, array, offset, offset / sizeof(Type), sizeof(Type), is_reference);     \
    goto name;                                                                                   \
  }
  LOGGED_ARRAY_STORES(X)
#undef X
#define X(name, Type, is_reference) \
  LOG_##name: { NON_NULL(object, B); journal_log_store(pc, object, pc->c, pc->c, sizeof(Type), is_reference); goto name; }
  LOGGED_FIELD_STORES(X)
#undef X
#define X(name, Type, is_reference) \
  LOG_##name: journal_log_store(pc, *pc[1].handle, (uint32_t)pc->imm, pc->imm, sizeof(Type), is_reference); goto name;
  LOGGED_STATIC_STORES(X)
#undef X

  // ---- Exceptions and the debugger

THROW: { NON_NULL(exception, A); THROW(t->exception = exception) }
null_pointer:   THROW(throw_null_pointer(t))
divide_by_zero: THROW(throw_divide_by_zero(t))
bad_index:      THROW(throw_array_index(t, C.i, array_length(B.ref)))
thrown:
  if (!callout_unwind(t, &run, true)) goto unwound;
handling:
  slots = run.slots;
  RESTORE();
  DISPATCH();
unwound:
  t->activation = run.activation.previous;
  return NO_VALUE;

debug:
  if (insn_op(pc) >= I_ENTER_UNTRANSLATED && insn_op(pc) <= I_EXIT) PROCEED();
  if (!t->frame_action) { CALL_OUT(callout_debug(t, &run)); }
  if (!t->frame_action) PROCEED();
  SAVE();
  if (journal.active) journal_note_leaving(t);
  monitors_release_frame(t, slots);
  POP_FRAME();
  if (t->frame_action == FRAME_POP && pc == exit_call) {
    t->frame_action = FRAME_REPEAT_CALL;
    A = NO_VALUE;
    goto EXIT;
  }
  if (t->frame_action == FRAME_RETURN) {
    A = t->forced_result;
    pc += CALL_UNITS;
  }
  t->frame_action = FRAME_GO_ON;
  t->forced_result_is_ref = false;
  table = t->stepping ? watched : plain;
  DISPATCH();
}
// clang-format on
