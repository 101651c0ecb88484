// Reading and writing fields. A jfieldID is the Field, which knows whether it is static, so one function
// serves for both kinds.
#include "vm/jdk/jni/functions.h"
#include "vm/runtime/access.h"

static Value get(Thread *t, Field *field, jobject object) {
  if (UNLIKELY(hooks.jni_field))
    hooks.jni_field(t, field, field_is_static(field) ? NULL : (Handle)object, NULL);
  return field_get(field, object_of(object));
}

static void set(Thread *t, Field *field, jobject object, Value value) {
  if (UNLIKELY(hooks.jni_field))
    hooks.jni_field(t, field, field_is_static(field) ? NULL : (Handle)object, &value);
  field_set(field, object_of(object), value);
}

#define X(Name, Type, type, member)                                              \
  static Type get_##Type(JNIEnv *env, jobject object, jfieldID id) {             \
    ENTER_VM(env);                                                               \
    return get(t, (Field *)id, object).member;                                   \
  }                                                                              \
  static void set_##Type(JNIEnv *env, jobject object, jfieldID id, Type value) { \
    ENTER_VM(env);                                                               \
    set(t, (Field *)id, object, (Value){.member = value});                       \
  }
JNI_PRIMITIVES(X)
#undef X

static jobject get_jobject(JNIEnv *env, jobject object, jfieldID id) {
  ENTER_VM(env);
  return jni_local_new(t, get(t, (Field *)id, object).ref);
}

static void set_jobject(JNIEnv *env, jobject object, jfieldID id, jobject value) {
  ENTER_VM(env);
  set(t, (Field *)id, object, ref_value(object_of(value)));
}

#define ADD_ACCESSORS(Name, Type, ...)                                  \
  table->Get##Name##Field = table->GetStatic##Name##Field = get_##Type; \
  table->Set##Name##Field = table->SetStatic##Name##Field = set_##Type;

void jni_add_fields(JniFunctions *table) {
  JNI_PRIMITIVES(ADD_ACCESSORS)
  ADD_ACCESSORS(Object, jobject)
}
