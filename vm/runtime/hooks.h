// How the core tells the layers above it what happens. Each hook is NULL until its one subscriber sets it.
// Those that take the current thread run on it, in the running state, and may safepoint unless marked as
// leaves.
#pragma once

#include "vm/runtime/types.h"

struct ClassFileOffer; // classes/loader.h

typedef struct Hooks {
  // The debug core's.
  void (*thread_started)(Thread *t);
  void (*thread_ending)(Thread *t);
  void (*class_loaded)(Thread *t, Class *cls);
  void (*class_prepared)(Thread *t, Class *cls);
  void (*class_file_loading)(Thread *t, struct ClassFileOffer *offer);
  void (*class_unloading)(Class *cls); // With the world stopped.
  // The top frame is about to run an instruction with a trap, or any instruction while t->stepping.
  void (*instruction)(Thread *t, Method *method, uint32_t bci);
  // The top frame, which has bytecode, threw or received this from native code. It is not pending meanwhile.
  void (*exception_thrown)(Thread *t, Handle exception);
  // Leaf, set with the above. Whether that may be left out for this exception if it is going to be caught.
  bool (*ignores_if_caught)(const Thread *t, const Object *exception);
  void (*monitor_contended)(Thread *t, Handle object, bool entered);
  void (*monitor_waiting)(Thread *t, Handle object, int64_t timeout_millis);
  void (*monitor_waited)(Thread *t, Handle object, bool timed_out);
  // A native method's frame is on top. `result` is NULL before the call; after it, a collection may update
  // it.
  void (*native_method)(Thread *t, const Method *method, Value *result);
  // JNI is about to read a field, or to write this value to it. `instance` is NULL for a static one.
  void (*jni_field)(Thread *t, Field *field, Handle instance, Value *written);
  // Leaf. Frames that compiled code gave up have been rebuilt, and are about to run. It may drop their
  // exception.
  void (*frames_resumed)(Thread *t);
  // Leaf. C code is about to overwrite these bytes of an object.
  void (*heap_write)(Object *object, size_t offset, size_t size_bytes);
  // These three are set while a debugger records. The first clears POLL_TURN, and returns when the thread may
  // run.
  void (*await_turn)(Thread *t);
  // Leaves, with the world stopped: shows the references that the recording holds, and drops as many as it
  // can.
  void (*visit_recording)(RootVisitor *visitor, bool young_only);
  bool (*shed_recording)(void);

  // The compiler's. The first runs when a class has joined the hierarchy and Method.overridden is up to date,
  // before any instance of it exists; no lock is held.
  void (*hierarchy_changed)(Thread *t, Class *added);
  void (*call_site_changed)(Thread *t, Handle call_site);
  void (*loaders_unloading)(void); // With the world stopped, before any dying loader is freed.

  // The services'. An OutOfMemoryError with this message is about to be thrown.
  void (*out_of_memory)(Thread *t, const char *message);
  // Leaf. The thread has just allocated this object, which heap_sample_every chose.
  void (*allocation_sampled)(Thread *t, Object *object);
  // SIGQUIT came. Runs on the Signal Dispatcher.
  void (*quit_signal)(Thread *t);
  // Called 20 times a second, outside the running state and perhaps on a thread that is not attached.
  void (*tick)(void);
} Hooks;

extern Hooks hooks;
