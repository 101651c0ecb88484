// The debug core's hold on the interpreter.
#include "vm/interp/callouts.h"
#include "vm/interp/stack.h"

static bool is_interpreted(const StackFrame *frame) {
  return frame->activation->kind == &interpreted_activation;
}

// All of the thread's interpreted frames, or those of one method.
static void make_frames_exact(const Thread *thread, const Method *method) {
  each_frame (frame, thread)
    if (is_interpreted(&frame) && (!method || frame.method == method))
      frame_make_exact(frame.position, frame_pc(&frame));
}

static Insn *insn_at(const Code *code, const Method *method, uint32_t bci) {
  return code && bci < method->code_length && code->starts[bci] != NO_UNIT ? &code->insns[code->starts[bci]]
                                                                           : NULL;
}

bool interp_set_trap(Thread *t, Method *method, uint32_t bci, bool set) {
  Insn *insn = method->code ? insn_at(code_exact(method), method, bci) : NULL;
  if (!insn) return false;
  if (set == !!(insn->op & TRAP_BIT)) return true;
  insn->op ^= TRAP_BIT;
  {
    LOCK_SCOPE(&code_lock);
    method->translations->trap_count += set ? 1 : -1;
    code_route(method);
  }
  if (!set) return true;
  if (compiler.invalidate) compiler.invalidate(t, method);
  if (method->translations->trap_count == 1)
    each_thread (thread) make_frames_exact(thread, method);
  return true;
}

bool interp_has_traps(const Method *method) {
  const struct Translation *translation = load_acquire(&method->translations);
  return translation && load_relaxed(&translation->trap_count);
}

bool interp_has_trap(const Method *method, uint32_t bci) {
  const Insn *insn = interp_has_traps(method) ? insn_at(method->translations->exact, method, bci) : NULL;
  return insn && (load_relaxed(&insn->op) & TRAP_BIT);
}

void interp_set_stepping(Thread *t, Thread *thread, bool stepping) {
  if (thread->stepping == stepping) return;
  thread->stepping = stepping;
  if (!stepping) return;
  make_frames_exact(thread, NULL);
  if (compiler.deoptimize_thread) compiler.deoptimize_thread(t, thread);
}

Value *interp_frame_slots(const StackFrame *frame, uint32_t *stack_depth) {
  *stack_depth = frame_make_exact(frame->position, frame_pc(frame));
  return frame->position;
}

static bool top_frame_with_code(const Thread *thread, StackFrame *frame) {
  return frames_first(thread, frame) && is_interpreted(frame) && frame->method->code;
}

bool interp_pop_frame(Thread *t UNUSED, Thread *thread) {
  StackFrame frame;
  if (!top_frame_with_code(thread, &frame)) return false;
  thread->frame_action = FRAME_POP;
  return true;
}

bool interp_force_return(Thread *t UNUSED, Thread *thread, Value result) {
  StackFrame frame;
  if (!top_frame_with_code(thread, &frame)) return false;
  thread->forced_result = result;
  thread->forced_result_is_ref = frame.method->return_type == TYPE_REF;
  thread->frame_action = FRAME_RETURN;
  return true;
}

// The frame is one of `method`, in the code that is now the obsolete method's.
static void retire_frame(const StackFrame *frame, Method *method, Method *obsolete, bool equivalent) {
  const Insn **pc = frame_pc(frame);
  if (!code_at(obsolete, *pc)) {
    code_for_calls(method); // It has not begun, and will run the new body.
    return;
  }
  FrameHeader *header = frame_header(frame->position);
  header->method = obsolete;
  if (!equivalent) return;
  frame_make_exact(frame->position, pc);
  *pc = insn_at(code_exact(method), method, code_bci(code_at(obsolete, *pc), *pc));
  header->method = method;
}

void interp_retire_body(Thread *t, Method *method, Method *obsolete, bool equivalent) {
  if (compiler.invalidate) compiler.invalidate(t, method);
  if (compiler.retarget_frames && !equivalent) compiler.retarget_frames(method, obsolete);
  method->translations = NULL;
  method->archived_code = 0;
  method->entry = code_entering;
  each_thread (thread)
    each_frame (frame, thread)
      if (is_interpreted(&frame) && frame.method == method)
        retire_frame(&frame, method, obsolete, equivalent);
}
