// Class loaders, and finding and defining classes (JVMS 5.3). A Loader owns its classes' metadata and the
// references that the metadata holds; they die together when it is unloaded.
#pragma once

#include "common/map.h"
#include "vm/classes/class.h"
#include "vm/classes/image.h"
#include "vm/classes/metaspace.h"

struct Loader {
  // Itself, or for the owner of a lone hidden class, that class's defining loader.
  Loader *host;
  Loader *next;
  Class *first_class; // Those that it owns, the newest first.
  Metaspace metaspace;
  bool permanent;

  // See classes/unloading.h.
  bool marked;      // The collector's.
  bool young_roots; // Set whenever a root is added; the collector clears it.
  Object *anchor;
  struct RootBlock *roots;
  struct AdoptedBlock *adopted;
  bool abandoned; // Its hidden class could not be defined.

  // The rest is unused by the owner of a lone hidden class, and guarded by classes_lock.
  Handle object;
  Map classes;  // By name: all that it has defined or initiated.
  Map packages; // By name.
  Module *unnamed_module, *first_module;
};

extern Loader *boot_loader;
// Guards the loaders' tables and lists, modules, the hierarchy's links and changes of Class.state.
extern Mutex classes_lock;

// Leaves. A null ClassLoader is the boot loader, and the other way round.
Loader *loader_of(Object *class_loader);
Object *loader_object(const Loader *loader);
// Whether it is the loader of one of the accessors that reflection generates.
bool loader_serves_reflection(const Loader *loader);
// The boot, platform and application loaders are never unloaded.
static inline bool loader_is_permanent(const Loader *loader) { return loader->permanent; }
// Zeroed low memory, aligned to 8 bytes, that lasts as long as the loader. Thread-safe; never NULL.
void *loader_alloc(Loader *loader, size_t size_bytes) __attribute__((returns_nonnull));
// Keeps the object alive as long as the loader is.
Handle loader_keep(Loader *loader, Object *object);

// Leaves. Whether the class is, or extends, the boot class of this name, which need not be loaded.
static inline bool is_boot_class(const Class *cls, const Symbol *name) {
  return cls->name == name && cls->loader == boot_loader;
}
static inline bool extends_boot_class(const Class *cls, const Symbol *name) {
  while (cls && !is_boot_class(cls, name)) cls = cls->super;
  return cls != NULL;
}

// Loads a class or array class by its internal name, through the loader. Throws NoClassDefFoundError.
Class *class_load(Thread *t, Loader *loader, const Symbol *name);
// Loads and initialises a boot class.
Class *class_load_boot(Thread *t, const char *name);
// The class of the type at the start of a descriptor, which may be primitive or void.
Class *class_load_descriptor(Thread *t, Loader *loader, const char *descriptor);
// Like class_load, but leaves a ClassNotFoundException as it is, and returns NULL without an exception if the
// name is no class's and the loader does not throw.
Class *class_try_load(Thread *t, Loader *loader, const Symbol *name);
// Returns NULL without an exception if the boot loader has no such class.
Class *class_try_boot(Thread *t, const Symbol *name);
// Leaf. The class if this loader is on record as having loaded it, else NULL.
Class *class_find_loaded(Loader *loader, const Symbol *name);

typedef struct ClassDefinition {
  Loader *loader;
  const Symbol *name;   // The expected name, or NULL for any.
  const uint8_t *bytes; // Copied.
  size_t size_bytes;
  const char *source; // For -verbose:class; may be NULL.
  Handle protection_domain, class_data;
  bool hidden, privileged; // The VM honours its own annotations in privileged classes.
  bool strong;             // A hidden class that lives as long as its loader.
  Class *nest_host;        // For a hidden nestmate.
} ClassDefinition;

Class *class_define(Thread *t, const ClassDefinition *definition);
// Reads a new version of a loaded class. The result has only its supertypes, pool, attributes and members,
// which name `cls` as their holder; it is not verified, and nothing else knows of it.
Class *class_parse_revision(Thread *t, Class *cls, const uint8_t *bytes, size_t size_bytes,
                            bool is_retransformation);

// A class file about to be parsed, as hooks.class_file_loading sees it.
typedef struct ClassFileOffer {
  Loader *loader;
  const Symbol *name; // May be NULL.
  Handle protection_domain;
  Class *redefined; // NULL for a new class.
  bool is_retransformation;
  // The hook may replace either with a block from malloc, or both with the same one. `original` is what a
  // later retransformation starts from.
  ClassBytes bytes, original;
} ClassFileOffer;

// Leaf. Visits every class of every loader, array classes included; classes defined meanwhile may be missed.
// The caller is a running thread or has stopped the world, and `visit` must not safepoint.
void classes_each(void (*visit)(Class *cls, void *context), void *context);
void loaders_each(void (*visit)(Loader *loader, void *context), void *context);
// The same for the classes that the loader has defined or initiated, without hidden and array classes.
void loader_each_visible_class(Loader *loader, void (*visit)(Class *cls, void *context), void *context);
// Those, their array classes, and the arrays of primitive types.
void loader_each_nameable_class(Loader *loader, void (*visit)(Class *cls, void *context), void *context);
