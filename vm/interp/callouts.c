#include "vm/interp/callouts.h"

#include "vm/classes/dispatch.h"
#include "vm/classes/polymorphic.h"
#include "vm/interp/journal.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"
#include "vm/runtime/upcalls.h"

// Calls poll only when their countdown runs out, so this also bounds the wait for a thread that recurses
// without loops.
enum { MAX_COUNTDOWN = 1024 };
// A frame that has left its loop's compiled code soon goes back.
enum { TURNS_BEFORE_REENTERING = 8 };

// Also makes any asynchronous exception pending.
static void answer_poll(Thread *t) {
  safepoint_poll(t);
  const uint32_t answered = POLL_ASYNC_EXCEPTION | POLL_SAMPLE;
  if (!(load_relaxed(&t->poll) & answered) || !(fetch_and(&t->poll, ~answered) & POLL_ASYNC_EXCEPTION))
    return;
  Object *exception = exchange(&t->async_exception, NULL);
  if (exception) t->exception = exception;
}

// Short enough that the compiler knows roughly how often even a lukewarm method has run.
static int32_t countdown_step(void) {
  return compiler.method_is_hot ? (int32_t)MIN(flags.CompileThreshold / 8 + 1, MAX_COUNTDOWN) : MAX_COUNTDOWN;
}

void callout_count_call(Thread *t, Method *method) {
  int32_t step = countdown_step();
  uint32_t invocations = method->invocations;
  method->countdown = step - 1;
  if (invocations < INT32_MAX) method->invocations = invocations + (invocations ? step : 1);
  if (method->linker) return;
  answer_poll(t);
  if (t->exception || !method->code || !compiler.method_is_hot || journal.active ||
      method->invocations <= flags.CompileThreshold)
    return;
  if (method->translations && method->translations->use_compiled)
    method->countdown = MAX_COUNTDOWN;
  else
    compiler.method_is_hot(t, method);
}

// A frame that a debugger has finished with goes on at the same loop of the fast code.
static bool leave_exact_code(const Thread *t, Run *run) {
  Method *method = frame_header(run->slots)->method;
  if (!code_at(method, run->pc)->exact || method->tag_slots || t->stepping || t->frame_action ||
      interp_has_traps(method))
    return false;
  const Code *fast = code_for_calls(method);
  for (const Insn *insn = fast->insns; code_contains(fast, insn); insn += insn_units(insn)) {
    if (insn_op(insn) != I_LOOP || insn->a != run->pc->a) continue;
    run->pc = insn;
    return true;
  }
  return false;
}

void *callout_count_loop(Thread *t, Run *run) {
  if (leave_exact_code(t, run)) return NULL;
  Insn *loop = (Insn *)run->pc;
  Method *method = frame_header(run->slots)->method;
  bool expired = loop[1].countdown < 0, is_first_turn = !loop->c;
  if (expired) {
    loop[1].countdown = compiler.loop_is_hot ? (int32_t)MIN(flags.CompileThreshold * 2, 1 << 20) : 1 << 16;
    loop->c = true;
  }
  answer_poll(t);
  if (!expired || (is_first_turn && flags.CompileThreshold) || t->exception || !compiler.loop_is_hot)
    return NULL;
  if (loop->b || method->tag_slots || t->stepping || journal.active) return NULL;
  void *code = compiler.loop_is_hot(t, method, loop->a);
  if (code) loop[1].countdown = MIN(loop[1].countdown, TURNS_BEFORE_REENTERING);
  bool is_debugged =
      t->stepping || journal.active || t->frame_action || frame_header(run->slots)->method != method;
  return is_debugged || t->exception || run->pc != loop ? NULL : code;
}

void callout_translate(Thread *t, Method *method) {
  const char *holder = class_java_name(method->holder)->text;
  if (!method->code)
    throw_new(t, JAVA_LANG "AbstractMethodError", "%s.%s%s", holder, method->name->text,
              method->descriptor->text);
  else if (!code_for_calls(method))
    throw_new(t, JAVA_LANG "InternalError",
              "%s.%s needs more local variables and operands than cjvm's limit of %d", holder,
              method->name->text, UINT16_MAX - FRAME_HEADER_SLOTS);
}

static Object *method_lock(const Value *slots) {
  const Method *method = frame_header(slots)->method;
  return method_is_static(method) ? class_mirror(method->holder) : slots[0].ref;
}

void callout_lock(Thread *t, Value *slots) {
  monitor_enter(t, method_lock(slots), slots);
  slots[frame_lock_slot(frame_header(slots)->method)] = ref_value(method_lock(slots));
}

