// Bytecode verification (JVMS 4.10). Classes from version 50 on are type-checked against their StackMapTables
// here; older ones, and those of version 50 that fail, go to the JDK's type-inferring verifier.
#pragma once

#include "vm/classes/class.h"

// Does nothing for a class that the flags or its origin exempt. Loads classes, but links none. Throws
// VerifyError, ClassFormatError, or whatever loading throws.
bool class_verify(Thread *t, Class *cls);
