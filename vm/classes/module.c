#include "vm/classes/module.h"

#include "vm/classes/loader.h"
#include "vm/runtime/access.h"

Module *java_base;

static uint64_t last_serial;

static Module *module_new(Loader *loader, const Symbol *name) {
  Module *module = loader_alloc(loader, sizeof *module);
  module->name = name;
  module->loader = loader;
  module->serial = fetch_add(&last_serial, 1) + 1;
  module->next_in_loader = loader->first_module;
  store_release(&loader->first_module, module);
  return module;
}

static void module_attach(Module *module, Object *object) {
  store_release(&module->object, loader_keep(module->loader, object));
  field_set_long(object, OFFSET(Module, vmmodule), (intptr_t)module);
}

// For the boot loader's modules, which have classes before they have objects.
static void module_attach_late(Module *module, Object *object) {
  module_attach(module, object);
  for (Class *cls = boot_loader->first_class; cls; cls = cls->next_in_loader)
    if (cls->module == module) field_set_ref(class_mirror(cls), OFFSET(Class, module), object);
}

void modules_init_loader(Loader *loader, Object *unnamed_module) {
  loader->unnamed_module = module_new(loader, NULL);
  if (unnamed_module) module_attach(loader->unnamed_module, unnamed_module);
  if (loader == boot_loader) java_base = module_new(loader, SYM("java.base"));
}

void modules_destroy_loader(Loader *loader) {
  map_each (entry, &loader->packages) map_destroy(&((Package *)entry->value)->exports);
  map_destroy(&loader->packages);
  for (Module *module = loader->first_module; module; module = module->next_in_loader)
    map_destroy(&module->reads);
}

Module *module_of(Object *module) {
  Module *record = (Module *)field_long(module, OFFSET(Module, vmmodule));
  return record ? record : loader_of(field_ref(module, OFFSET(Module, loader)))->unnamed_module;
}

bool module_reads(const Module *from, const Module *to) {
  if (from == to || !from->name || to == java_base) return true;
  LOCK_SCOPE(&classes_lock);
  return (!to->name && from->reads_all_unnamed) || map_get(&from->reads, to->serial);
}

bool package_is_exported_to(const Package *package, const Module *to) {
  const Module *from = package->module;
  if (from == to || !from->name || from->open || load_relaxed(&package->exported_to_all)) return true;
  LOCK_SCOPE(&classes_lock);
  return (!to->name && package->exported_to_unnamed) || map_get(&package->exports, to->serial);
}

Package *package_find(Loader *loader, const Symbol *name) {
  LOCK_SCOPE(&classes_lock);
  return map_get(&loader->packages, (uintptr_t)name);
}

static Package *package_enter(Module *module, const Symbol *name) {
  Package *package = map_get(&module->loader->packages, (uintptr_t)name);
  if (package) return package;
  package = loader_alloc(module->loader, sizeof *package);
  package->name = name;
  package->module = module;
  map_put(&module->loader->packages, (uintptr_t)name, package);
  return package;
}

Package *package_get(Loader *loader, const Symbol *name) {
  LOCK_SCOPE(&classes_lock);
  bool in_java_base = loader == boot_loader && !java_base->object && name->length;
  return package_enter(in_java_base ? java_base : loader->unnamed_module, name);
}

const Symbol *package_name_of(const Symbol *class_name) {
  const char *slash = memrchr(class_name->text, '/', class_name->length);
  return symbol_intern(class_name->text, slash ? (size_t)(slash - class_name->text) : 0);
}

typedef struct ModuleVisit {
  void (*visit)(Module *module, void *context);
  void *context;
} ModuleVisit;

static void visit_modules(Loader *loader, void *context) {
  const ModuleVisit *visit = context;
  for (Module *module = load_acquire(&loader->first_module); module; module = module->next_in_loader)
    if (load_acquire(&module->object)) visit->visit(module, visit->context);
}

void modules_each(void (*visit)(Module *module, void *context), void *context) {
  loaders_each(visit_modules, &(ModuleVisit){visit, context});
}

void packages_each(Loader *loader, void (*visit)(Package *package, void *context), void *context) {
  LOCK_SCOPE(&classes_lock);
  map_each (entry, &loader->packages) visit(entry->value, context);
}

static bool check_unclaimed(const ModuleDefinition *definition, const Module *module, Error *error) {
  const char *name = definition->name->text;
  for (const Module *other = definition->loader->first_module; other; other = other->next_in_loader)
    if (other->name == definition->name && other->object)
      return error_set(error, "Module %s is already defined", name);
  for (uint32_t i = 0; i < definition->package_count; i++) {
    const Package *package = map_get(&definition->loader->packages, (uintptr_t)definition->packages[i]);
    if (!package || package->module == module) continue;
    if (package->module->name)
      return error_set(
          error, "Package %s for module %s is already in another module, %s, defined to the class loader",
          package->name->text, name, package->module->name->text);
    return error_set(error,
                     "Package %s for module %s is already in the unnamed module defined to the class loader",
                     package->name->text, name);
  }
  return true;
}

bool module_define(const ModuleDefinition *definition, Error *error) {
  LOCK_SCOPE(&classes_lock);
  Module *module =
      definition->loader == boot_loader && definition->name == java_base->name ? java_base : NULL;
  if (!check_unclaimed(definition, module, error)) return false;
  if (!module) module = module_new(definition->loader, definition->name);
  module->version = definition->version;
  module->location = definition->location;
  module->open = definition->open;
  for (uint32_t i = 0; i < definition->package_count; i++) package_enter(module, definition->packages[i]);
  (module == java_base ? module_attach_late : module_attach)(module, definition->object);
  return true;
}

void module_set_boot_unnamed(Object *object) {
  LOCK_SCOPE(&classes_lock);
  module_attach_late(boot_loader->unnamed_module, object);
}

void module_add_reads(Module *from, const Module *to) {
  LOCK_SCOPE(&classes_lock);
  if (!to)
    from->reads_all_unnamed = true;
  else if (from->name && to != java_base)
    map_put(&from->reads, to->serial, from);
}

void package_export_to(Package *package, const Module *to) {
  LOCK_SCOPE(&classes_lock);
  if (to)
    map_put(&package->exports, to->serial, package);
  else
    package->exported_to_unnamed = true;
}