Value callout_native(Thread *t, Value *slots) {
  Method *method = frame_header(slots)->method;
  if (UNLIKELY(load_relaxed(&t->poll))) safepoint_poll(t);
  if (UNLIKELY(!method->builtin && !method->native_function) && !native_bind(t, method)) return NO_VALUE;
  HANDLE_SCOPE(t);
  if (UNLIKELY(method_is_synchronized(method))) monitor_enter(t, method_lock(slots), slots);
  if (UNLIKELY(hooks.native_method)) hooks.native_method(t, method, NULL);
  Value result = method->builtin ? method->builtin(t, slots) : native_call(t, slots, method);
  if (UNLIKELY(hooks.native_method) && !t->exception) hooks.native_method(t, method, &result);
  if (UNLIKELY(method_is_synchronized(method))) monitor_exit(t, method_lock(slots));
  if (UNLIKELY(load_relaxed(&t->poll) & POLL_ASYNC_EXCEPTION)) {
    Handle kept = handle_new(t, method->return_type == TYPE_REF && !t->exception ? result.ref : NULL);
    answer_poll(t);
    if (*kept) result.ref = *kept;
  }
  return result;
}

static Method *linker_member(const Value *slots) {
  return member_name_method(slots[frame_header(slots)->method->argument_slots - 1].ref);
}

Method *callout_linker_target(const Value *slots) {
  Linker linker = frame_header(slots)->method->linker;
  Method *member = linker_member(slots);
  if (linker == LINKER_TO_STATIC) return member;
  if (!slots[0].ref) return NULL;
  return linker == LINKER_TO_SPECIAL ? member : method_try_select(object_class(slots[0].ref), member);
}

void callout_linker_fail(Thread *t, const Value *slots) {
  if (slots[0].ref)
    method_select(t, object_class(slots[0].ref), linker_member(slots));
  else
    throw_null_pointer(t);
}

Value callout_return(Thread *t, Value *slots, Value result) {
  const Method *method = frame_header(slots)->method;
  if (method_is_synchronized(method)) {
    Object *lock = slots[frame_lock_slot(method)].ref;
    if (!monitor_try_exit(t, lock) && !monitor_exit(t, lock)) throw_illegal_monitor_state(t);
  }
  return value_truncate(method->return_type, result);
}

const Insn *callout_ret(Thread *t, Run *run) {
  answer_poll(t);
  uint32_t address = run->slots[run->pc->a].bits;
  if (address >> 16 != run->pc->b)
    throw_new(t, JAVA_LANG "InternalError",
              "cjvm does not support a subroutine that changes its caller's operand stack");
  if (journal.active && !t->exception) journal_note_transfer(t, address & UINT16_MAX);
  const Code *code = code_exact(frame_header(run->slots)->method);
  return t->exception ? NULL : code->insns + code->starts[address & UINT16_MAX];
}

static void report_exception(Thread *t) {
  HANDLE_SCOPE(t);
  Handle exception = handle_new(t, exception_take(t));
  hooks.exception_thrown(t, exception);
  t->exception = t->frame_action ? NULL : *exception;
}

static bool enter_handler(Thread *t, Run *run) {
  Method *method = frame_header(run->slots)->method;
  const Code *code = code_at(method, run->pc);
  if (!code || !method->handler_count) return false;
  if (load_relaxed(&t->poll)) safepoint_poll(t); // A handler can be the way back to the top of a loop.
  int32_t handler_bci = exception_find_handler(t, frame_header(run->slots)->method, code_bci(code, run->pc));
  if (handler_bci < 0) return false;
  method = frame_header(run->slots)->method;
  method->has_caught = true;
  if (t->stepping) frame_make_exact(run->slots, &run->pc);
  code = code_at(method, run->pc);
  uint32_t index = 0;
  while (method->handlers[index].handler_bci != handler_bci) index++;
  if (code->handler_units[index] == NO_UNIT) return false;
  if (journal.active) journal_note_transfer(t, handler_bci);
  run->pc = code->insns + code->handler_units[index];
  run->slots[frame_stack_base(method)] = ref_value(exception_take(t));
  return true;
}

bool callout_unwind(Thread *t, Run *run, bool is_new) {
  while (run->pc != exit_call) {
    FrameHeader *header = frame_header(run->slots);
    if (is_new && hooks.exception_thrown && code_at(header->method, run->pc)) {
      is_new = false;
      report_exception(t);
      if (!t->exception) return true; // The debugger has other plans for the frame.
      if (journal.active) journal_note_throw(t);
    }
    if (enter_handler(t, run)) return true;
    if (journal.active && code_at(header->method, run->pc)) journal_note_leaving(t);
    monitors_release_frame(t, run->slots);
    run->pc = header->caller_pc;
    run->slots = header->caller_slots;
  }
  return false;
}

void callout_debug(Thread *t, Run *run) {
  Method *method = frame_header(run->slots)->method;
  const Code *code = code_at(method, run->pc);
  if (!code) return;
  if (!code->exact) {
    // Stepping moved every older frame, so this one is only just starting.
    if (run->pc != code->insns) return;
    code = code_exact(method);
    run->pc = code->insns;
  }
  uint32_t bci = code_bci(code, run->pc);
  if (run->pc != code->insns + code->starts[bci] || !hooks.instruction) return;
  hooks.instruction(t, method, bci);
  if (load_relaxed(&t->poll)) answer_poll(t);
}
