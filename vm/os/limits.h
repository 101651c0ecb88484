// How much of the machine this process may use, control groups (versions 1 and 2) included.
#pragma once

#include "common/base.h"

// Where /proc and /sys are looked for: "", except in tests.
extern const char *limits_root;

// Each looks at the control groups only if asked to.
uint64_t limits_memory_bytes(bool in_container);
uint32_t limits_processor_count(bool in_container);
// What could be allocated now without swapping or meeting a limit.
uint64_t limits_available_memory_bytes(bool in_container);
// As ulimit -v has set it, else UINT64_MAX.
uint64_t limits_address_space_bytes(void);
