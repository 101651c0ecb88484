// Getting the heap's memory from the system, a huge page's worth at a time. Huge pages are usually ten times
// cheaper than small ones to fault in. But a hypervisor that takes back a guest's free huge pages makes them
// several times dearer (2.3 against 0.4 ms for each MiB under Firecracker), so both are timed, and the
// cheaper kind is used.
#pragma once

#include "common/base.h"

void pages_init(void);
// Thread-safe. Call it before using a range of the heap; it costs next to nothing the second time.
void pages_prepare(const char *start, size_t size_bytes);
// Gives whole huge pages back. They read as zero afterwards.
void pages_release(char *start, const char *end);
