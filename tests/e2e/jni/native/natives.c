// The native methods of tests/programs/jni/Natives.java.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)
#define NATIVE(Type, name, ...)                                           \
  JNIEXPORT Type Java_Natives_##name(JNIEnv *env __attribute__((unused)), \
                                     jclass cls __attribute__((unused)), ##__VA_ARGS__)
#define STRING "Ljava/lang/String;"
#define DESCRIBE "(ZBCSIJFDLjava/lang/Object;)" STRING

static JavaVM *vm;
static jclass natives;

static __attribute__((format(printf, 2, 3))) jstring format(JNIEnv *env, const char *pattern, ...) {
  char text[1024];
  va_list args;
  va_start(args, pattern);
  vsnprintf(text, sizeof text, pattern, args);
  va_end(args);
  return JNI(NewStringUTF, text);
}

// The test's strings are few, so these are never released.
static const char *text_of(JNIEnv *env, jobject string) { return JNI(GetStringUTFChars, string, NULL); }

static void collect(JNIEnv *env) {
  jclass system = JNI(FindClass, "java/lang/System");
  JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

static jint registered(void) { return 99; }

JNIEXPORT jint JNI_OnLoad(JavaVM *loading_vm, void *reserved __attribute__((unused))) {
  JNIEnv *env;
  vm = loading_vm;
  (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
  natives = JNI(NewGlobalRef, JNI(FindClass, "Natives"));
  JNI(RegisterNatives, natives, &(JNINativeMethod){"registered", "()I", registered}, 1);
  return JNI_VERSION_1_8;
}

NATIVE(void, unregister) { JNI(UnregisterNatives, cls); }

NATIVE(jstring, spill, jbyte b, jdouble d1, jshort s, jfloat f1, jchar c, jdouble d2, jint i, jfloat f2,
       jlong j, jdouble d3, jstring text, jfloat f3, jboolean z, jdouble d4, jobject none, jfloat f4,
       jint last, jdouble d5, jfloat f5) {
  collect(env);
  return format(env, "%d %g %d %g %d %g %d %g %ld %g %s %g %d %g %d %g %d %g %g", b, d1, s, f1, c, d2, i, f2,
                j, d3, text_of(env, text), f3, z, d4, none == NULL, f4, last, d5, f5);
}

NATIVE(jboolean, dirtyBoolean) { return 2; }
NATIVE(jbyte, narrowByte, jint value) { return (jbyte)value; }
NATIVE(jchar, narrowChar, jint value) { return (jchar)value; }
NATIVE(jfloat, half, jfloat value) { return value / 2; }
NATIVE(jint, overloaded__I, jint value) { return value + 1; }
NATIVE(jint, overloaded___3Ljava_lang_String_2, jarray values) { return JNI(GetArrayLength, values); }
NATIVE(jint, with_1underscore_1_000e9) { return 3; }

#define FIELD(name, type) cls, JNI(GetFieldID, natives, name, type)

NATIVE(void, writeFields) {
  JNI(SetBooleanField, FIELD("z", "Z"), 1);
  JNI(SetByteField, FIELD("b", "B"), -2);
  JNI(SetCharField, FIELD("c", "C"), 0xfffd);
  JNI(SetShortField, FIELD("s", "S"), -4);
  JNI(SetIntField, FIELD("i", "I"), -5);
  JNI(SetLongField, FIELD("j", "J"), -(1L << 50));
  JNI(SetFloatField, FIELD("f", "F"), 0.25F);
  JNI(SetDoubleField, FIELD("d", "D"), -0.125);
  JNI(SetObjectField, FIELD("o", "Ljava/lang/Object;"), JNI(NewStringUTF, "object"));
  jfieldID counter = JNI(GetStaticFieldID, natives, "counter", "J");
  JNI(SetStaticLongField, natives, counter, JNI(GetStaticLongField, natives, counter) + 1);
}

NATIVE(jstring, readFields) {
  return JNI(CallStaticObjectMethod, natives, JNI(GetStaticMethodID, natives, "describe", DESCRIBE),
             JNI(GetBooleanField, FIELD("z", "Z")), JNI(GetByteField, FIELD("b", "B")),
             JNI(GetCharField, FIELD("c", "C")), JNI(GetShortField, FIELD("s", "S")),
             JNI(GetIntField, FIELD("i", "I")), JNI(GetLongField, FIELD("j", "J")),
             JNI(GetFloatField, FIELD("f", "F")), JNI(GetDoubleField, FIELD("d", "D")),
             JNI(GetObjectField, FIELD("o", "Ljava/lang/Object;")));
}

static jobject call_with_list(JNIEnv *env, jmethodID method, ...) {
  va_list args;
  va_start(args, method);
  jobject result = JNI(CallStaticObjectMethodV, natives, method, args);
  va_end(args);
  return result;
}

NATIVE(jstring, callForms) {
  jmethodID describe = JNI(GetStaticMethodID, cls, "describe", DESCRIBE);
  jvalue array[9];
  memset(array, 0x55, sizeof array);
  array[0].z = 0;
  array[1].b = -1;
  array[2].c = 0x8000;
  array[3].s = -3;
  array[4].i = 4;
  array[5].j = -5;
  array[6].f = 6.5F;
  array[7].d = 7.5;
  array[8].l = NULL;
  jclass math = JNI(FindClass, "java/lang/Math");
  return format(env, "%s | %s | %g %g %ld", text_of(env, JNI(CallStaticObjectMethodA, cls, describe, array)),
                text_of(env, call_with_list(env, describe, 1, 2, 3, 4, 5, 6L, 7.0, 8.0, cls)),
                JNI(CallStaticFloatMethod, math, JNI(GetStaticMethodID, math, "abs", "(F)F"), -1.5),
                JNI(CallStaticDoubleMethod, math, JNI(GetStaticMethodID, math, "max", "(DD)D"), 1.0, 2.5),
                JNI(CallStaticLongMethod, math, JNI(GetStaticMethodID, math, "abs", "(J)J"), -(1L << 33)));
}

NATIVE(jstring, dispatch, jclass base, jclass derived) {
  jobject made = JNI(NewObject, derived, JNI(GetMethodID, derived, "<init>", "(ID)V"), 3, 0.5);
  jmethodID name = JNI(GetMethodID, base, "name", "()" STRING);
  jclass greeter = JNI(FindClass, "Natives$Greeter");
  return format(env, "%s, %s, %s, %s, %s, %d%d%d%d%d%d", text_of(env, JNI(CallObjectMethod, made, name)),
                text_of(env, JNI(CallNonvirtualObjectMethod, made, base, name)),
                text_of(env, JNI(CallObjectMethod, JNI(AllocObject, derived), name)),
                text_of(env, JNI(CallObjectMethod, made, JNI(GetMethodID, derived, "greet", "()" STRING))),
                text_of(env, JNI(CallObjectMethod, made, JNI(GetMethodID, greeter, "greet", "()" STRING))),
                JNI(IsAssignableFrom, derived, greeter), JNI(IsAssignableFrom, base, derived),
                JNI(IsInstanceOf, NULL, base), JNI(IsSameObject, JNI(GetSuperclass, derived), base),
                JNI(GetSuperclass, greeter) == NULL, JNI(GetModule, base) != NULL);
}

NATIVE(jstring, strings, jstring text) {
  jsize length = JNI(GetStringLength, text);
  const jchar *units = JNI(GetStringCritical, text, NULL);
  jchar last = units[length - 1], second;
  JNI(ReleaseStringCritical, text, units);
  JNI(GetStringRegion, text, 1, 1, &second);
  char region[16];
  JNI(GetStringUTFRegion, text, 1, 3, region);
  units = JNI(GetStringChars, text, NULL);
  jstring copy = JNI(NewString, units, length);
  JNI(ReleaseStringChars, text, units);
  const char *utf = text_of(env, copy);
  jstring result = format(env, "%d %d %zu %zu %x %x %d", length, JNI(GetStringUTFLength, text), strlen(utf),
                          strlen(region), second, last, JNI(GetStringLength, JNI(NewStringUTF, utf)));
  JNI(ReleaseStringUTFChars, copy, utf);
  return result;
}

NATIVE(void, arrays, jintArray ints, jdoubleArray doubles, jbyteArray critical) {
  jint *elements = JNI(GetIntArrayElements, ints, NULL);
  elements[0] = 10;
  JNI(ReleaseIntArrayElements, ints, elements, JNI_COMMIT);
  elements[1] = 20;
  JNI(ReleaseIntArrayElements, ints, elements, JNI_ABORT);
  JNI(SetIntArrayRegion, ints, 2, 2, (jint[]){30, 40});
  jdouble value;
  JNI(GetDoubleArrayRegion, doubles, 1, 1, &value);
  JNI(SetDoubleArrayRegion, doubles, 0, 1, &value);
  JNI(SetDoubleArrayRegion, doubles, 2, 0, NULL);
  jbyte *bytes = JNI(GetPrimitiveArrayCritical, critical, NULL);
  bytes[2] = 9;
  JNI(ReleasePrimitiveArrayCritical, critical, bytes, 0);
}

static jobject replace_exception(JNIEnv *env) {
  JNI(CallStaticVoidMethod, natives, JNI(GetStaticMethodID, natives, "fail", "()V"));
  jthrowable thrown = (*env)->ExceptionOccurred(env);
  jboolean was_pending = (*env)->ExceptionCheck(env);
  (*env)->ExceptionClear(env);
  if (was_pending && !(*env)->ExceptionCheck(env)) JNI(Throw, thrown);
  return JNI(NewStringUTF, "ignored");
}

NATIVE(jobject, misuse, jint which) {
  jint scratch[4];
  jclass string = JNI(FindClass, "java/lang/String");
  switch (which) {
  case 0: return JNI(FindClass, "no/Such");
  case 1: JNI(GetMethodID, cls, "unheardOfAnywhere", "()V"); break;
  case 2: JNI(GetStaticFieldID, cls, "j", "J"); break;
  case 3: JNI(GetIntArrayRegion, JNI(NewIntArray, 2), 1, 2, scratch); break;
  case 4: return JNI(GetObjectArrayElement, JNI(NewObjectArray, 2, string, NULL), 2);
  case 5: JNI(SetObjectArrayElement, JNI(NewObjectArray, 2, string, NULL), 0, cls); break;
  case 6: return JNI(NewLongArray, -1);
  case 7: JNI(GetStringRegion, JNI(NewStringUTF, "ab"), 1, 2, (jchar *)scratch); break;
  case 8: JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "from C"); break;
  case 9: return replace_exception(env);
  case 10: return JNI(AllocObject, JNI(FindClass, "java/lang/Number"));
  case 11: JNI(GetMethodID, cls, "fail", "()V"); break;
  default: return JNI(GetObjectArrayElement, JNI(NewObjectArray, 2, string, JNI(NewStringUTF, "filler")), 1);
  }
  return NULL;
}

// Never deletes its newest references, and makes more than a thread could hold at once.
NATIVE(jint, churn, jint rounds) {
  jobject older = NULL, old = NULL;
  for (jint i = 0; i < rounds; i++) {
    jobject fresh = JNI(NewLocalRef, cls);
    JNI(DeleteLocalRef, older);
    older = old;
    old = fresh;
    JNI(PushLocalFrame, 4);
    JNI(NewLocalRef, cls);
    JNI(PopLocalFrame, NULL);
  }
  return JNI(IsSameObject, older, cls) + JNI(IsSameObject, old, cls);
}

NATIVE(jstring, references) {
  JNI(PushLocalFrame, 4);
  jweak dead = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "dead"));
  jobject global = JNI(NewGlobalRef, JNI(NewStringUTF, "global"));
  jweak alive = JNI(NewWeakGlobalRef, global);
  jobject local = JNI(PopLocalFrame, JNI(NewStringUTF, "local"));
  collect(env);
  jstring result =
      format(env, "%s %s %d%d %d%d%d%d", text_of(env, local), text_of(env, alive),
             JNI(IsSameObject, dead, NULL), JNI(NewLocalRef, dead) == NULL, JNI(GetObjectRefType, local),
             JNI(GetObjectRefType, global), JNI(GetObjectRefType, alive), JNI(GetObjectRefType, cls));
  JNI(DeleteWeakGlobalRef, dead);
  JNI(DeleteWeakGlobalRef, alive);
  JNI(DeleteGlobalRef, global);
  return result;
}

