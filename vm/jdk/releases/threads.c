// The natives that Thread and Class have gained since JDK 17. A virtual thread is an OS thread here, and so
// its own carrier.
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/lang/stack_trace.h"
#include "vm/jdk/library.h"
#include "vm/runtime/blocking.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/options.h"

static Value current_carrier(Thread *t, Value *args UNUSED) { return ref_value(t->object); }

static Value sleep_nanos(Thread *t, Value *args) {
  thread_sleep(t, args[0].j);
  return NO_VALUE;
}

// The library counts on from here with Unsafe. It gives the main thread a lower identifier.
static Value next_identifier_address(Thread *t UNUSED, Value *args UNUSED) {
  static int64_t next_identifier = 4;
  return long_value((intptr_t)&next_identifier);
}

static Value scoped_value_cache(Thread *t, Value *args UNUSED) { return ref_value(t->scoped_values); }

static Value set_scoped_value_cache(Thread *t, Value *args) {
  t->scoped_values = args[0].ref;
  return NO_VALUE;
}

// The bindings are the first argument of the newest runWith.
static Value find_scoped_value_bindings(Thread *t, Value *args UNUSED) {
  each_frame (frame, t) {
    const Class *cls = frame.method->holder;
    Value bindings;
    if (frame.method->name == SYM("runWith") &&
        (cls == known.Thread || is_boot_class(cls, SYM("java/lang/ScopedValue$Carrier"))) &&
        frame_read_local(&frame, 1, TYPE_REF, &bindings) && bindings.ref)
      return bindings;
  }
  return NO_VALUE;
}

static Value get_stack_trace(Thread *t, Value *args) {
  CapturedStack stack = {0};
  world_stop(t);
  const Thread *thread = thread_of(args[0].ref);
  if (thread)
    stack_capture(t, thread,
                  flags.MaxJavaStackTraceDepth > 0 ? (size_t)flags.MaxJavaStackTraceDepth : SIZE_MAX, false,
                  &stack);
  world_resume(t);
  Object *trace = thread ? stack_trace_new(t, &stack) : NULL;
  vec_destroy(&stack);
  return ref_value(trace);
}

// clang-format off
BUILTINS(threads, "java/lang/Thread",
         {"currentCarrierThread", NULL, current_carrier},
         {"sleep0", NULL, sleep_nanos},
         {"sleepNanos0", NULL, sleep_nanos},
         {"getNextThreadIdOffset", NULL, next_identifier_address},
         {"scopedValueCache", NULL, scoped_value_cache},
         {"setScopedValueCache", NULL, set_scoped_value_cache},
         {"findScopedValueBindings", NULL, find_scoped_value_bindings},
         {"ensureMaterializedForStackWalk", NULL, builtin_nothing},
         {"getStackTrace0", NULL, get_stack_trace});
// clang-format on

// A primitive type has the newest version.
JVM_EXPORT jint JVM_GetClassFileVersion(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  if (!cls->pool) return (jint)CLASSFILE_VERSION(options.jdk_release);
  return (jint)((uint32_t)cls->minor_version << 16 | cls->major_version);
}
