// What JDK 21 and later ask of the VM about optional features.
#include "vm/jdk/entry.h"
#include "vm/os/limits.h"
#include "vm/runtime/options.h"

// Without continuations, the library gives each virtual thread an OS thread of its own.
JVM_EXPORT jboolean JVM_IsContinuationsSupported(void) { return false; }
JVM_EXPORT void JVM_RegisterContinuationMethods(JNIEnv *env UNUSED, jclass cls UNUSED) {}

JVM_EXPORT jboolean JVM_IsForeignLinkerSupported(void) {
#ifdef __x86_64__
  return true;
#else
  return false;
#endif
}

JVM_EXPORT jboolean JVM_IsPreviewEnabled(void) { return options.enable_preview; }
JVM_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv *env UNUSED) { return !options.finalization_disabled; }
JVM_EXPORT void JVM_ReportFinalizationComplete(JNIEnv *env UNUSED, jobject object UNUSED) {}
JVM_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void) { return !flags.EnableDynamicAgentLoading; }

// Whether control groups leave the process less than the machine has.
JVM_EXPORT jboolean JVM_IsContainerized(void) {
  return flags.UseContainerSupport && (limits_memory_bytes(true) < limits_memory_bytes(false) ||
                                       limits_processor_count(true) < limits_processor_count(false));
}
