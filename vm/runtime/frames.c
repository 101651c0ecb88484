#include "vm/runtime/frames.h"

static bool newest_from(Activation *activation, StackFrame *frame) {
  for (; activation; activation = activation->previous) {
    *frame = (StackFrame){.activation = activation};
    if (activation->kind->newest(frame)) return true;
  }
  return false;
}

bool frames_first(const Thread *thread, StackFrame *frame) { return newest_from(thread->activation, frame); }

bool frames_next(StackFrame *frame) {
  return frame->activation->kind->caller(frame) || newest_from(frame->activation->previous, frame);
}

uint32_t frames_count(const Thread *thread) {
  uint32_t count = 0;
  each_frame (frame, thread) count++;
  return count;
}

void frames_visit_roots(Thread *thread, FrameVisitor *visitor) {
  for (Activation *activation = thread->activation; activation; activation = activation->previous)
    activation->kind->visit_roots(activation, visitor);
}
