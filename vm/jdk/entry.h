// The way into the VM from native code: what every JVM_ and JNI function begins with.
//
//   JVM_EXPORT jstring JVM_InternString(JNIEnv *env, jstring string) {
//     ENTER_VM(env);
//     return local_ref(t, string_intern(object_of(string)));
//   }
//
// A jobject of any kind is a Handle. Handles made inside stay until the native method returns, so a function
// that native code may call in a loop uses ENTER_VM_SCOPED and RETURN_REF.
#pragma once

#include "vm/classes/class.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/safepoint.h"

#include <jni.h>

#define JVM_EXPORT __attribute__((visibility("default")))

static inline Thread *thread_of_env(JNIEnv *env) { return (Thread *)env; }
static inline JNIEnv *env_of_thread(Thread *t) { return (JNIEnv *)t; }

typedef struct VmEntry {
  Thread *thread;
  ThreadState previous;
} VmEntry;

static inline VmEntry vm_entry_begin(Thread *t) {
  ThreadState previous = load_relaxed(&t->state);
  if (LIKELY(previous != THREAD_RUNNING)) thread_become_running(t);
  return (VmEntry){t, previous};
}
static inline void vm_entry_end(VmEntry *entry) {
  if (LIKELY(entry->previous != THREAD_RUNNING)) thread_become_safe(entry->thread, entry->previous);
}

// Declares `Thread *t` and makes it running until the end of the block.
#define ENTER_VM(env)             \
  Thread *t = thread_of_env(env); \
  VmEntry vm_entry_ __attribute__((cleanup(vm_entry_end), unused)) = vm_entry_begin(t)

// The same, and releases the handles made in the block. Return an object from it with RETURN_REF.
#define ENTER_VM_SCOPED(env) \
  ENTER_VM(env);             \
  HANDLE_SCOPE(t)
#define RETURN_REF(object) return local_ref_leaving(&handle_scope_, object)

// For C code of the VM that calls a JDK library: the thread is in native code until the end of the block.
typedef struct NativeScope {
  Thread *thread;
  Object **locals_base;
} NativeScope;

static inline NativeScope native_begin(Thread *t) {
  NativeScope scope = {t, t->locals_base};
  t->locals_base = t->handles_top;
  thread_become_safe(t, THREAD_NATIVE);
  return scope;
}
static inline void native_end(NativeScope *scope) {
  thread_become_running(scope->thread);
  scope->thread->locals_base = scope->locals_base;
}
#define NATIVE_SCOPE(t) NativeScope native_ __attribute__((cleanup(native_end), unused)) = native_begin(t)

// Leaves, for a running thread.
static inline jobject local_ref(Thread *t, Object *object) {
  return object ? (jobject)handle_new(t, object) : NULL;
}
static inline jobject local_ref_leaving(HandleScope *scope, Object *object) {
  Thread *t = scope->thread;
  t->handles_top = scope->top;
  jobject result = local_ref(t, object);
  scope->top = t->handles_top;
  return result;
}
static inline Object *object_of(jobject reference) { return handle_get((Handle)reference); }
static inline Class *class_of_jclass(jclass mirror) { return class_of_mirror(object_of(mirror)); }
static inline jclass local_class(Thread *t, const Class *cls) {
  return cls ? local_ref(t, class_mirror(cls)) : NULL;
}

// Widens an integer that native code gave, whose upper bits may be anything.
static inline Value value_from_native(BasicType type, uint64_t bits) {
  switch (type) {
  case TYPE_BOOLEAN: return int_value((jboolean)bits != 0);
  case TYPE_BYTE: return int_value((jbyte)bits);
  case TYPE_CHAR: return int_value((jchar)bits);
  case TYPE_SHORT: return int_value((jshort)bits);
  case TYPE_INT:
  case TYPE_FLOAT: return int_value((jint)bits);
  default: return (Value){.bits = bits};
  }
}
