// The ways into compiled code, and the C side of the stubs through which it comes out.
#pragma once

#include "vm/jit/code/frames.h"

// Compiler.enter.
Value runtime_enter(Thread *t, Method *method, void *loop_code, const Value *slots, const void *position);
// `in_registers` holds the first arguments.
Value runtime_interpret(Thread *t, Method *method, const Value *in_registers);

// Both structures are returned in RAX and RDX.
typedef struct SlowResult {
  Value result;
  uint64_t deoptimized; // The frame is gone, and has returned `result`.
} SlowResult;
SlowResult runtime_slow_path(Thread *t);

// Pops frames until one has to deal with the pending exception, and says where that one goes on.
typedef struct Landing {
  ReturnSlot slot;
  const uint8_t *pc;
} Landing;
Landing runtime_unwind(Thread *t, ReturnSlot slot);

// A call has returned to a frame that was to deoptimise.
Value runtime_returned(Thread *t, Value result);

// With StressDeoptimization, guards and polls count it down, and take their slow path when it is negative.
extern int32_t stress_countdown;

// Turns faults on null references into traps.
void runtime_catch_faults(void);
