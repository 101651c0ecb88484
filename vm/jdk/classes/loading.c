// Finding and defining classes, for Class, ClassLoader and MethodHandles.Lookup.
#include "common/text.h"
#include "vm/classes/access_control.h"
#include "vm/classes/loader.h"
#include "vm/jdk/entry.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

// The flags of JVM_LookupDefineClass.
enum { DEFINE_NESTMATE = 1, DEFINE_HIDDEN = 2, DEFINE_STRONG = 4, DEFINE_PRIVILEGED = 8 };

static bool fits_a_class_file(const char *name) { return name && strlen(name) <= UINT16_MAX; }

static Class *define(Thread *t, ClassDefinition *definition, const char *name, const jbyte *bytes,
                     jsize size_bytes) {
  if (name && !fits_a_class_file(name)) {
    throw_new(t, JAVA_LANG "NoClassDefFoundError", "Class name exceeds maximum length of %d: %s", UINT16_MAX,
              name);
    return NULL;
  }
  definition->name = name ? symbol_of(name) : NULL;
  definition->bytes = (const uint8_t *)bytes;
  definition->size_bytes = (size_t)MAX(size_bytes, 0);
  return class_define(t, definition);
}

JVM_EXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                            jsize size_bytes, jobject domain, const char *source) {
  ENTER_VM(env);
  ClassDefinition definition = {
      .loader = loader_of(object_of(loader)), .source = source, .protection_domain = (Handle)domain};
  return local_class(t, define(t, &definition, name, bytes, size_bytes));
}

JVM_EXPORT jclass JVM_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                  jsize size_bytes, jobject domain) {
  return JVM_DefineClassWithSource(env, name, loader, bytes, size_bytes, domain, NULL);
}

JVM_EXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes,
                                        jsize size_bytes, jobject domain, jboolean initialize, int how,
                                        jobject class_data) {
  ENTER_VM(env);
  Class *lookup_class = class_of_jclass(lookup);
  ClassDefinition definition = {.loader = lookup_class->loader,
                                .source = class_java_name(lookup_class)->text,
                                .protection_domain = (Handle)domain,
                                .class_data = (Handle)class_data,
                                .hidden = how & DEFINE_HIDDEN,
                                .strong = how & DEFINE_STRONG,
                                .privileged = how & DEFINE_PRIVILEGED};
  if ((how & DEFINE_NESTMATE) && !(definition.nest_host = class_nest_host(t, lookup_class))) return NULL;
  if (!definition.hidden) definition.source = "__JVM_LookupDefineClass__";
  Class *cls = define(t, &definition, name, bytes, size_bytes);
  jclass result = local_class(t, cls);
  return cls && (initialize ? class_initialize : class_link)(t, cls) ? result : NULL;
}

JVM_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name) {
  ENTER_VM(env);
  return fits_a_class_file(name) ? local_class(t, class_try_boot(t, symbol_of(name))) : NULL;
}

// Class.forName. From JDK 24 on, the library passes no caller.
static jclass find_class(Thread *t, const char *name, bool initialize, Loader *loader, const Class *caller) {
  Class *cls = fits_a_class_file(name) ? class_try_load(t, loader, symbol_of(name)) : NULL;
  if (!cls && !t->exception) throw_new(t, JAVA_LANG "ClassNotFoundException", "%s", name);
  if (!cls || (caller && !check_package_access(t, loader, caller, cls))) return NULL;
  return !initialize || class_initialize(t, cls) ? local_class(t, cls) : NULL;
}

JVM_EXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialize, jobject loader,
                                          jclass caller) {
  ENTER_VM(env);
  return find_class(t, name, initialize, loader_of(object_of(loader)),
                    caller ? class_of_jclass(caller) : NULL);
}

JVM_EXPORT jclass JVM_FindClassFromLoader(JNIEnv *env, const char *name, jboolean initialize,
                                          jobject loader) {
  return JVM_FindClassFromCaller(env, name, initialize, loader, NULL);
}

JVM_EXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initialize, jclass from) {
  ENTER_VM(env);
  // A hidden class cannot be loaded by its name.
  if (from && class_of_jclass(from)->name == symbol_of(name)) return local_class(t, class_of_jclass(from));
  Class *cls = class_load(t, from ? class_of_jclass(from)->loader : boot_loader, symbol_of(name));
  return cls && (!initialize || class_initialize(t, cls)) ? local_class(t, cls) : NULL;
}

JVM_EXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring name) {
  ENTER_VM(env);
  if (!name) return NULL;
  char *text = text_replace(string_to_utf8(object_of(name)), '.', '/');
  const Symbol *symbol = text[0] == '[' ? symbol_of(text) : symbol_find(text, strlen(text));
  free(text);
  return symbol ? local_class(t, class_find_loaded(loader_of(object_of(loader)), symbol)) : NULL;
}

JVM_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name) {
  ENTER_VM(env);
  for (const char *type = "ZBCSIJFDV"; *type; type++)
    if (text_equals(class_of_primitive((BasicType)*type)->name->text, name))
      return local_class(t, class_of_primitive((BasicType)*type));
  throw_new(t, JAVA_LANG "ClassNotFoundException", "%s", name);
  return NULL;
}
