// Facts about libjvm.so itself, and loading the JDK's libraries.
#pragma once

#include "common/base.h"

// A number that differs from build to build, and stays when the file is copied or stripped.
uint64_t library_build_id(void);
// The path of a file in the same folder, for the caller to free.
char *library_sibling(const char *name);
// Loads lib/libNAME.so of the JDK, or ends the VM.
void *library_open_in_jdk(const char *java_home, const char *name);
