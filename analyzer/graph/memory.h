// How much memory the process has, and may have.
#pragma once

#include "common/base.h"

// The least of what the system has available, the limit on the data segment, and what the limits of its
// control groups leave beside their other processes. `system_root` is "" outside tests.
uint64_t memory_limit_bytes(const char *system_root);
uint64_t memory_resident_bytes(void);
