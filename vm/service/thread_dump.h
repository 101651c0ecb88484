#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

// Appends every thread's stack and locks, and any deadlocks, as jstack shows them. Listing the
// java.util.concurrent locks that each thread holds takes a walk of the heap.
void thread_dump_print(Thread *t, bool with_synchronizers, Buffer *out);
