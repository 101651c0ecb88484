// The dispatch loop's slower roads. Each takes the run's saved state, and may leave t->exception pending.
#pragma once

#include "vm/interp/stack.h"

typedef enum FrameAction {
  FRAME_GO_ON,
  FRAME_POP,
  FRAME_RETURN,
  FRAME_REPEAT_CALL, // The popped frame's caller was compiled, and is on its way back to the interpreter.
} FrameAction;

// The new frame on top has used up its method's countdown.
void callout_count_call(Thread *t, Method *method);
// The same at a LOOP, or a poll there. Returns compiled code that takes the frame over, or NULL.
void *callout_count_loop(Thread *t, Run *run);

// For the ways into the method of the frame on top.
void callout_translate(Thread *t, Method *method);
void callout_lock(Thread *t, Value *slots);
Value callout_native(Thread *t, Value *slots);
// What a linkTo method jumps to, or NULL if that would throw; the second then throws it.
Method *callout_linker_target(const Value *slots);
void callout_linker_fail(Thread *t, const Value *slots);

// Narrows a result and releases the lock of a synchronized method.
Value callout_return(Thread *t, Value *slots, Value result);
// Where a ret goes.
const Insn *callout_ret(Thread *t, Run *run);

// Finds the handler for the pending exception and leaves the run there, with the exception on the stack.
// Returns false, having popped every frame, if there is none. A debugger hears of the exception if it is
// `new`.
bool callout_unwind(Thread *t, Run *run, bool is_new);
// Tells the debugger of the instruction about to run.
void callout_debug(Thread *t, Run *run);
