// Naming machine addresses for crash reports.
#pragma once

#include "common/base.h"

// Writes "[libjvm.so+0x1234]  function+0x56", or as much of it as is known. It reads the file's own symbol
// table, which has the static functions that dladdr cannot see, and allocates nothing.
void describe_address(char *out, size_t size_bytes, uintptr_t address);
