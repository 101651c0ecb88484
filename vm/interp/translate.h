// Bytecode to register form, in one pass over the reachable code.
#pragma once

#include "vm/interp/emitter.h"

// Leaf. The result lasts as long as the method. Returns NULL if the frame would have too many slots.
Code *translate(const Method *method, bool exact);

// Leaf. Goes through the same translation again, only to tell `observer` about each instruction at which a
// frame can be stopped. Few methods are ever on the stack during a collection, so this costs less than
// keeping the answers for all.
void translate_observing(const Method *method, bool exact, StopObserver *observer);
