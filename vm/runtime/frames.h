// The one stack walker. A thread's stack is a chain of activations, each a run of frames of one kind,
// recorded on the C stack by the code that entered it. Native methods have interpreter frames. Walk only your
// own thread, or one that is suspended or stopped.
#pragma once

#include "vm/classes/class.h"
#include "vm/runtime/thread.h"

typedef struct Activation Activation;

// A Java method's invocation. Inlined methods have their own.
typedef struct StackFrame {
  Method *method;
  uint32_t bci; // 0 in a native method.
  Activation *activation;
  void *position; // The physical frame.
  // For the activation's own use.
  const void *detail;
  void *caller_position;
  uint32_t inline_depth;
} StackFrame;

// Is shown the references of one frame. `frame` is the newest of those that share the physical frame.
typedef struct FrameVisitor {
  void (*visit)(struct FrameVisitor *self, const StackFrame *frame, Object **slot);
} FrameVisitor;

typedef struct ActivationKind {
  bool compiled;
  // Each fills in `frame`, whose activation is set, or returns false if there is none.
  bool (*newest)(StackFrame *frame);
  bool (*caller)(StackFrame *frame);
  void (*visit_roots)(Activation *activation, FrameVisitor *visitor);
  // Returns false if the slot holds nothing of this kind (TYPE_REF or any primitive), or it was optimised
  // out.
  bool (*read_local)(const StackFrame *frame, uint32_t slot, BasicType type, Value *value);
} ActivationKind;

struct Activation {
  const ActivationKind *kind;
  Activation *previous;
};

// All are leaves.
bool frames_first(const Thread *thread, StackFrame *frame);
bool frames_next(StackFrame *frame);
// Declares `frame`, a StackFrame, and gives it each frame from the newest on.
#define each_frame(frame, thread)                                                      \
  for (StackFrame frame, *more_ = frames_first(thread, &frame) ? &frame : NULL; more_; \
       more_ = frames_next(&frame) ? more_ : NULL)

uint32_t frames_count(const Thread *thread);
void frames_visit_roots(Thread *thread, FrameVisitor *visitor);

static inline bool frame_read_local(const StackFrame *frame, uint32_t slot, BasicType type, Value *value) {
  return frame->activation->kind->read_local(frame, slot, type, value);
}

// Leaves. Reflection and method handles call on behalf of others, so the search for a caller passes over
// them.
bool class_is_method_accessor(const Class *cls);
bool method_only_forwards(const Method *method);
