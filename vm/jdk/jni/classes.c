// Finding and defining classes, and finding their members. A jmethodID is a Method, and a jfieldID a Field.
#include "common/text.h"
#include "vm/classes/loader.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/jni/functions.h"
#include "vm/jdk/reflect/members.h"
#include "vm/runtime/access.h"
#include "vm/runtime/call.h"
#include "vm/runtime/frames.h"

#define NATIVE_LIBRARIES "jdk/internal/loader/NativeLibraries"

enum { MAX_CLASS_NAME_BYTES = UINT16_MAX };

Loader *jni_default_loader;

// The loader of the running native method. In JNI_OnLoad and JNI_OnUnload, that of the class that loaded the
// library.
static Loader *calling_loader(Thread *t) {
  StackFrame top;
  if (!frames_first(t, &top)) return jni_default_loader ?: boot_loader;
  const Class *caller = top.method->holder;
  if (caller->loader != boot_loader || caller->name != SYM(NATIVE_LIBRARIES)) return caller->loader;
  Object *mirror = call_static_named(t, NATIVE_LIBRARIES, "getFromClass", "()Ljava/lang/Class;").ref;
  if (t->exception) return NULL;
  return mirror ? class_of_mirror(mirror)->loader : boot_loader;
}

static const Symbol *class_name_symbol(Thread *t, const char *name) {
  size_t length = name ? strlen(name) : 0;
  if (!name || length > MAX_CLASS_NAME_BYTES) {
    throw_new(t, JAVA_LANG "NoClassDefFoundError", name ? "Class name is too long" : "No class name given");
    return NULL;
  }
  bool is_descriptor = name[0] == 'L' && text_ends_with(name, ";");
  return is_descriptor ? symbol_intern(name + 1, length - 2) : symbol_intern(name, length);
}

static jclass find_class(JNIEnv *env, const char *name) {
  ENTER_JNI(env);
  const Symbol *symbol = class_name_symbol(t, name);
  Loader *loader = symbol ? calling_loader(t) : NULL;
  Class *cls = loader ? class_load(t, loader, symbol) : NULL;
  return cls && class_initialize(t, cls) ? JNI_RESULT(class_mirror(cls)) : NULL;
}

static jclass define_class(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                           jsize size_bytes) {
  ENTER_JNI(env);
  ClassDefinition definition = {.loader = loader_of(object_of(loader)),
                                .name = name ? class_name_symbol(t, name) : NULL,
                                .bytes = (const uint8_t *)bytes,
                                .size_bytes = MAX(size_bytes, 0)};
  Class *cls = t->exception ? NULL : class_define(t, &definition);
  return cls ? JNI_RESULT(class_mirror(cls)) : NULL;
}

static jclass get_superclass(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  return cls->super && !class_is_interface(cls) ? jni_local_new(t, class_mirror(cls->super)) : NULL;
}

static jboolean is_assignable_from(JNIEnv *env, jclass from, jclass to) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(from), *target = class_of_jclass(to);
  return cls == target || (!class_is_primitive(cls) && class_is_subtype(cls, target));
}

static jobject get_module(JNIEnv *env, jclass mirror) {
  ENTER_JNI(env);
  if (object_is_a(object_of(mirror), known.Class))
    return JNI_RESULT(field_ref(object_of(mirror), OFFSET(Class, module)));
  if (object_of(mirror))
    throw_new(t, JAVA_LANG "IllegalArgumentException", "Invalid class");
  else
    throw_new(t, JAVA_LANG "NullPointerException", "class is null");
  return NULL;
}

static const Symbol *existing_symbol(const char *text) { return symbol_find(text, strlen(text)); }

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             bool is_static) {
  ENTER_JNI(env);
  Class *cls = class_of_jclass(mirror);
  if (!class_initialize(t, cls)) return NULL;
  if (!name) name = "<init>";
  const Symbol *name_symbol = existing_symbol(name), *descriptor_symbol = existing_symbol(descriptor);
  if (!name_symbol || !descriptor_symbol) {
    throw_new(t, JAVA_LANG "NoSuchMethodError", "%s", name);
    return NULL;
  }
  Method *method = name[0] == '<' ? class_declared_method(cls, name_symbol, descriptor_symbol)
                                  : class_find_method(cls, name_symbol, descriptor_symbol);
  if (method && method_is_static(method) == is_static) return (jmethodID)method;
  throw_new(t, JAVA_LANG "NoSuchMethodError", "%sL%s;.%s%s", is_static ? "static " : "", cls->name->text,
            name, descriptor);
  return NULL;
}

