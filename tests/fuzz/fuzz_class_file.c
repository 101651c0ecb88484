// Gives a whole VM each input as a class file: it is parsed and checked, linked, and so verified. None of it
// runs.
#include "tests/fuzz/embedded_vm.h"
#include "tests/fuzz/fuzz.h"

// LeakSanitizer does not look into metaspace, so it would report all that only a class points to.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) { return 1; }

// Listing a class's constructors links it without initialising it.
static void link_class(JNIEnv *env, jclass cls) {
  jclass class_class = (*env)->GetObjectClass(env, cls);
  (*env)->CallObjectMethod(
      env, cls,
      (*env)->GetMethodID(env, class_class, "getDeclaredConstructors", "()[Ljava/lang/reflect/Constructor;"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  static const char *const options[] = {"-Xint", "-Xmx128m", "-XX:MaxMetaspaceSize=64m",
                                        "-XX:+DisableAttachMechanism"};
  static JNIEnv *env;
  if (!env) env = embedded_vm_start(options, COUNT_OF(options));
  (*env)->PushLocalFrame(env, 8);
  jclass loader_class = (*env)->FindClass(env, "java/security/SecureClassLoader");
  jobject loader =
      (*env)->NewObject(env, loader_class, (*env)->GetMethodID(env, loader_class, "<init>", "()V"));
  if (!loader) abort();
  jclass cls = (*env)->DefineClass(env, NULL, loader, (const jbyte *)data, (jsize)size_bytes);
  if (cls) link_class(env, cls);
  jthrowable thrown = (*env)->ExceptionOccurred(env);
  (*env)->ExceptionClear(env);
  if (thrown && !(*env)->IsInstanceOf(env, thrown, (*env)->FindClass(env, "java/lang/LinkageError")) &&
      !(*env)->IsInstanceOf(env, thrown, (*env)->FindClass(env, "java/lang/SecurityException")))
    abort();
  (*env)->PopLocalFrame(env, NULL);
  return 0;
}
