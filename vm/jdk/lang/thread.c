// The natives of Thread.
#include "common/clock.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/lang/stack_trace.h"
#include "vm/jdk/library.h"
#include "vm/runtime/blocking.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/thread_object.h"

#include <sched.h>
#include <unistd.h>

static Value current(Thread *t, Value *args UNUSED) { return ref_value(t->object); }

static Value holds_lock(Thread *t, Value *args) {
  return int_value(args[0].ref ? monitor_hold_count(t, args[0].ref) > 0 : throw_null_pointer(t));
}

BUILTINS(thread, "java/lang/Thread", {"currentThread", NULL, current}, {"holdsLock", NULL, holds_lock},
         {"clearInterruptEvent", NULL, builtin_nothing});

JVM_EXPORT jobject JVM_CurrentThread(JNIEnv *env, jclass cls UNUSED) {
  ENTER_VM(env);
  return local_ref(t, t->object);
}

JVM_EXPORT jboolean JVM_HoldsLock(JNIEnv *env, jclass cls UNUSED, jobject object) {
  ENTER_VM(env);
  return holds_lock(t, &(Value){.ref = object_of(object)}).i;
}

JVM_EXPORT void JVM_StartThread(JNIEnv *env, jobject thread) {
  ENTER_VM(env);
  if (thread_of(object_of(thread)))
    throw_new(t, JAVA_LANG "IllegalThreadStateException", NULL);
  else
    thread_start(t, (Handle)thread);
}

JVM_EXPORT void JVM_Yield(JNIEnv *env UNUSED, jclass cls UNUSED) { sched_yield(); }

JVM_EXPORT void JVM_Sleep(JNIEnv *env, jclass cls UNUSED, jlong millis) {
  ENTER_VM(env);
  if (millis < 0)
    throw_new(t, JAVA_LANG "IllegalArgumentException", "timeout value is negative");
  else
    thread_sleep(t, millis > INT64_MAX / NANOS_PER_MILLI ? INT64_MAX : millis * NANOS_PER_MILLI);
}

JVM_EXPORT void JVM_Interrupt(JNIEnv *env, jobject thread) {
  ENTER_VM(env);
  thread_interrupt(object_of(thread));
}

// Linux lets only root raise a priority again, so Java's priorities stay a matter of Java's fields.
JVM_EXPORT void JVM_SetThreadPriority(JNIEnv *env UNUSED, jobject thread UNUSED, jint priority UNUSED) {}

JVM_EXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject thread, jstring name) {
  enum { MAX_NAME_BYTES = 15 };
  ENTER_VM(env);
  // Renaming the first thread would rename the process.
  if (object_of(thread) != t->object || t->os_id == getpid()) return;
  char *text = string_to_utf8(object_of(name));
  text[strnlen(text, MAX_NAME_BYTES)] = '\0';
  pthread_setname_np(pthread_self(), text);
  free(text);
}

JVM_EXPORT void JVM_StopThread(JNIEnv *env, jobject thread, jobject exception) {
  ENTER_VM(env);
  if (object_of(thread) == t->object)
    t->exception = object_of(exception);
  else if (thread_of(object_of(thread)))
    thread_throw_async(object_of(thread), object_of(exception));
  else
    field_set(known_field(known.Thread, "stillborn"), object_of(thread), int_value(true));
}

JVM_EXPORT void JVM_SuspendThread(JNIEnv *env, jobject object) {
  ENTER_VM(env);
  world_stop(t);
  Thread *thread = thread_of(object_of(object));
  if (thread) thread_suspend(thread);
  world_resume(t);
  safepoint_poll(t);
}

JVM_EXPORT void JVM_ResumeThread(JNIEnv *env, jobject object) {
  ENTER_VM(env);
  LOCK_SCOPE(&threads_lock);
  Thread *thread = thread_of(object_of(object));
  if (thread) thread_resume(thread);
}

// The library's thread dumps learn of virtual threads as they start, except of those with an OS thread each.
// So for them, and only for them, this list has the virtual threads too.
static bool asked_for_thread_dump(const Thread *t) {
  enum { MAX_DEPTH = 5 };
  int depth = 0;
  each_frame (frame, t) {
    if (is_boot_class(frame.method->holder, SYM("jdk/internal/vm/ThreadContainers$RootContainer")))
      return true;
    if (++depth == MAX_DEPTH) break;
  }
  return false;
}

JVM_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, jclass cls UNUSED) {
  ENTER_VM_SCOPED(env);
  Handle first = t->handles_top;
  bool with_virtual = asked_for_thread_dump(t);
  mutex_lock(&threads_lock);
  each_thread (thread) {
    if (thread_is_listed(thread) ||
        (with_virtual && thread->object && thread_object_is_virtual(thread->object)))
      handle_new(t, thread->object);
  }
  mutex_unlock(&threads_lock);
  RETURN_REF(library_array_of_handles(t, known.Thread, first));
}

typedef struct ThreadStack {
  bool alive;
  CapturedStack frames;
} ThreadStack;

// One StackTraceElement[] for each of the threads, all taken at one moment; null for a thread that is not
// alive.
JVM_EXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, jclass cls UNUSED, jobjectArray threads) {
  ENTER_VM(env);
  int32_t count = array_length(object_of(threads));
  Class *element = BOOT_CLASS(t, "java/lang/StackTraceElement");
  Handle traces = library_new_array(t, element ? class_array_of(t, element) : NULL, count);
  if (!traces) return NULL;

  ThreadStack *stacks = xcalloc(count, sizeof *stacks);
  world_stop(t);
  for (int32_t i = 0; i < count; i++) {
    const Object *object = array_ref(object_of(threads), i);
    const Thread *thread = object ? thread_of(object) : NULL;
    stacks[i].alive = thread != NULL;
    if (thread) stack_capture(t, thread, SIZE_MAX, true, &stacks[i].frames);
  }
  world_resume(t);

  for (int32_t i = 0; i < count; i++) {
    if (stacks[i].alive && !t->exception) PUT_ELEMENT(t, traces, i, stack_trace_new(t, &stacks[i].frames));
    vec_destroy(&stacks[i].frames);
  }
  free(stacks);
  return (jobjectArray)traces;
}
