// What the logs say about the heap, in the words of HotSpot's Serial and Parallel collectors.
#pragma once

#include "common/buffer.h"

// Applies the command line's logging options, and logs the heap's configuration.
bool gc_log_init(Error *error);
void gc_log_exit(void);

// The spaces, for the end of a log or thread dump, and for GC.heap_info. The caller is a running thread.
void heap_describe(Buffer *out);
