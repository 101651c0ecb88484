// Frames of compiled code, for the stack walker and for deoptimisation.
#pragma once

#include "vm/jit/code/code.h"
#include "vm/runtime/frames.h"

typedef const uint8_t **ReturnSlot;

typedef struct CompiledActivation {
  Activation activation;
  ReturnSlot exit; // Holds the return address into the newest frame, whenever compiled code has called out.
  void *entry;     // The stack pointer of stubs.enter.
  bool is_loop;    // Its oldest frame took over from the interpreter.
  bool hides_builtin; // The newest frame is not shown if it is that of a builtin, which has thrown.
  // Set while the interpreter finishes a frame of this activation; see deoptimize.c.
  bool is_resuming;
  struct Resumed *handed_back;
} CompiledActivation;

extern const ActivationKind compiled_activation;

typedef struct CompiledFrame {
  Value *words; // Its StackFrame.position.
  CompiledCode *code;
  const Site *site;
} CompiledFrame;

// Returns false if the slot holds the return address into stubs.enter.
bool compiled_frame_at(ReturnSlot slot, CompiledFrame *frame);
static inline ReturnSlot frame_return_slot(const CompiledFrame *frame) {
  return (ReturnSlot)frame->words - 1;
}
static inline ReturnSlot frame_caller_slot(const CompiledFrame *frame) {
  return (ReturnSlot)((char *)frame->words + frame->code->frame_bytes);
}
// Of a frame in a slow path.
Value *frame_saved_registers(const CompiledFrame *frame);
// For any location but a virtual one.
Value frame_value(const CompiledFrame *frame, Location location);

// The thread is the caller's or is stopped.
void compiled_frames_each(const Thread *thread, void (*visit)(const CompiledFrame *frame));
// Makes the frame go back to the interpreter when it is returned to.
void frame_deoptimize_later(const CompiledFrame *frame);
bool frame_is_to_deoptimize(const CompiledFrame *frame);
