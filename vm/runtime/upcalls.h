// What the core cannot work without, but a layer above it defines.
#pragma once

#include "vm/runtime/types.h"

// interp/. Sets Method.entry of a new method, once its other fields are filled.
void method_init_entry(Method *method);
// interp/. Runs exactly this method on method->argument_slots values, which it copies before any safepoint.
// A static method's class has been initialised by the caller.
Value method_run(Thread *t, Method *method, const Value *args);
// interp/. With the world stopped, before the memory of dying loaders is freed.
void profiles_forget_dying_classes(void);
// interp/. With the world stopped, before a collection. A caller keeps the arguments of the call in progress,
// so that a debugger can repeat it. This clears those that the callee has let go of, as a loop along a list
// or Clojure's lazy sequences rely on.
void frames_drop_stale_arguments(const Thread *thread);

// jdk/. Sets `builtin` or `native_function`, or throws UnsatisfiedLinkError.
bool native_bind(Thread *t, Method *method);
// jdk/. Calls `native_function` by the rules of JNI. `args` are the slots of the method's frame, and the lock
// of a synchronized method is held.
Value native_call(Thread *t, Value *args, Method *method);
// jdk/. The table that every JNIEnv points to.
extern const void *const jni_function_table;
// jdk/. Leaf. Frees Thread.jni, as the thread ends.
void jni_thread_release(Thread *t);

// launcher/. Ends the process at once, as Runtime.halt does.
void vm_halt(Thread *t, int32_t status) __attribute__((noreturn));
// jdk/. Verifies a class that has no stack maps (JVMS 4.10.2).
bool class_verify_by_inference(Thread *t, Class *cls);
