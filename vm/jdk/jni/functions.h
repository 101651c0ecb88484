// What the files that implement JNI's functions share. Each fills its own part of the function table.
#pragma once

#include "vm/jdk/jni/interface.h"
#include "vm/runtime/exceptions.h"

typedef struct JNINativeInterface_ JniFunctions;

// The jni.h that we are built with may be older than the JDK that we run on, so later functions go by number.
enum { JNI_IS_VIRTUAL_THREAD = 234, JNI_GET_STRING_UTF_LENGTH_AS_LONG, JNI_FUNCTION_SLOTS };
static inline void **jni_slots(JniFunctions *table) { return (void **)table; }

void jni_add_arrays(JniFunctions *table);
void jni_add_calls(JniFunctions *table);
void jni_add_classes(JniFunctions *table);
void jni_add_fields(JniFunctions *table);
void jni_add_objects(JniFunctions *table);
void jni_add_references(JniFunctions *table);
void jni_add_strings(JniFunctions *table);

// The name in JNI's functions, the C type, the BasicType, and the member of Value that holds it.
#define JNI_PRIMITIVES(X)               \
  X(Boolean, jboolean, TYPE_BOOLEAN, i) \
  X(Byte, jbyte, TYPE_BYTE, i)          \
  X(Char, jchar, TYPE_CHAR, i)          \
  X(Short, jshort, TYPE_SHORT, i)       \
  X(Int, jint, TYPE_INT, i)             \
  X(Long, jlong, TYPE_LONG, j)          \
  X(Float, jfloat, TYPE_FLOAT, f)       \
  X(Double, jdouble, TYPE_DOUBLE, d)

// Leaf. A local reference, in the place of a deleted one if there is any.
jobject jni_local_new(Thread *t, Object *object);

// Leaf.
const BasicType *jni_find_parameter_types(Method *method);
static inline const BasicType *jni_parameter_types(Method *method) {
  const BasicType *types = load_acquire(&method->parameter_types);
  return LIKELY(types) ? types : jni_find_parameter_types(method);
}

// The scope of a function that may throw or run Java code. Native code often calls one with an exception
// pending; that is set aside, and comes back unless the function throws its own.
typedef struct JniScope {
  Thread *thread;
  Object **top;
  Handle pending;
} JniScope;

static inline JniScope jni_scope_begin(Thread *t) {
  JniScope scope = {t, t->handles_top, NULL};
  if (UNLIKELY(t->exception)) scope.pending = handle_new(t, exception_take(t));
  return scope;
}

static inline void jni_scope_end(JniScope *scope) {
  Thread *t = scope->thread;
  if (UNLIKELY(scope->pending) && !t->exception) t->exception = *scope->pending;
  t->handles_top = scope->top;
}

static inline jobject jni_scope_result(JniScope *scope, Object *object) {
  jni_scope_end(scope);
  jobject result = jni_local_new(scope->thread, object);
  *scope = (JniScope){scope->thread, scope->thread->handles_top, NULL};
  return result;
}

// ENTER_VM within such a scope. Return an object from it with JNI_RESULT.
#define ENTER_JNI(env) \
  ENTER_VM(env);       \
  JniScope jni_scope_ __attribute__((cleanup(jni_scope_end), unused)) = jni_scope_begin(t)
#define JNI_RESULT(object) jni_scope_result(&jni_scope_, object)
