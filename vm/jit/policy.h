// What is compiled and when: the queue, and the compiler's thread, which starts with the first request.
#pragma once

#include "vm/jit/code/code.h"

// The Compiler's callbacks of these names.
void policy_method_is_hot(Thread *t, Method *method);
void *policy_loop_is_hot(Thread *t, Method *method, uint32_t bci);

// Leaves. Code that keeps trapping is compiled again, with what the interpreter has learnt from the traps.
void policy_trapped(Thread *t, CompiledCode *code, const Site *site);
// The sampler has found this code, which may be NULL, running.
void policy_sampled(CompiledCode *code);
// Compiled code has reached this builtin through the interpreter.
void policy_builtin_called(Thread *t, Method *method);

// With the world stopped.
void policy_drop_requests(bool (*is_stale)(const Method *method, const void *context), const void *context);
