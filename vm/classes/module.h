// Run-time modules and packages (JVMS 5.3.6). Both belong to a loader and die with it.
#pragma once

#include "common/buffer.h"
#include "common/map.h"
#include "vm/classes/class.h"

struct Module {
  const Symbol *name;               // NULL for a loader's unnamed module.
  const Symbol *version, *location; // Either may be NULL.
  Loader *loader;
  Handle object;   // The java.lang.Module; NULL early in start-up.
  uint64_t serial; // Never reused, so a set of modules may outlive its members.
  bool open, reads_all_unnamed;
  bool is_transformed; // An agent has changed one of its classes.
  Map reads;           // By serial.
  Module *next_in_loader;
};

struct Package {
  const Symbol *name; // With slashes; empty for the unnamed package.
  Module *module;
  bool exported_to_all, exported_to_unnamed;
  Map exports; // By the serial of each module that it is exported to.
  // Where the boot loader found the package's first class, or NULL while it has none.
  const char *boot_source;
};

// Its record exists from the start, and gets its object when the library defines it.
extern Module *java_base;

// All are leaves and thread-safe.
Module *module_of(Object *module);
static inline Object *module_object(const Module *module) { return handle_get(module->object); }
bool module_reads(const Module *from, const Module *to);
bool package_is_exported_to(const Package *package, const Module *to);
// Returns NULL unless a module of the loader declares the package, or the loader has a class in it.
Package *package_find(Loader *loader, const Symbol *name);
// The same, but any other package joins the loader's unnamed module.
Package *package_get(Loader *loader, const Symbol *name);
// The name of the package in which a class of this name lies.
const Symbol *package_name_of(const Symbol *class_name);
// Visits every module, named or not. `visit` must not safepoint.
void modules_each(void (*visit)(Module *module, void *context), void *context);
void packages_each(Loader *loader, void (*visit)(Package *package, void *context), void *context);

typedef struct ModuleDefinition {
  Object *object;
  Loader *loader;
  const Symbol *name, *version, *location;
  bool open;
  const Symbol **packages;
  uint32_t package_count;
} ModuleDefinition;

// Fails, changing nothing, if the loader has a module of this name or one of the packages.
bool module_define(const ModuleDefinition *definition, Error *error);
void module_set_boot_unnamed(Object *object);
// `to` is NULL for all unnamed modules.
void module_add_reads(Module *from, const Module *to);
void package_export_to(Package *package, const Module *to);
// A loader's first and last steps. The boot loader's unnamed module has no object at first.
void modules_init_loader(Loader *loader, Object *unnamed_module);
void modules_destroy_loader(Loader *loader);

// For messages: "A and B are in module java.base of loader 'bootstrap'", or "A is in ...; B is in ...".
// `b` may be NULL.
void class_describe_location(Buffer *out, const Class *a, const Class *b);
