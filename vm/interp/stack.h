// The interpreter's frames. They lie on the thread's own stack of slots, each just above the operands that
// its caller had in use, so a caller's arguments stay as they were.
#pragma once

#include "vm/interp/code.h"

// Lies just below a frame's slots.
typedef struct FrameHeader {
  Value *caller_slots;
  const Insn *caller_pc; // At the call.
  Method *method;
} FrameHeader;

enum { FRAME_HEADER_SLOTS = sizeof(FrameHeader) / sizeof(Value) };

static inline FrameHeader *frame_header(const Value *slots) { return (FrameHeader *)slots - 1; }

// One run of the dispatch loop. The loop keeps `slots` and `pc` in registers, and stores them before it calls
// out. It reads `pc` back afterwards, since the frame may have been moved to exact code meanwhile.
typedef struct Run {
  Activation activation;
  Value *slots;
  const Insn *pc;
} Run;

extern const ActivationKind interpreted_activation;

// The oldest frame of a run returns to this: a call that leaves its result in a slot of its own, then EXIT.
extern const Insn exit_call[];

// Leaf. The first slot that no frame of the thread uses.
Value *stack_top(const Thread *t);

static inline bool argument_is_reference(const Method *method, uint32_t slot) {
  uint32_t at = !method_is_static(method);
  if (slot < at) return true;
  const char *type = method->descriptor->text + 1;
  for (; at < slot && *type != ')'; type = descriptor_next(type)) at += type_slots(type_of_descriptor(type));
  return at == slot && type_of_descriptor(type) == TYPE_REF;
}

// Where an interpreted StackFrame's pc is kept.
static inline const Insn **frame_pc(const StackFrame *frame) { return (const Insn **)frame->detail; }

// Leaf. Moves a stopped frame to the same place in its method's exact code, and returns its stack's depth.
uint32_t frame_make_exact(Value *slots, const Insn **pc);