NATIVE(jobject, wrap, jobject direct, jobject heap) {
  if (JNI(GetDirectBufferAddress, heap) || JNI(GetDirectBufferCapacity, heap) != -1) return NULL;
  return JNI(NewDirectByteBuffer, (char *)JNI(GetDirectBufferAddress, direct) + 2,
             JNI(GetDirectBufferCapacity, direct) - 2);
}

NATIVE(jobjectArray, reflect, jobject method, jobject field) {
  jobjectArray both = JNI(NewObjectArray, 2, JNI(FindClass, "java/lang/Object"), NULL);
  JNI(SetObjectArrayElement, both, 0,
      JNI(ToReflectedMethod, cls, JNI(FromReflectedMethod, method), JNI_FALSE));
  JNI(SetObjectArrayElement, both, 1, JNI(ToReflectedField, cls, JNI(FromReflectedField, field), JNI_FALSE));
  return both;
}

NATIVE(jboolean, lockAndCheck, jobject lock) {
  jclass thread = JNI(FindClass, "java/lang/Thread");
  JNI(MonitorEnter, lock);
  jboolean held = JNI(CallStaticBooleanMethod, thread,
                      JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"), lock);
  return JNI(MonitorExit, lock) == JNI_OK && held;
}

NATIVE(jint, recurse, jint depth) {
  return JNI(CallStaticIntMethod, cls, JNI(GetStaticMethodID, cls, "descend", "(I)I"), depth);
}

static void *run_attached(void *as_daemon) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_EDETACHED) return NULL;
  if (as_daemon)
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL);
  else
    (*vm)->AttachCurrentThread(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_1_8, "from C", NULL});
  jclass cls = JNI(FindClass, "Natives");
  JNI(CallStaticVoidMethod, cls, JNI(GetStaticMethodID, cls, "onAttachedThread", "()V"));
  (*vm)->DetachCurrentThread(vm);
  return NULL;
}

NATIVE(void, attachThreads) {
  for (int as_daemon = 0; as_daemon < 2; as_daemon++) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_attached, as_daemon ? &thread : NULL);
    pthread_join(thread, NULL);
  }
}

NATIVE(void, crash) {
  static int *volatile nowhere;
  *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference): the crash report is under test.
}
