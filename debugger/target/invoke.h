// Calling the program's methods. A call runs on the thread that an event stopped, or else on an idle
// one of the JDK's, with all other threads
// suspended and breakpoints ignored. One that outlasts the timeout or Ctrl-C is ended by an interrupt or an
// exception. One that needs another thread's lock is abandoned (see AbandonedCall).
#pragma once

#include "debugger/target/threads.h"

typedef struct Call {
  Method *method; // A constructor makes a new object.
  Value receiver;
  Value *arguments; // Of the parameters' own types.
  size_t argument_count;
  bool nonvirtual;
} Call;

// Fails if the method throws; `result` is then the exception, and after other failures has tag 0.
// An object result stays pinned until the program is resumed.
bool target_call(Target *target, const Call *call, Value *result);
// Calls an instance method that takes no arguments.
bool object_call(Target *target, Value receiver, const char *name, const char *signature, Value *result);
// Returns the class as code in `context` would see it, loading it if need be; or NULL.
Type *target_load_type(Target *target, const char *signature, Type *context);
// Runs Class.forName.
Type *target_initialize_type(Target *target, const char *signature, uint64_t loader);
// Lets the threads of abandoned calls that have returned go on with the program.
void target_finish_abandoned_calls(Target *target);
