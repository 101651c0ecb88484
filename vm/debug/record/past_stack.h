// A thread's frames and their locals at some moment of the past, apart from its real stack. The stack walker
// reads one like any other activation. A zeroed PastStack is empty. All are leaves.
#pragma once

#include "vm/runtime/frames.h"

typedef struct PastFrame {
  Method *method;
  uint32_t bci;
  uint32_t first_local;
} PastFrame;

typedef enum __attribute__((packed)) LocalKind { LOCAL_UNSET, LOCAL_PRIMITIVE, LOCAL_REFERENCE } LocalKind;

typedef struct PastLocal {
  Value value;
  LocalKind kind;
} PastLocal;

typedef struct PastStack {
  Activation activation;
  VEC(PastFrame) frames; // The oldest first.
  VEC(PastLocal) locals;
} PastStack;

// Copies the frames that the journal covers. The thread is the current one, or stopped.
void past_stack_capture(PastStack *stack, const Thread *thread);
void past_stack_copy(PastStack *to, const PastStack *from);
void past_stack_destroy(PastStack *stack);
size_t past_stack_bytes(const PastStack *stack);
void past_stack_visit_roots(PastStack *stack, RootVisitor *visitor);
Activation *past_stack_activation(PastStack *stack);

// NULL if there is none.
static inline PastFrame *past_stack_top(const PastStack *stack) {
  return stack->frames.count ? &vec_last(&stack->frames) : NULL;
}
// The new frame's locals are unset.
void past_stack_push(PastStack *stack, Method *method, uint32_t bci);
void past_stack_pop(PastStack *stack);
// In the top frame.
void past_stack_store(PastStack *stack, uint32_t slot, PastLocal local);
