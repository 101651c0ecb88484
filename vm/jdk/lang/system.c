// The natives of System, and the library's questions about the VM and its clocks.
#include "common/clock.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/runtime/call.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

JVM_EXPORT jlong JVM_NanoTime(JNIEnv *env UNUSED, jclass system UNUSED) { return monotonic_nanos(); }

JVM_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv *env UNUSED, jclass system UNUSED) {
  return clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI;
}

// The time of day in nanoseconds since the given second, or -1 if that is more than 2^32 seconds away.
JVM_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv *env UNUSED, jclass vm UNUSED, jlong offset_seconds) {
  const int64_t range_seconds = (int64_t)1 << 32;
  int64_t now = clock_nanos(CLOCK_REALTIME);
  int64_t seconds = now / NANOS_PER_SECOND - offset_seconds;
  if (seconds >= range_seconds || seconds <= -range_seconds) return -1;
  return seconds * NANOS_PER_SECOND + now % NANOS_PER_SECOND;
}

JVM_EXPORT void JVM_ArrayCopy(JNIEnv *env, jclass system UNUSED, jobject from, jint from_index, jobject to,
                              jint to_index, jint length) {
  ENTER_VM(env);
  array_copy(t, object_of(from), from_index, object_of(to), to_index, length);
}

static Value nano_time(Thread *t UNUSED, Value *args UNUSED) { return long_value(monotonic_nanos()); }

static Value current_time_millis(Thread *t, Value *args UNUSED) {
  return long_value(JVM_CurrentTimeMillis(env_of_thread(t), NULL));
}

static Value copy_array(Thread *t, Value *args) {
  array_copy(t, args[0].ref, args[1].i, args[2].ref, args[3].i, args[4].i);
  return NO_VALUE;
}

BUILTINS(system, "java/lang/System", {"arraycopy", NULL, copy_array}, {"nanoTime", NULL, nano_time},
         {"currentTimeMillis", NULL, current_time_millis}, {"registerNatives", NULL, builtin_nothing});

JVM_EXPORT jboolean JVM_SupportsCX8(void) { return true; }

JVM_EXPORT jboolean JVM_IsUseContainerSupport(void) { return flags.UseContainerSupport; }

// Where the serviceability tools look for a VM's files, whatever java.io.tmpdir says.
JVM_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) {
  ENTER_VM(env);
  return local_ref(t, string_new(t, "/tmp"));
}

static bool put_property(Thread *t, Handle properties, const char *name, const char *value) {
  Handle key = handle_new(t, string_new(t, name));
  Handle text = handle_new(t, *key ? string_new(t, value ? value : "") : NULL);
  if (*text)
    call_virtual_named(t, properties, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", key,
                       text);
  return !t->exception;
}

// What an attached tool is told about how the VM was started.
JVM_EXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject properties) {
  ENTER_VM(env);
  Buffer arguments = {0};
  options_print_arguments(&arguments);
  Handle table = (Handle)properties;
  bool filled = put_property(t, table, "sun.java.command", options_property("sun.java.command")) &&
                put_property(t, table, "sun.jvm.flags", NULL) &&
                put_property(t, table, "sun.jvm.args", buffer_text(&arguments));
  buffer_destroy(&arguments);
  return filled ? properties : NULL;
}

// A lane count of -1 makes the Vector API run its plain Java code.
static Value no_vector_lanes(Thread *t UNUSED, Value *args UNUSED) { return int_value(-1); }
static Value no_cpu_features(Thread *t, Value *args UNUSED) { return ref_value(string_new(t, "")); }

BUILTINS(vector_support, "jdk/internal/vm/vector/VectorSupport", {"registerNatives", NULL, builtin_nothing},
         {"getMaxLaneCount", NULL, no_vector_lanes}, {"getCPUFeatures", NULL, no_cpu_features});
