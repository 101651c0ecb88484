// Runs each program of tests/programs/vm on HotSpot and on cjvm, which must print the same and end alike.
// A program may hold a line "// options: ..." for both VMs, and a line "// skip: MODE, because ...".
#pragma once

#include "tests/support/jdks.h"

// `options` is NULL-terminated, and for cjvm alone. Returns the number of failures.
int compare_programs(const char *mode, const char *const *options);
// The same on another JDK's class library, against that JDK's HotSpot.
int compare_programs_on(const Jdk *jdk, const char *mode, const char *const *options);
