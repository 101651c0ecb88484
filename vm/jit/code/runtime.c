#include "vm/jit/code/runtime.h"

#include "vm/classes/dispatch.h"
#include "vm/classes/pool.h"
#include "vm/heap/heap.h"
#include "vm/jit/code/deoptimize.h"
#include "vm/jit/policy.h"
#include "vm/jit/sampler.h"
#include "vm/jit/x86/convention.h"
#include "vm/jit/x86/stubs.h"
#include "vm/os/faults.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"

static CompiledFrame newest_frame(const Thread *t) {
  CompiledFrame frame = {0};
  compiled_frame_at(((const CompiledActivation *)t->activation)->exit, &frame);
  return frame;
}

// To the debugger, the exception comes from the instruction that called the builtin.
static void report_exception(Thread *t, ReturnSlot slot) {
  CompiledActivation *activation = (CompiledActivation *)t->activation;
  activation->exit = slot;
  activation->hides_builtin = true;
  HANDLE_SCOPE(t);
  Handle exception = handle_new(t, exception_take(t));
  hooks.exception_thrown(t, exception);
  t->exception = *exception;
  activation->hides_builtin = false;
}

// ---- To and from the interpreter

Value runtime_enter(Thread *t, Method *method, void *loop_code, const Value *slots, const void *position) {
  CompiledActivation activation = {{&compiled_activation, t->activation}, .is_loop = loop_code};
  t->activation = &activation.activation;
  Value result;
  if (LIKELY(!loop_code)) {
    result = stubs.enter(t, method, slots, load_acquire(&method->compiled_entry), method->argument_slots);
  } else {
    Value args[REGISTER_ARGUMENTS] = {{.bits = (uintptr_t)slots}, {.bits = (uintptr_t)position}};
    result = stubs.enter(t, method, args, loop_code, COUNT_OF(args));
  }
  t->activation = activation.activation.previous;
  return result;
}

static __attribute__((noinline)) Value interpret_with_stack_arguments(Thread *t, Method *method,
                                                                      const Value *in_registers) {
  Value args[MAX_ARGUMENT_SLOTS];
  const Value *on_stack =
      (const Value *)((CompiledActivation *)t->activation)->exit + 1 + FIRST_ARGUMENT_WORD;
  for (uint32_t i = 0; i < method->argument_slots; i++)
    args[i] = i < REGISTER_ARGUMENTS ? in_registers[i] : on_stack[i - REGISTER_ARGUMENTS];
  return method_run(t, method, args);
}

// A sample counts for the caller too, which might inline the call. The interpreter sees to other requests
// when a countdown runs out.
static void answer_poll(Thread *t, Method *callee) {
  if (sampler_take_request(t)) {
    policy_sampled(newest_frame(t).code);
    policy_sampled(callee->jit ? load_acquire(&callee->jit->code) : NULL);
  }
  if (load_relaxed(&t->poll)) callee->countdown = 0;
}

// A prologue that finds a request to poll comes here too.
Value runtime_interpret(Thread *t, Method *method, const Value *in_registers) {
  if (UNLIKELY(load_relaxed(&t->poll))) answer_poll(t, method);
  if (method->builtin || method->native_function) policy_builtin_called(t, method);
  Value result = LIKELY(method->argument_slots <= REGISTER_ARGUMENTS)
                     ? method_run(t, method, in_registers)
                     : interpret_with_stack_arguments(t, method, in_registers);
  if (UNLIKELY(t->exception) && hooks.exception_thrown && !method->code)
    report_exception(t, ((CompiledActivation *)t->activation)->exit);
  return result;
}

// ---- Slow paths

static Value operand(const CompiledFrame *frame, uint32_t index) {
  return frame_value(frame, frame->site->operands[index]);
}

int32_t stress_countdown;

// The rounds take turns: a poll goes on or not, and the callers stay compiled or not.
static bool run_stress(Thread *t, const Site *site) {
  static uint32_t round;
  round++;
  stress_countdown = (int32_t)MIN(flags.StressDeoptimization - 1 + round % 3, INT32_MAX);
  if (site->kind == SITE_POLL && flags.StressGC) heap_allocate(t, known.Object);
  if (round % 5 == 0) compiled_frames_each(t, frame_deoptimize_later);
  return site->kind == SITE_POLL && round % 2 && !t->exception;
}

// Returns false to have the interpreter deliver an exception, or move a long loop into better code.
static bool poll_in_loop(Thread *t, CompiledCode *code) {
  safepoint_poll(t);
  if (sampler_take_request(t)) {
    policy_sampled(code);
    if (code->is_thrifty && code->state == CODE_RETIRED) return false;
  }
  return !(load_relaxed(&t->poll) & POLL_ASYNC_EXCEPTION);
}

