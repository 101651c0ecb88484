// Calling Java from C. The variable arguments follow the descriptor, after the receiver if there is one: a
// Handle for each reference, int64_t for long, double for float and double, and int for the rest. No
// exception may be pending. Check t->exception afterwards; the result is then zero.
#pragma once

#include "vm/classes/class.h"
#include "vm/runtime/thread.h"
#include "vm/runtime/upcalls.h"

enum { MAX_ARGUMENT_SLOTS = 256 };

// Runs exactly this method, first initialising the class of a static one.
Value call_exact(Thread *t, Method *method, ...);
// The receiver selects the method. Throws NullPointerException for a null one.
Value call_virtual(Thread *t, Method *method, Handle receiver, ...);
// For calls too rare to keep the Method: they look it up by name, and throw NoSuchMethodError.
Value call_static_named(Thread *t, const char *boot_class, const char *name, const char *descriptor, ...);
Value call_virtual_named(Thread *t, Handle receiver, const char *name, const char *descriptor, ...);
// Initialises the class, allocates an instance and runs the constructor with this descriptor.
Object *call_new(Thread *t, Class *cls, const char *descriptor, ...);

// The new instruction without a constructor: throws `failure`, a class name, for an interface or abstract
// class, initialises the class and allocates.
Object *instance_new(Thread *t, Class *cls, const char *failure);
