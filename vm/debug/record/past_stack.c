#include "vm/debug/record/past_stack.h"

#include "vm/interp/journal.h"

void past_stack_push(PastStack *stack, Method *method, uint32_t bci) {
  size_t first = stack->locals.count;
  vec_push(&stack->frames, (PastFrame){method, bci, first});
  vec_reserve(&stack->locals, first + method->max_locals);
  memset(stack->locals.items + first, 0, method->max_locals * sizeof(PastLocal));
  stack->locals.count += method->max_locals;
}

void past_stack_pop(PastStack *stack) { stack->locals.count = vec_pop(&stack->frames).first_local; }

void past_stack_store(PastStack *stack, uint32_t slot, PastLocal local) {
  const PastFrame *top = past_stack_top(stack);
  if (slot < top->method->max_locals) stack->locals.items[top->first_local + slot] = local;
}

static PastLocal capture_local(const StackFrame *frame, uint32_t slot) {
  PastLocal local = {0};
  if (frame_read_local(frame, slot, TYPE_REF, &local.value))
    local.kind = LOCAL_REFERENCE;
  else if (frame_read_local(frame, slot, TYPE_LONG, &local.value) ||
           frame_read_local(frame, slot, TYPE_INT, &local.value))
    local.kind = LOCAL_PRIMITIVE;
  return local;
}

void past_stack_capture(PastStack *stack, const Thread *thread) {
  VEC(StackFrame) frames = {0};
  each_frame (frame, thread)
    if (journal_covers(&frame)) vec_push(&frames, frame);
  stack->frames.count = stack->locals.count = 0;
  while (frames.count) {
    StackFrame frame = vec_pop(&frames);
    past_stack_push(stack, frame.method, frame.bci);
    for (uint32_t slot = 0; slot < frame.method->max_locals; slot++)
      past_stack_store(stack, slot, capture_local(&frame, slot));
  }
  vec_destroy(&frames);
}

void past_stack_copy(PastStack *to, const PastStack *from) {
  to->frames.count = to->locals.count = 0;
  vec_each (frame, &from->frames) vec_push(&to->frames, *frame);
  vec_each (local, &from->locals) vec_push(&to->locals, *local);
}

void past_stack_destroy(PastStack *stack) {
  vec_destroy(&stack->frames);
  vec_destroy(&stack->locals);
}

size_t past_stack_bytes(const PastStack *stack) {
  return stack->frames.capacity * sizeof(PastFrame) + stack->locals.capacity * sizeof(PastLocal);
}

void past_stack_visit_roots(PastStack *stack, RootVisitor *visitor) {
  vec_each (local, &stack->locals)
    if (local->kind == LOCAL_REFERENCE) visitor->visit(visitor, &local->value.ref);
}

static const PastStack *stack_of(const StackFrame *frame) { return (const PastStack *)frame->activation; }

static bool describe(StackFrame *frame, PastFrame *past) {
  if (!past) return false;
  frame->method = past->method;
  frame->bci = past->bci;
  frame->position = past;
  return true;
}

static bool newest(StackFrame *frame) { return describe(frame, past_stack_top(stack_of(frame))); }

static bool caller(StackFrame *frame) {
  PastFrame *callee = frame->position;
  return callee != stack_of(frame)->frames.items && describe(frame, callee - 1);
}

static bool read_local(const StackFrame *frame, uint32_t slot, BasicType type, Value *value) {
  if (slot >= frame->method->max_locals) return false;
  const PastLocal *local =
      &stack_of(frame)->locals.items[((const PastFrame *)frame->position)->first_local + slot];
  *value = local->value;
  return local->kind == (type == TYPE_REF ? LOCAL_REFERENCE : LOCAL_PRIMITIVE);
}

Activation *past_stack_activation(PastStack *stack) {
  static const ActivationKind kind = {.newest = newest, .caller = caller, .read_local = read_local};
  stack->activation.kind = &kind;
  return &stack->activation;
}
