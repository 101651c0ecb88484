// Turning frames into StackTraceElements, for exceptions, other threads' stacks and the management beans.
#pragma once

#include "vm/runtime/backtrace.h"
#include "vm/runtime/thread.h"

// The frames of a thread, newest first. Release them with vec_destroy.
typedef VEC(BacktraceEntry) CapturedStack;

// Leaf, on oneself or with the world stopped. Makes handles that keep the methods from being unloaded.
void stack_capture(Thread *t, const Thread *thread, size_t max_depth, bool with_hidden, CapturedStack *stack);
// A StackTraceElement[].
Object *stack_trace_new(Thread *t, const CapturedStack *stack);

bool stack_trace_element_fill(Thread *t, Handle element, BacktraceEntry frame);
// Fills each element of a StackTraceElement[] from the value of Throwable.backtrace.
bool stack_trace_fill(Thread *t, Handle elements, Handle backtrace);