static jmethodID get_method(JNIEnv *env, jclass cls, const char *name, const char *descriptor) {
  return find_method(env, cls, name, descriptor, false);
}

static jmethodID get_static_method(JNIEnv *env, jclass cls, const char *name, const char *descriptor) {
  return find_method(env, cls, name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static) {
  ENTER_JNI(env);
  Class *cls = class_of_jclass(mirror);
  if (!class_initialize(t, cls)) return NULL;
  const Symbol *name_symbol = existing_symbol(name), *descriptor_symbol = existing_symbol(descriptor);
  // A field of the other kind does not hide the one that is asked for.
  for (const Class *from = cls; from && name_symbol && descriptor_symbol; from = from->super) {
    Field *field = class_find_field(from, name_symbol, descriptor_symbol);
    if (field && field_is_static(field) == is_static) return (jfieldID)field;
  }
  if (is_static)
    throw_new(t, JAVA_LANG "NoSuchFieldError", "%s", name);
  else
    throw_new(t, JAVA_LANG "NoSuchFieldError", "%s.%s %s", class_java_name(cls)->text, name, descriptor);
  return NULL;
}

static jfieldID get_field(JNIEnv *env, jclass cls, const char *name, const char *descriptor) {
  return find_field(env, cls, name, descriptor, false);
}

static jfieldID get_static_field(JNIEnv *env, jclass cls, const char *name, const char *descriptor) {
  return find_field(env, cls, name, descriptor, true);
}

static jmethodID from_reflected_method(JNIEnv *env, jobject reflected) {
  ENTER_JNI(env);
  Method *method = reflect_to_method(object_of(reflected));
  return class_initialize(t, method->holder) ? (jmethodID)method : NULL;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected) {
  ENTER_JNI(env);
  Field *field = reflect_to_field(object_of(reflected));
  return class_initialize(t, field->holder) ? (jfieldID)field : NULL;
}

static jobject to_reflected_method(JNIEnv *env, jclass cls UNUSED, jmethodID id, jboolean is_static UNUSED) {
  ENTER_JNI(env);
  return JNI_RESULT(reflect_method_new(t, (Method *)id));
}

static jobject to_reflected_field(JNIEnv *env, jclass cls UNUSED, jfieldID id, jboolean is_static UNUSED) {
  ENTER_JNI(env);
  return JNI_RESULT(reflect_field_new(t, (Field *)id));
}

static bool register_native(Thread *t, const Class *cls, const JNINativeMethod *entry) {
  const Symbol *name = existing_symbol(entry->name), *descriptor = existing_symbol(entry->signature);
  Method *method = name && descriptor ? class_find_method(cls, name, descriptor) : NULL;
  if (!method || !method_is_native(method))
    return throw_new(t, JAVA_LANG "NoSuchMethodError", "Method '%s.%s%s' %s", class_java_name(cls)->text,
                     entry->name, entry->signature,
                     method ? "is not declared as native" : "name or signature does not match");
  Builtin builtin = builtin_find(method);
  if (builtin)
    store_release(&method->builtin, builtin);
  else
    store_release(&method->native_function, entry->fnPtr);
  return true;
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *entries, jint count) {
  ENTER_JNI(env);
  for (jint i = 0; i < count; i++)
    if (!register_native(t, class_of_jclass(mirror), &entries[i])) return JNI_ERR;
  return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  each_method (method, cls) store_release(&method->native_function, NULL);
  return JNI_OK;
}

void jni_add_classes(JniFunctions *table) {
  table->FindClass = find_class;
  table->DefineClass = define_class;
  table->GetSuperclass = get_superclass;
  table->IsAssignableFrom = is_assignable_from;
  table->GetModule = get_module;
  table->GetMethodID = get_method;
  table->GetStaticMethodID = get_static_method;
  table->GetFieldID = get_field;
  table->GetStaticFieldID = get_static_field;
  table->FromReflectedMethod = from_reflected_method;
  table->FromReflectedField = from_reflected_field;
  table->ToReflectedMethod = to_reflected_method;
  table->ToReflectedField = to_reflected_field;
  table->RegisterNatives = register_natives;
  table->UnregisterNatives = unregister_natives;
}
