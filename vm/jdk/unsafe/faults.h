// Surviving faults in raw memory. Reading or writing a mapped file past its end, because another process cut
// it short or the disk is full, raises SIGBUS; the program gets an InternalError instead.
#pragma once

#include "vm/runtime/types.h"

// Runs the operation, which must not safepoint. Throws InternalError if it faults.
Value unsafe_guard(Thread *t, Value (*operation)(Value *args), Value *args);

// For the handler of SIGBUS. Returns only if this thread is not in a guarded operation.
void unsafe_recover_from_fault(void);
