// Starting the VM and its class library.
#pragma once

#include "vm/runtime/types.h"

// Brings up the VM that `options` describes on the calling thread, which is left running as "main". A failure
// is reported and ends the process.
Thread *boot(void);

// Where threads that native code attaches go by default.
extern Handle main_thread_group;
