// JVMTI's functions for classes, modules and objects.
#include "vm/classes/boot_path.h"
#include "vm/classes/module.h"
#include "vm/debug/agents/environment.h"
#include "vm/debug/core/code.h"
#include "vm/debug/redefine/redefine.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/jni/interface.h"
#include "vm/jdk/jni/libraries.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

#include <unistd.h>

#define ENTER_FROM_AGENT()                                   \
  if (!current_thread) return JVMTI_ERROR_UNATTACHED_THREAD; \
  ENTER_VM(env_of_thread(current_thread))

static Class *class_or_null(jclass mirror) {
  return object_is_a(object_of(mirror), known.Class) ? class_of_jclass(mirror) : NULL;
}

static jvmtiError is_modifiable_class(jvmtiEnv *env UNUSED, jclass mirror, jboolean *is_modifiable) {
  ENTER_FROM_AGENT();
  const Class *cls = class_or_null(mirror);
  *is_modifiable = cls && class_is_modifiable(cls);
  return cls ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_CLASS;
}

// Either array is NULL.
static jvmtiError redefine(jint count, const jvmtiClassDefinition *definitions, const jclass *retransformed) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  ENTER_FROM_AGENT();
  VEC(Redefinition) redefinitions = {0};
  jvmtiError error = JVMTI_ERROR_NONE;
  for (jint i = 0; i < count && !error; i++) {
    Class *cls = class_or_null(definitions ? definitions[i].klass : retransformed[i]);
    if (!cls)
      error = JVMTI_ERROR_INVALID_CLASS;
    else if (!class_is_modifiable(cls))
      error = JVMTI_ERROR_UNMODIFIABLE_CLASS;
    else if (definitions)
      vec_push(&redefinitions, (Redefinition){cls, definitions[i].class_bytes,
                                              MAX(definitions[i].class_byte_count, 0), false});
    else
      vec_push(&redefinitions, (Redefinition){cls, cls->class_file.data, cls->class_file.size_bytes, true});
  }
  if (!error) error = (jvmtiError)redefine_classes(t, redefinitions.items, redefinitions.count);
  vec_destroy(&redefinitions);
  return error;
}

static jvmtiError redefine_for_agent(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions) {
  if (!environment_of(env)->capabilities.can_redefine_classes) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  return definitions ? redefine(count, definitions, NULL) : JVMTI_ERROR_NULL_POINTER;
}

static jvmtiError retransform_for_agent(jvmtiEnv *env, jint count, const jclass *classes) {
  if (!environment_of(env)->capabilities.can_retransform_classes) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  return classes ? redefine(count, NULL, classes) : JVMTI_ERROR_NULL_POINTER;
}

typedef VEC(jclass) Mirrors;

static void add_mirror(Class *cls, void *mirrors) {
  if (!class_is_primitive(cls)) vec_push((Mirrors *)mirrors, local_class(current_thread, cls));
}

static jvmtiError hand_over(Mirrors mirrors, jint *count, jclass **classes) {
  *count = (jint)mirrors.count;
  *classes = mirrors.items;
  return JVMTI_ERROR_NONE;
}

static jvmtiError get_loaded_classes(jvmtiEnv *env UNUSED, jint *count, jclass **classes) {
  ENTER_FROM_AGENT();
  Mirrors mirrors = {0};
  classes_each(add_mirror, &mirrors);
  return hand_over(mirrors, count, classes);
}

static jvmtiError get_loader_classes(jvmtiEnv *env UNUSED, jobject loader, jint *count, jclass **classes) {
  ENTER_FROM_AGENT();
  Mirrors mirrors = {0};
  loader_each_nameable_class(loader_of(object_of(loader)), add_mirror, &mirrors);
  return hand_over(mirrors, count, classes);
}

static jvmtiError get_object_size(jvmtiEnv *env UNUSED, jobject object, jlong *size_bytes) {
  ENTER_FROM_AGENT();
  if (!object_of(object)) return JVMTI_ERROR_INVALID_OBJECT;
  *size_bytes = (jlong)object_bytes(object_of(object));
  return JVMTI_ERROR_NONE;
}

static jvmtiError get_named_module(jvmtiEnv *env UNUSED, jobject loader, const char *package_name,
                                   jobject *module) {
  ENTER_FROM_AGENT();
  const Package *package = package_find(loader_of(object_of(loader)), symbol_of(package_name));
  *module = package && package->module->name ? local_ref(t, module_object(package->module)) : NULL;
  return JVMTI_ERROR_NONE;
}

static void append_to_path_property(const char *key, const char *path) {
  const char *before = options_property(key);
  options_set_property(key, before && *before ? xasprintf("%s:%s", before, path) : xstrdup(path));
}

static jvmtiError add_to_boot_search(jvmtiEnv *env UNUSED, const char *path) {
  if (jvmti_phase == JVMTI_PHASE_ONLOAD)
    append_to_path_property("jdk.boot.class.path.append", path);
  else if (access(path, R_OK) != 0)
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  boot_path_append(path);
  return JVMTI_ERROR_NONE;
}

static jvmtiError add_to_system_search(jvmtiEnv *env UNUSED, const char *path) {
  if (jvmti_phase == JVMTI_PHASE_ONLOAD) {
    append_to_path_property("java.class.path", path);
    return JVMTI_ERROR_NONE;
  }
  ENTER_FROM_AGENT();
  HANDLE_SCOPE(t);
  Handle text = handle_new(t, string_new(t, path));
  if (*text)
    call_virtual_named(t, jni_default_loader->object, "appendToClassPathForInstrumentation",
                       "(Ljava/lang/String;)V", text);
  bool unsupported = exception_pending_is(t, JAVA_LANG "NoSuchMethodError");
  if (!exception_take(t)) return JVMTI_ERROR_NONE;
  return unsupported ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED : JVMTI_ERROR_INTERNAL;
}

static jvmtiError set_native_prefixes(jvmtiEnv *env, jint count, char **prefixes) {
  if (!environment_of(env)->capabilities.can_set_native_method_prefix)
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  for (jint i = 0; i < count; i++)
    if (prefixes[i] && *prefixes[i]) native_add_method_prefix(prefixes[i]);
  return JVMTI_ERROR_NONE;
}

void jvmti_add_class_functions(struct jvmtiInterface_1_ *table) {
  table->IsModifiableClass = is_modifiable_class;
  table->RedefineClasses = redefine_for_agent;
  table->RetransformClasses = retransform_for_agent;
  table->GetLoadedClasses = get_loaded_classes;
  table->GetClassLoaderClasses = get_loader_classes;
  table->GetObjectSize = get_object_size;
  table->GetNamedModule = get_named_module;
  table->AddToBootstrapClassLoaderSearch = add_to_boot_search;
  table->AddToSystemClassLoaderSearch = add_to_system_search;
  table->SetNativeMethodPrefixes = set_native_prefixes;
}
