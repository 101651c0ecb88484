// The life of compiled code: installed, retired when something better comes or its assumptions fail, and
// freed once no frame runs it.
#pragma once

#include "vm/jit/x86/emit.h"

// Takes over the cells of the machine code. Returns NULL if the cache has no room. Leaf.
CompiledCode *registry_install(const Graph *g, const MachineCode *machine_code);
// Leaf. New calls no longer enter the code.
void registry_retire(CompiledCode *code);
// Stops the world and empties about half of the cache.
void registry_make_room(Thread *t);

typedef bool (*CodeFilter)(const CompiledCode *code, const void *context);

// With the world stopped. Retires the code that `is_invalid` picks, and deoptimises its frames. The first
// looks only at code installed after that with this serial number, and returns the latest number.
uint32_t registry_invalidate_since(uint32_t serial, CodeFilter is_invalid, const void *context);
static inline void registry_invalidate(CodeFilter is_invalid, const void *context) {
  registry_invalidate_since(0, is_invalid, context);
}

// With the world stopped. Makes the invalid code that holds the method describe its frames as those of
// `obsolete`.
void registry_retarget(const Method *method, Method *obsolete);

// Leaf. Returns NULL if there is no code for this loop.
CompiledCode *registry_loop_code(const MethodJit *history, uint32_t bci);
