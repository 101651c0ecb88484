// Bytecode verification (JVMS 4.10). Classes from version 50 on are type-checked against their StackMapTables
// here; older ones, and those of version 50 that fail, go to the JDK's type-inferring verifier.
#pragma once

#include "vm/classes/class.h"

// Does nothing for a class that the flags or its origin exempt. Loads classes, but links none. Throws
// VerifyError, ClassFormatError, or whatever loading throws.
bool class_verify(Thread *t, Class *cls);
// The same for the methods of a new version of the class, even of a boot class. Versions that need the JDK's
// verifier pass unchecked, since that can only read a class as it is loaded.
bool class_verify_revision(Thread *t, Class *cls, const Class *revision);
