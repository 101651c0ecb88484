// Facts about libjvm.so itself.
#pragma once

#include "common/base.h"

// A number that differs from build to build, and stays when the file is copied or stripped.
uint64_t library_build_id(void);
// The path of a file in the same folder, for the caller to free.
char *library_sibling(const char *name);