// Returns false if compiled code cannot go on.
static bool run_slow_path(Thread *t, const CompiledFrame *frame) {
  const Site *site = frame->site;
  if (UNLIKELY(stress_countdown < 0) && site->kind <= SITE_POLL) return run_stress(t, site);
  void *result = NULL;
  switch (site->kind) {
  case SITE_POLL: return poll_in_loop(t, frame->code);
  case SITE_LOCK: monitor_enter(t, operand(frame, 0).ref, frame->words); return true;
  case SITE_NEW: result = heap_allocate(t, (Class *)(uintptr_t)site->allocated_class); break;
  case SITE_NEW_ARRAY:
    result = heap_allocate_array(t, (Class *)operand(frame, 1).bits, operand(frame, 0).i);
    break;
  case SITE_SELECT:
    result = method_try_select((Class *)operand(frame, 0).bits, (Method *)operand(frame, 1).bits);
    break;
  default:
    history_record((Origin){(Method *)(uintptr_t)site->blamed_method, site->blamed_bci, site->failure});
    policy_trapped(t, frame->code, site);
    return false;
  }
  if (result) frame_saved_registers(frame)[site->result_register].bits = (uintptr_t)result;
  return result;
}

SlowResult runtime_slow_path(Thread *t) {
  CompiledFrame frame = newest_frame(t);
  if (run_slow_path(t, &frame) && !frame_is_to_deoptimize(&frame)) return (SlowResult){0};
  return (SlowResult){frame_deoptimize(t, &frame, t->exception ? RESUME_THROWN : RESUME_AT, NO_VALUE), true};
}

// ---- Exceptions

// Whether the exception comes from this frame itself or from a builtin, and not from a method with bytecode.
static bool is_thrown_at(const CompiledFrame *frame) {
  const FrameRecord *newest = map_first_frame(site_map(frame->code, frame->site));
  return frame->site->kind > SITE_CALL_FOR_REFERENCE || method_is_native(record_method(newest));
}

Value runtime_returned(Thread *t, Value result) {
  CompiledFrame frame = newest_frame(t);
  Resumption how = frame.site->kind == SITE_REPEATABLE_CALL ? RESUME_AT : RESUME_RETURNED;
  if (t->exception) how = RESUME_UNWINDING;
  return frame_deoptimize(t, &frame, how, result);
}

typedef enum Catching { CATCHES_NOT, CATCHES_PERHAPS, CATCHES } Catching;

// The answer is open where a handler's class is not loaded yet.
static Catching frame_catches(const CompiledFrame *frame, const Object *exception) {
  const ReferenceMap *map = site_map(frame->code, frame->site);
  const FrameRecord *record = map_first_frame(map);
  for (uint32_t i = 0; i < map->frame_count; i++, record = record_next_frame(record)) {
    const Method *method = record_method(record);
    each_handler (handler, method) {
      if (!handler_covers(handler, record->bci)) continue;
      const Class *caught =
          handler->catch_type ? peek_class(method->pool, handler->catch_type) : known.Throwable;
      if (!caught) return CATCHES_PERHAPS;
      if (object_is_a(exception, caught)) return CATCHES;
    }
  }
  return CATCHES_NOT;
}

// The newest frame, from `slot` on, that has a handler for the exception or a lock to release. Returns false,
// leaving `slot` where the exception leaves compiled code, if there is none.
static bool find_concerned_frame(const Thread *t, ReturnSlot *slot, CompiledFrame *frame) {
  for (; **slot != stubs.deoptimize && compiled_frame_at(*slot, frame); *slot = frame_caller_slot(frame))
    if (frame->site->handler_offset || t->locks_top[-1].frame == frame->words ||
        frame_catches(frame, t->exception) != CATCHES_NOT)
      return true;
  return false;
}

static Landing handler_landing(const CompiledFrame *frame) {
  return (Landing){frame_return_slot(frame), frame->code->start + frame->site->handler_offset};
}

// Fails unless a compiled handler is sure to catch, and no frame on the way has anything to do.
static bool find_plain_catcher(const Thread *t, ReturnSlot slot, CompiledFrame *frame) {
  return find_concerned_frame(t, &slot, frame) && frame->site->handler_offset &&
         frame_catches(frame, t->exception) == CATCHES;
}

Landing runtime_unwind(Thread *t, ReturnSlot slot) {
  CompiledFrame frame;
  if (UNLIKELY(hooks.exception_thrown)) {
    // Most debuggers want only uncaught exceptions, and telling them of one walks the stack twice more.
    if (hooks.ignores_if_caught(t, t->exception) && find_plain_catcher(t, slot, &frame))
      return handler_landing(&frame);
    if (compiled_frame_at(slot, &frame) && is_thrown_at(&frame)) report_exception(t, slot);
  }
  for (; find_concerned_frame(t, &slot, &frame); slot = frame_caller_slot(&frame)) {
    if (frame.site->handler_offset) return handler_landing(&frame);
    if (frame_catches(&frame, t->exception) != CATCHES_NOT) {
      policy_trapped(t, frame.code, frame.site);
      frame_deoptimize_later(&frame);
      break;
    }
    monitors_release_frame(t, frame.words);
  }
  return (Landing){slot, *slot};
}

// ---- Null references, and memory that Unsafe cannot reach

static bool redirect_fault(int signal, siginfo_t *info UNUSED, ucontext_t *context) {
  uintptr_t *pc = context_pc(context);
  const CompiledCode *code = signal == SIGSEGV || signal == SIGBUS ? compiled_code_at((void *)*pc) : NULL;
  if (!code) return false;
  vec_each (fault, &code->faults) {
    if ((uintptr_t)code->start + fault->offset != *pc) continue;
    *pc = (uintptr_t)code->start + fault->trap_offset;
    return true;
  }
  return false;
}

void runtime_catch_faults(void) { fault_filter_add(redirect_fault); }
