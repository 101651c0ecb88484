// The just-in-time compiler, as the launcher sees it. docs/jit.md describes its design.
#pragma once

#include <stdint.h>

// Connects it to the interpreter, before any class is loaded. It costs nothing until a method gets hot.
#ifdef __x86_64__
void jit_init(void);
// The time that compiling has taken so far.
int64_t jit_total_nanos(void);
#else
static inline void jit_init(void) {}
static inline int64_t jit_total_nanos(void) { return 0; }
#endif
