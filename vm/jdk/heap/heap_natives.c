// The natives of java.lang.Runtime that concern memory, and those of java.lang.ref.
#include "common/clock.h"
#include "vm/heap/statistics.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/runtime/access.h"
#include "vm/runtime/options.h"

// These have no JNIEnv, but only Java threads call them.
#define ENTER_VM_HERE() ENTER_VM(env_of_thread(current_thread))

JVM_EXPORT void JVM_GC(void) {
  ENTER_VM_HERE();
  if (!flags.DisableExplicitGC) heap_collect(t, "System.gc()");
}

JVM_EXPORT jlong JVM_TotalMemory(void) {
  ENTER_VM_HERE();
  return (jlong)heap_usage().committed_bytes;
}

JVM_EXPORT jlong JVM_FreeMemory(void) {
  ENTER_VM_HERE();
  HeapUsage usage = heap_usage();
  return (jlong)(usage.committed_bytes - usage.used_bytes);
}

JVM_EXPORT jlong JVM_MaxMemory(void) { return (jlong)flags.MaxHeapSize; }

JVM_EXPORT jint JVM_ActiveProcessorCount(void) { return (jint)heap_processor_count(); }

// The milliseconds since the last full collection.
JVM_EXPORT jlong JVM_MaxObjectInspectionAge(void) {
  ENTER_VM_HERE();
  int64_t since = MAX(collection_totals[COLLECTION_FULL].last.end_nanos, options.start_nanos);
  return (monotonic_nanos() - since) / NANOS_PER_MILLI;
}

JVM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env) {
  ENTER_VM(env);
  return local_ref(t, heap_take_pending_references());
}

JVM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env) {
  ENTER_VM(env);
  return heap_has_pending_references();
}

JVM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv *env) {
  ENTER_VM(env);
  heap_await_pending_references(t);
}

static Object *referent_of(const Object *reference) {
  return field_ref(reference, OFFSET(Reference, referent));
}
static void clear_referent(Object *reference) { field_set_ref(reference, OFFSET(Reference, referent), NULL); }

JVM_EXPORT jobject JVM_ReferenceGet(JNIEnv *env, jobject reference) {
  ENTER_VM(env);
  return local_ref(t, referent_of(object_of(reference)));
}

JVM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
  ENTER_VM(env);
  return referent_of(object_of(reference)) == object_of(object);
}

JVM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

JVM_EXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference) {
  ENTER_VM(env);
  clear_referent(object_of(reference));
}

static Value get(Thread *t UNUSED, Value *args) { return ref_value(referent_of(args[0].ref)); }

static Value refers_to(Thread *t UNUSED, Value *args) {
  return int_value(referent_of(args[0].ref) == args[1].ref);
}

static Value clear(Thread *t UNUSED, Value *args) {
  clear_referent(args[0].ref);
  return NO_VALUE;
}

BUILTINS(reference, "java/lang/ref/Reference", {"get0", NULL, get}, {"refersTo0", NULL, refers_to},
         {"clear0", NULL, clear});
BUILTINS(phantom_reference, "java/lang/ref/PhantomReference", {"refersTo0", NULL, refers_to},
         {"clear0", NULL, clear});
