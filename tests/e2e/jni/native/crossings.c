// The native methods of tests/programs/jni/Crossings.java.
#include <jni.h>
#include <string.h>

#define UNUSED __attribute__((unused))
#define NATIVE(Type, name, ...) \
  JNIEXPORT Type Java_Crossings_##name(JNIEnv *env UNUSED, jclass cls UNUSED, ##__VA_ARGS__)

NATIVE(jint, empty, jint value) { return value; }
NATIVE(jint, mixed, jint value, jlong whole, jdouble real, jobject object) {
  return whole < (jlong)real && object ? value : 0;
}
NATIVE(jstring, newString) { return (*env)->NewStringUTF(env, "sixteen letters."); }

NATIVE(jint, readField, jobject object) {
  static jfieldID field;
  if (!field) field = (*env)->GetFieldID(env, cls, "field", "I");
  return (*env)->GetIntField(env, object, field);
}

NATIVE(jint, callBack, jint value) {
  static jmethodID method;
  if (!method) method = (*env)->GetStaticMethodID(env, cls, "twice", "(I)I");
  return (*env)->CallStaticIntMethod(env, cls, method, value);
}

NATIVE(jint, utfLength, jstring string) {
  const char *text = (*env)->GetStringUTFChars(env, string, NULL);
  size_t length = strlen(text);
  (*env)->ReleaseStringUTFChars(env, string, text);
  return (jint)length;
}

NATIVE(jint, sumCritical, jbyteArray array) {
  jbyte *bytes = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  jint sum = bytes[0] + bytes[63];
  (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, JNI_ABORT);
  return sum;
}

NATIVE(jint, sumRegion, jbyteArray array) {
  jbyte bytes[64];
  (*env)->GetByteArrayRegion(env, array, 0, sizeof bytes, bytes);
  return bytes[0] + bytes[63];
}
