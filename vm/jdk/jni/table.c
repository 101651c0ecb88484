// The function table, and the functions that concern the VM as a whole.
#include "vm/jdk/jni/functions.h"
#include "vm/runtime/release.h"
#include "vm/runtime/upcalls.h"

static union {
  JniFunctions functions;
  void *slots[JNI_FUNCTION_SLOTS];
} table;

const void *const jni_function_table = &table;

bool jni_version_is_supported(jint version) {
  static const jint versions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                  JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  19 << 16,
                                  20 << 16,        21 << 16,        24 << 16};
  // Before there is a VM, the release is not known.
  if (jdk_release && version > jdk_release->jni_version) return false;
  for (size_t i = 0; i < COUNT_OF(versions); i++)
    if (versions[i] == version) return true;
  return false;
}

JVM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return jni_version_is_supported(version); }

static jint get_version(JNIEnv *env UNUSED) { return jdk_release->jni_version; }

static jint get_java_vm(JNIEnv *env UNUSED, JavaVM **vm) {
  *vm = &java_vm;
  return JNI_OK;
}

static void fatal_error(JNIEnv *env, const char *message) {
  ENTER_VM(env);
  fatal("FATAL ERROR in native method: %s", message);
}

void jni_init(void) {
  JniFunctions *functions = &table.functions;
  functions->GetVersion = get_version;
  functions->GetJavaVM = get_java_vm;
  functions->FatalError = fatal_error;
  jni_add_arrays(functions);
  jni_add_calls(functions);
  jni_add_classes(functions);
  jni_add_fields(functions);
  jni_add_objects(functions);
  jni_add_references(functions);
  jni_add_strings(functions);
}
