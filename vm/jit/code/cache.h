// The executable memory, of at most ReservedCodeCacheSize. The caller keeps changes from racing.
#pragma once

#include "vm/jit/code/code.h"

// Reserves it and generates the stubs. Returns false if the system refuses.
bool cache_init(void);
// Sets `start` for code of `size_bytes`. Returns false if there is no room.
bool cache_place(CompiledCode *code);
void cache_release(const CompiledCode *code);
