// What the compiler tells the outside: -XX:+PrintCompilation, and a map of its code for Linux's perf.
#pragma once

#include "vm/jit/code/code.h"

// All are thread-safe leaves.
void log_stub(const char *name, const void *start, size_t size_bytes);
void log_compiled(const CompiledCode *code, int64_t nanos);
void log_abandoned(const Method *method, int32_t loop_bci, const char *reason);
void log_retired(const CompiledCode *code, const char *reason);
void log_trap(const CompiledCode *code, const Site *site);

// Whether the pattern, such as java.lang.String::hash*, names the method. NULL names none.
bool method_matches(const Method *method, const char *pattern);
