#include "vm/runtime/frames.h"

#include "vm/classes/loader.h"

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

bool class_is_method_accessor(const Class *cls) {
  return extends_boot_class(cls, SYM("jdk/internal/reflect/MethodAccessorImpl"));
}

bool method_only_forwards(const Method *method) {
  if (method->flags & METHOD_LAMBDA_FORM) return true;
  if (is_boot_class(method->holder, SYM("java/lang/reflect/Method"))) return method->name == SYM("invoke");
  return class_is_method_accessor(method->holder);
}
