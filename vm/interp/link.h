// The first run of an instruction that names a constant: resolving it, and rewriting the instruction to a
// fast form. Each takes the run's saved state, and leaves t->exception pending on failure.
#pragma once

#include "vm/interp/stack.h"

// For LINK_FIELD and LINK_CONSTANT. Returns true if it rewrote the instruction, which is to run again.
// Otherwise it has done the instruction's work: rare cases have no fast form, nor has anything while its
// class is being initialised.
bool link_instruction(Thread *t, Run *run);

// For LINK_CALL and a missed CALL_CACHED. Returns the method to call now, or NULL to run the instruction
// again.
Method *link_call(Thread *t, Run *run);

// What a CALL_INTERFACE calls when the itable does not say.
Method *link_interface_miss(Thread *t, Run *run);
