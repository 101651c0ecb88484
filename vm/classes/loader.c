#include "vm/classes/constraints.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/module.h"
#include "vm/classes/registry.h"
#include "vm/classes/unloading.h"
#include "vm/heap/cells.h"
#include "vm/runtime/access.h"

enum { FIRST_ROOT_BLOCK = 8, LARGEST_ROOT_BLOCK = 512 };

Loader *boot_loader, *first_unloadable_loader;
Mutex classes_lock;
ClassCounts class_counts;

static Loader *first_permanent_loader, *platform_loader;
static Mutex roots_lock, creation_lock;

void *loader_alloc(Loader *loader, size_t size_bytes) {
  return metaspace_alloc(&loader->metaspace, size_bytes);
}

Handle loader_keep(Loader *loader, Object *object) {
  if (loader->permanent) return cell_new_strong(object);
  LOCK_SCOPE(&roots_lock);
  RootBlock *block = loader->roots;
  if (!block || block->count == block->capacity) {
    uint32_t capacity = block ? MIN(block->capacity * 2, LARGEST_ROOT_BLOCK) : FIRST_ROOT_BLOCK;
    block = loader_alloc(loader, sizeof *block + capacity * sizeof(Object *));
    *block = (RootBlock){loader->roots, 0, capacity};
    loader->roots = block;
  }
  loader->young_roots = true;
  block->roots[block->count] = object;
  return &block->roots[block->count++];
}

void loader_adopt(Loader *loader, void *memory) {
  AdoptedBlock *block = loader_alloc(loader, sizeof *block);
  LOCK_SCOPE(&roots_lock);
  *block = (AdoptedBlock){loader->adopted, memory};
  loader->adopted = block;
}

// A Loader lies in its own metaspace.
static Loader *loader_new(bool permanent) {
  Metaspace space = {0};
  Loader *loader = metaspace_alloc(&space, sizeof *loader);
  loader->metaspace = space;
  loader->host = loader;
  loader->permanent = permanent;
  return loader;
}

static void enlist(Loader *loader) {
  LOCK_SCOPE(&classes_lock);
  Loader **list = loader->permanent ? &first_permanent_loader : &first_unloadable_loader;
  loader->next = *list;
  store_release(list, loader);
}

void loaders_init(void) {
  boot_loader = loader_new(true);
  modules_init_loader(boot_loader, NULL);
  enlist(boot_loader);
}

Loader *loader_new_lone(Loader *host) {
  Loader *loader = loader_new(false);
  loader->host = host;
  if (!host->permanent) loader_keep(loader, loader_object(host));
  enlist(loader);
  return loader;
}

void loader_abandon(Loader *owner, Object *mirror) {
  owner->anchor = mirror;
  owner->abandoned = !mirror;
}

static bool is_builtin(const Object *class_loader, const Symbol *class_name) {
  return object_class(class_loader)->name == class_name && object_class(class_loader)->loader == boot_loader;
}

static Loader *recorded_loader(const Object *class_loader) {
  return load_acquire((Loader **)object_at(class_loader, OFFSET(ClassLoader, vmloader)));
}

static Loader *loader_create(Object *class_loader) {
  LOCK_SCOPE(&creation_lock);
  if (recorded_loader(class_loader)) return recorded_loader(class_loader);
  bool is_platform = is_builtin(class_loader, SYM("jdk/internal/loader/ClassLoaders$PlatformClassLoader"));
  Loader *loader = loader_new(
      is_platform || is_builtin(class_loader, SYM("jdk/internal/loader/ClassLoaders$AppClassLoader")));
  if (is_platform && !platform_loader) platform_loader = loader;
  loader->anchor = loader->permanent ? NULL : class_loader;
  loader->object = loader->permanent ? cell_new_strong(class_loader) : &loader->anchor;
  loader->young_roots = true;
  modules_init_loader(loader, field_ref(class_loader, OFFSET(ClassLoader, unnamedModule)));
  enlist(loader);
  store_release((Loader **)object_at(class_loader, OFFSET(ClassLoader, vmloader)), loader);
  return loader;
}

Loader *loader_of(Object *class_loader) {
  if (!class_loader) return boot_loader;
  Loader *loader = recorded_loader(class_loader);
  return LIKELY(loader) ? loader : loader_create(class_loader);
}

Object *loader_object(const Loader *loader) { return handle_get(loader->host->object); }
bool loader_is_platform(const Loader *loader) { return loader == platform_loader; }

void loader_list_class(Class *cls) {
  cls->next_in_loader = cls->owner->first_class;
  store_release(&cls->owner->first_class, cls);
}

Class *loader_record_class(Loader *loader, Class *cls) {
  Class *other = map_get(&loader->classes, (uintptr_t)cls->name);
  if (other) return other == cls ? NULL : other;
  other = constraints_admit(loader, cls);
  if (other) return other;
  map_put(&loader->classes, (uintptr_t)cls->name, cls);
  if (cls->owner != loader && !cls->owner->permanent) loader_keep(loader, class_mirror(cls));
  return NULL;
}

bool throw_class_conflict(Thread *t, Loader *loader, const Symbol *name, const Class *cls,
                          const Class *other) {
  if (class_find_loaded(loader, name) == other)
    return throw_linkage(t, "LinkageError", "loader %O attempted duplicate %K definition for %N. (%P)",
                         loader, cls, name, other);
  return throw_linkage(
      t, "LinkageError",
      "loader constraint violation: loader %O wants to load %K %N. A different %K with the same "
      "name was previously loaded by %O. (%P)",
      loader, cls, name, other, other->loader, other);
}

void loaders_each(void (*visit)(Loader *loader, void *context), void *context) {
  Loader *lists[] = {load_acquire(&first_permanent_loader), load_acquire(&first_unloadable_loader)};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (Loader *loader = lists[i]; loader; loader = loader->next) visit(loader, context);
}

typedef struct ClassVisit {
  void (*visit)(Class *cls, void *context);
  void *context;
} ClassVisit;

static void visit_owned_classes(Loader *loader, void *context) {
  const ClassVisit *visit = context;
  for (Class *cls = load_acquire(&loader->first_class); cls; cls = cls->next_in_loader)
    visit->visit(cls, visit->context);
}

void classes_each(void (*visit)(Class *cls, void *context), void *context) {
  loaders_each(visit_owned_classes, &(ClassVisit){visit, context});
}

void loader_each_visible_class(Loader *loader, void (*visit)(Class *cls, void *context), void *context) {
  LOCK_SCOPE(&classes_lock);
  map_each (entry, &loader->classes) visit(entry->value, context);
}

static void visit_with_arrays(Class *cls, void *context) {
  const ClassVisit *visit = context;
  for (; cls; cls = load_acquire(&cls->array_class)) visit->visit(cls, visit->context);
}

void loader_each_nameable_class(Loader *loader, void (*visit)(Class *cls, void *context), void *context) {
  ClassVisit with_arrays = {visit, context};
  loader_each_visible_class(loader, visit_with_arrays, &with_arrays);
  for (const char *type = "ZBCSIJFD"; *type; type++)
    visit_with_arrays(class_of_primitive_array((BasicType)*type), &with_arrays);
}
