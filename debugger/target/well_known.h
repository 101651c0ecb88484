// The JDK's value classes (big numbers, dates, paths and so on) as text, computed from their fields
// without running the program's code.
#pragma once

#include "debugger/target/objects.h"

// Appends what toString would return. Returns false for any other class.
bool well_known_append(Target *target, Value object, Buffer *out);
// The primitive inside a wrapper such as Integer; any other value is returned as it is.
Value value_unbox(Target *target, Value value);
