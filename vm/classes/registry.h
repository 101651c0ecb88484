// Making Loaders, and entering classes in their tables. For use within vm/classes.
#pragma once

#include "vm/classes/loader.h"

// Some of the references that an unloadable Loader holds.
typedef struct RootBlock {
  struct RootBlock *next;
  uint32_t count, capacity;
  Object *roots[];
} RootBlock;

// A block from malloc that is freed with its Loader.
typedef struct AdoptedBlock {
  struct AdoptedBlock *next;
  void *memory;
} AdoptedBlock;

// All are leaves.
void loaders_init(void);
// The owner for one hidden class. It counts as alive until it has an anchor.
Loader *loader_new_lone(Loader *host);
// Lets such an owner go when its class, which may have got as far as a mirror, has failed.
void loader_abandon(Loader *owner, Object *mirror);
void loader_adopt(Loader *loader, void *memory);
bool loader_is_platform(const Loader *loader);
// Makes the class one of those that classes_each visits. Needs classes_lock.
void loader_list_class(Class *cls);

// Records that the loader has defined or initiated the class. Needs classes_lock. Returns NULL, or the other
// class of that name that the loader has, or that a loader constraint holds it to.
Class *loader_record_class(Loader *loader, Class *cls);
// May safepoint. Throws the LinkageError for a failure of the above.
bool throw_class_conflict(Thread *t, Loader *loader, const Symbol *name, const Class *cls,
                          const Class *other);
