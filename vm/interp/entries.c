// The two ways from C into the dispatch loop: a call, and frames that compiled code has given up.
#include "vm/interp/callouts.h"
#include "vm/interp/execute.h"
#include "vm/interp/journal.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/upcalls.h"

// Below the oldest frame of a run lies one slot, for its result.
static Value *push_oldest_frame(const Thread *t, Method *method) {
  Value *result = stack_top(t), *slots = result + 1 + FRAME_HEADER_SLOTS;
  *frame_header(slots) = (FrameHeader){result, exit_call, method};
  return slots;
}

Value method_run(Thread *t, Method *method, const Value *args) {
  if (UNLIKELY((char *)__builtin_frame_address(0) < t->stack_limit)) {
    throw_stack_overflow(t);
    return NO_VALUE;
  }
  if (UNLIKELY(journal.active)) journal_note_position(t);
  Value *slots = push_oldest_frame(t, method);
  for (uint32_t i = 0; i < method->argument_slots; i++)
    slots[i].bits = load_relaxed(&args[i].bits); // Not worth a memcpy.
  return execute(t, slots, code_entering, START_CALL);
}

static const Insn *rebuild_frame(Value *slots, const ResumedFrame *frame) {
  const Code *code = code_exact(frame->method);
  memmove(slots, frame->slots, (frame_stack_base(frame->method) + frame->method->max_stack) * sizeof *slots);
  return code->insns + code->starts[frame->bci];
}

Value interp_resume(Thread *t, const ResumedFrame *frames, uint32_t count, Resumption how, Value result) {
  HeldLock *lock = t->locks_top;
  for (uint32_t i = 0; i < count; i++) lock -= frames[i].lock_count;
  // Compiled code can recurse past the limit of this stack; the slack beyond it holds all but the most
  // extreme cases.
  if ((char *)stack_top(t) > t->frames_limit + (t->frames_end - t->frames_limit) / 2) {
    while (t->locks_top > lock) monitor_exit(t, t->locks_top[-1].object);
    throw_stack_overflow(t);
    return NO_VALUE;
  }

  Value *slots = push_oldest_frame(t, frames[0].method);
  const Insn *pc = NULL;
  for (uint32_t i = 0; i < count; i++) {
    if (pc) {
      *frame_header(slots + pc->b) = (FrameHeader){slots, pc, frames[i].method};
      slots += pc->b;
    }
    pc = rebuild_frame(slots, &frames[i]);
    for (uint32_t k = 0; k < frames[i].lock_count; k++) lock++->frame = slots;
  }
  if (t->frame_action == FRAME_REPEAT_CALL) {
    t->frame_action = FRAME_GO_ON;
  } else if (how == RESUME_RETURNED && pc) {
    slots[pc->a] = result;
    pc += CALL_UNITS;
  }
  Start start = how == RESUME_THROWN      ? START_THROWING
                : how == RESUME_UNWINDING ? START_UNWINDING
                                          : START_AT_PC;
  return execute(t, slots, pc, start);
}
