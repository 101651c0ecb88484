// The events that happen before an instruction: method entries and exits, steps, breakpoints, and accesses to
// fields and elements.
#pragma once

#include "vm/runtime/types.h"

// For hooks.instruction.
void instruction_observe(Thread *t, Method *method, uint32_t bci);
// Leaf, for hooks.heap_write. Notes a write from C to a watched element, to be reported at the current
// thread's next instruction.
void instruction_notice_write(Object *object, size_t offset, size_t size_bytes);
