// The just-in-time compiler, as the launcher sees it. docs/jit.md describes its design.
#pragma once

// Connects it to the interpreter, before any class is loaded. It costs nothing until a method gets hot.
#ifdef __x86_64__
void jit_init(void);
#else
static inline void jit_init(void) {}
#endif
