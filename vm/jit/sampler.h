// Finds the compiled code in which most time goes, which is then compiled again with far more inlining. The
// compiler's thread asks running threads for a sample now and then, and each answers at its next poll, so the
// code itself counts nothing.
#pragma once

#include "vm/jit/code/code.h"

// For the compiler's thread. Asks for samples if it is time to, and returns when to call again.
int64_t sampler_tick(void);
// Leaves. The first says whether a sample is wanted of this thread, and takes the request back.
bool sampler_take_request(Thread *t);
// Returns true once for code that has turned out to be busy. `code` may be NULL.
bool sampler_count(CompiledCode *code);
