// What java.lang.Module tells the VM, and what BootLoader asks about its packages.
#include "common/text.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/module.h"
#include "vm/classes/registry.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/string_arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

static const Symbol *optional_symbol(const Object *string) {
  return string ? string_to_symbol(string) : NULL;
}

static const Symbol *package_symbol(const Object *dotted) {
  char *text = text_replace(string_to_utf8(dotted), '.', '/');
  const Symbol *name = symbol_of(text);
  free(text);
  return name;
}

static bool check_packages(Thread *t, const ModuleDefinition *definition) {
  if (definition->loader == boot_loader || loader_is_platform(definition->loader)) return true;
  for (uint32_t i = 0; i < definition->package_count; i++) {
    const Symbol *name = definition->packages[i];
    if (name == SYM("java") || text_starts_with(name->text, "java/"))
      return throw_linkage(t, "IllegalArgumentException",
                           "Class loader (instance of): %C tried to define prohibited package name: %N",
                           object_class(loader_object(definition->loader)), name);
  }
  return true;
}

JVM_EXPORT void JVM_DefineModule(JNIEnv *env, jobject module, jboolean open, jstring version,
                                 jstring location, jobjectArray packages) {
  ENTER_VM(env);
  Object *object = object_of(module);
  ModuleDefinition definition = {.object = object,
                                 .loader = loader_of(field_ref(object, OFFSET(Module, loader))),
                                 .name = string_to_symbol(field_ref(object, OFFSET(Module, name))),
                                 .version = optional_symbol(object_of(version)),
                                 .location = optional_symbol(object_of(location)),
                                 .open = open,
                                 .package_count = packages ? (uint32_t)array_length(object_of(packages)) : 0};
  definition.packages = xcalloc(definition.package_count + 1, sizeof(Symbol *));
  for (uint32_t i = 0; i < definition.package_count; i++)
    definition.packages[i] = package_symbol(array_ref(object_of(packages), i));
  Error error;
  if (check_packages(t, &definition) && !module_define(&definition, &error))
    throw_new(t, JAVA_LANG "IllegalStateException", "%s", error.message);
  free(definition.packages);
}

JVM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module) {
  ENTER_VM(env);
  module_set_boot_unnamed(object_of(module));
}

JVM_EXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject to) {
  ENTER_VM(env);
  module_add_reads(module_of(object_of(from)), to ? module_of(object_of(to)) : NULL);
}

// NULL, with no exception, if the module exports everything anyway.
static Package *package_to_export(Thread *t, jobject from, jstring name) {
  const Module *module = module_of(object_of(from));
  if (!module->name || module->open) return NULL;
  const Symbol *symbol = package_symbol(object_of(name));
  Package *package = package_find(module->loader, symbol);
  if (package && package->module == module) return package;
  throw_linkage(t, "IllegalArgumentException", "Package %S not found in from_module %S", symbol,
                module->name);
  return NULL;
}

JVM_EXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring name, jobject to) {
  ENTER_VM(env);
  Package *package = package_to_export(t, from, name);
  if (package) package_export_to(package, module_of(object_of(to)));
}

JVM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring name) {
  ENTER_VM(env);
  Package *package = package_to_export(t, from, name);
  if (package) package_export_to(package, NULL);
}

JVM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring name) {
  ENTER_VM(env);
  Package *package = package_to_export(t, from, name);
  if (package) store_relaxed(&package->exported_to_all, true);
}

JVM_EXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name) {
  ENTER_VM(env);
  const Package *package = package_find(boot_loader, string_to_symbol(object_of(name)));
  if (!package || !package->boot_source) return NULL;
  return local_ref(
      t, string_new(t, package->module->location ? package->module->location->text : package->boot_source));
}

typedef VEC(const char *) Names;

static void add_if_used(Package *package, void *names) {
  if (package->boot_source && package->name->length) vec_push((Names *)names, package->name->text);
}

JVM_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
  ENTER_VM(env);
  Names names = {0};
  packages_each(boot_loader, add_if_used, &names);
  Object *array = string_array_new(t, names.items, names.count);
  vec_destroy(&names);
  return local_ref(t, array);
}
