// Objects in general, exceptions, monitors and direct buffers.
#include "vm/classes/loader.h"
#include "vm/jdk/jni/functions.h"
#include "vm/runtime/call.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/release.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/thread_object.h"

#include <stdio.h>

static jobject allocate(JNIEnv *env, jclass cls) {
  ENTER_JNI(env);
  return JNI_RESULT(instance_new(t, class_of_jclass(cls), JAVA_LANG "InstantiationException"));
}

static jclass get_class(JNIEnv *env, jobject object) {
  ENTER_VM(env);
  return jni_local_new(t, class_mirror(object_class(object_of(object))));
}

static jboolean is_instance_of(JNIEnv *env, jobject object, jclass cls) {
  ENTER_VM(env);
  return !object_of(object) || object_is_a(object_of(object), class_of_jclass(cls));
}

// A class that has not been loaded has no instances.
static bool is_instance_of_boot_class(const Object *object, const Symbol *name) {
  const Class *cls = class_find_loaded(boot_loader, name);
  return cls && object_is_a(object, cls);
}

static jboolean is_virtual_thread(JNIEnv *env, jobject object) {
  ENTER_VM(env);
  return thread_object_is_virtual(object_of(object));
}

static jint throw_object(JNIEnv *env, jthrowable exception) {
  ENTER_VM(env);
  t->exception = object_of(exception);
  return JNI_OK;
}

static jint throw_with_message(JNIEnv *env, jclass mirror, const char *message) {
  ENTER_JNI(env);
  Class *cls = class_of_jclass(mirror);
  Handle text = message ? handle_new(t, string_new(t, message)) : NULL;
  if (t->exception) return JNI_ERR;
  Object *exception = text ? call_new(t, cls, "(Ljava/lang/String;)V", text) : call_new(t, cls, "()V");
  if (!exception) return JNI_ERR;
  t->exception = exception;
  return JNI_OK;
}

static jthrowable exception_occurred(JNIEnv *env) {
  ENTER_VM(env);
  return jni_local_new(t, t->exception);
}

// A collection may move the exception meanwhile, but never makes it NULL.
static jboolean exception_check(JNIEnv *env) { return load_relaxed(&thread_of_env(env)->exception) != NULL; }

static void exception_clear(JNIEnv *env) {
  ENTER_VM(env);
  t->exception = NULL;
}

static void exception_describe(JNIEnv *env) {
  ENTER_VM_SCOPED(env);
  Handle exception = handle_new(t, exception_take(t));
  if (!*exception || is_instance_of_boot_class(*exception, SYM(JAVA_LANG "ThreadDeath"))) return;
  const Object *name = t->object ? field_ref(t->object, OFFSET(Thread, name)) : NULL;
  char *text = name ? string_to_utf8(name) : xstrdup("");
  fprintf(stderr, "Exception in thread \"%s\" ", text);
  free(text);
  call_virtual_named(t, exception, "printStackTrace", "()V");
  if (exception_take(t)) fprintf(stderr, "%s\n", class_java_name(object_class(*exception))->text);
}

static jint enter_monitor(JNIEnv *env, jobject object) {
  ENTER_JNI(env);
  if (object_of(object))
    monitor_enter(t, object_of(object), NULL);
  else
    throw_null_pointer(t);
  return t->exception ? JNI_ERR : JNI_OK;
}

static jint exit_monitor(JNIEnv *env, jobject object) {
  ENTER_JNI(env);
  if (!object_of(object))
    throw_null_pointer(t);
  else if (!monitor_exit(t, object_of(object)))
    throw_illegal_monitor_state(t);
  return t->exception ? JNI_ERR : JNI_OK;
}

static jobject new_direct_buffer(JNIEnv *env, void *address, jlong capacity) {
  ENTER_JNI(env);
  Class *cls = class_load_boot(t, "java/nio/DirectByteBuffer");
  if (!cls) return NULL;
  return JNI_RESULT(jdk_release->wide_buffer_capacity
                        ? call_new(t, cls, "(JJ)V", (jlong)address, capacity)
                        : call_new(t, cls, "(JI)V", (jlong)address, (jint)capacity));
}

// Returns false unless the object is a direct buffer.
static bool read_buffer_field(JNIEnv *env, jobject reference, const Symbol *name, const Symbol *type,
                              Value *value) {
  ENTER_VM(env);
  const Object *buffer = object_of(reference);
  if (!is_instance_of_boot_class(buffer, SYM("sun/nio/ch/DirectBuffer"))) return false;
  *value = field_get(class_find_field(object_class(buffer), name, type), buffer);
  return true;
}

static void *direct_buffer_address(JNIEnv *env, jobject buffer) {
  Value address;
  return read_buffer_field(env, buffer, SYM("address"), SYM("J"), &address) ? (void *)address.j : NULL;
}

static jlong direct_buffer_capacity(JNIEnv *env, jobject buffer) {
  Value capacity;
  return read_buffer_field(env, buffer, SYM("capacity"), SYM("I"), &capacity) ? capacity.i : -1;
}

void jni_add_objects(JniFunctions *table) {
  table->AllocObject = allocate;
  table->GetObjectClass = get_class;
  table->IsInstanceOf = is_instance_of;
  jni_slots(table)[JNI_IS_VIRTUAL_THREAD] = is_virtual_thread;
  table->Throw = throw_object;
  table->ThrowNew = throw_with_message;
  table->ExceptionOccurred = exception_occurred;
  table->ExceptionCheck = exception_check;
  table->ExceptionClear = exception_clear;
  table->ExceptionDescribe = exception_describe;
  table->MonitorEnter = enter_monitor;
  table->MonitorExit = exit_monitor;
  table->NewDirectByteBuffer = new_direct_buffer;
  table->GetDirectBufferAddress = direct_buffer_address;
  table->GetDirectBufferCapacity = direct_buffer_capacity;
}
