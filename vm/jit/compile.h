// One compilation, from bytecode to installed code.
#pragma once

#include "vm/jit/build/build.h"

typedef enum Outcome { COMPILED, TRY_AGAIN, NOT_COMPILABLE, NO_ROOM } Outcome;

// A leaf, however long it takes, and for one thread only. `loop` is NULL for the method's usual entry.
Outcome compile(Method *method, const LoopEntry *loop);
