// The dispatch loop.
#pragma once

#include "vm/interp/stack.h"

typedef enum Start { START_CALL, START_AT_PC, START_THROWING, START_UNWINDING } Start;

// Runs until the oldest frame of the run returns or throws. With START_CALL, the top frame holds only its
// arguments.
Value execute(Thread *t, Value *slots, const Insn *pc, Start start);
