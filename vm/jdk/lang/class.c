// The natives of Class that ask about the class itself. Its members are in jdk/reflect.
#include "vm/jdk/lang/class.h"

#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/runtime/exceptions.h"

static Class *class_argument(const Value *args) { return class_of_mirror(args[0].ref); }

static Value is_instance(Thread *t UNUSED, Value *args) {
  return int_value(object_is_a(args[1].ref, class_argument(args)));
}

static Value is_assignable_from(Thread *t, Value *args) {
  if (!args[1].ref) return int_value(throw_null_pointer(t));
  Class *target = class_argument(args), *source = class_of_mirror(args[1].ref);
  return int_value(source == target || class_is_subtype(source, target));
}

static Value is_interface(Thread *t UNUSED, Value *args) {
  return int_value(class_is_interface(class_argument(args)));
}

static Value is_array(Thread *t UNUSED, Value *args) {
  return int_value(class_is_array(class_argument(args)));
}

static Value is_primitive(Thread *t UNUSED, Value *args) {
  return int_value(class_is_primitive(class_argument(args)));
}

static Value is_hidden(Thread *t UNUSED, Value *args) {
  return int_value((class_argument(args)->flags & CLASS_HIDDEN) != 0);
}

static Value get_superclass(Thread *t UNUSED, Value *args) {
  const Class *cls = class_argument(args);
  return ref_value(class_is_interface(cls) ? NULL : library_mirror(cls->super));
}

static Value get_modifiers(Thread *t UNUSED, Value *args) {
  return int_value((int32_t)class_modifiers(class_argument(args)));
}

static Value get_access_flags(Thread *t UNUSED, Value *args) {
  const Class *cls = class_argument(args);
  return int_value(class_is_primitive(cls) ? ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT : cls->access);
}

// clang-format off
BUILTINS(class, "java/lang/Class",
         {"isInstance", NULL, is_instance},
         {"isAssignableFrom", NULL, is_assignable_from},
         {"isInterface", NULL, is_interface},
         {"isArray", NULL, is_array},
         {"isPrimitive", NULL, is_primitive},
         {"isHidden", NULL, is_hidden},
         {"getSuperclass", NULL, get_superclass},
         {"getModifiers", NULL, get_modifiers});
// clang-format on
BUILTINS(access_flags, "jdk/internal/reflect/Reflection", {"getClassAccessFlags", NULL, get_access_flags});

// Lets native code ask what a builtin answers.
static jint ask(JNIEnv *env, jclass mirror, Builtin question) {
  ENTER_VM(env);
  return question(t, &(Value){.ref = object_of(mirror)}).i;
}

JVM_EXPORT jboolean JVM_IsInterface(JNIEnv *env, jclass cls) { return ask(env, cls, is_interface); }
JVM_EXPORT jboolean JVM_IsArrayClass(JNIEnv *env, jclass cls) { return ask(env, cls, is_array); }
JVM_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv *env, jclass cls) { return ask(env, cls, is_primitive); }
JVM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv *env, jclass cls) { return ask(env, cls, is_hidden); }
JVM_EXPORT jint JVM_GetClassModifiers(JNIEnv *env, jclass cls) { return ask(env, cls, get_modifiers); }
JVM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv *env, jclass cls) { return ask(env, cls, get_access_flags); }

JVM_EXPORT jboolean JVM_IsRecord(JNIEnv *env, jclass cls) {
  ENTER_VM(env);
  return (class_of_jclass(cls)->flags & CLASS_RECORD) != 0;
}

Object *class_name_string(Thread *t, const Class *cls) {
  Object *name = field_ref(class_mirror(cls), OFFSET(Class, name));
  if (name) return name;
  name = library_string(t, class_java_name(cls));
  if (name) field_set_ref(class_mirror(cls), OFFSET(Class, name), name);
  return name;
}

JVM_EXPORT jstring JVM_InitClassName(JNIEnv *env, jclass cls) {
  ENTER_VM(env);
  return local_ref(t, class_name_string(t, class_of_jclass(cls)));
}

JVM_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  Handle first = t->handles_top;
  if (class_is_array(cls)) {
    handle_new(t, class_mirror(known.Cloneable));
    handle_new(t, class_mirror(known.Serializable));
  } else {
    for (uint32_t i = 0; i < cls->interface_count; i++) handle_new(t, class_mirror(cls->interfaces[i]));
  }
  return local_ref(t, library_array_of_handles(t, known.Class, first));
}

JVM_EXPORT jobjectArray JVM_GetClassSigners(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  Handle signers = handle_new(t, field_ref(object_of(mirror), OFFSET(Class, signers)));
  return *signers ? local_ref(t, object_clone(t, signers)) : NULL;
}

JVM_EXPORT void JVM_SetClassSigners(JNIEnv *env, jclass mirror, jobjectArray signers) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  if (!class_is_primitive(cls) && !class_is_array(cls))
    field_set_ref(object_of(mirror), OFFSET(Class, signers), object_of(signers));
}

JVM_EXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  if (mirror) return local_ref(t, class_protection_domain(class_of_jclass(mirror)));
  throw_null_pointer(t);
  return NULL;
}
