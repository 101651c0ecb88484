#include "vm/classes/unloading.h"

#include "vm/classes/constraints.h"
#include "vm/classes/module.h"
#include "vm/classes/registry.h"
#include "vm/heap/heap.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/log.h"
#include "vm/runtime/options.h"
#include "vm/runtime/upcalls.h"

#include <stdlib.h>

// Metaspace may grow by this much, or double, before a collection looks for classes to unload.
#define LEAST_GROWTH_BYTES (48 * MIB)

static size_t collection_threshold_bytes = LEAST_GROWTH_BYTES;

void loader_visit_roots(Loader *loader, RootVisitor *visitor) {
  visitor->visit(visitor, &loader->anchor);
  for (RootBlock *block = loader->roots; block; block = block->next)
    for (uint32_t i = 0; i < block->count; i++) visitor->visit(visitor, &block->roots[i]);
}

static void announce(Loader *loader) {
  for (Class *cls = loader->first_class; cls; cls = cls->next_in_loader) {
    class_counts.unloaded += !class_is_array(cls);
    if (!class_is_array(cls))
      log_info(TOPIC_CLASS_UNLOAD, "unloading class %s 0x%016zx", class_java_name(cls)->text, (size_t)cls);
    if (hooks.class_unloading) hooks.class_unloading(cls);
  }
}

// Takes all dying subclasses out of the list at once, so that many of them cost one pass.
static void prune_subclasses(Class *super) {
  for (Class **link = &super->first_subclass; *link;) {
    Class *subclass = *link;
    if (loader_is_dying(subclass->owner)) {
      *link = subclass->next_sibling;
      subclass->next_sibling = subclass;
    } else {
      link = &subclass->next_sibling;
    }
  }
}

static void leave_hierarchy(Loader *loader) {
  for (Class *cls = loader->first_class; cls; cls = cls->next_in_loader) {
    bool listed = !class_is_array(cls) && !class_is_interface(cls) && cls->next_sibling != cls;
    if (listed && !loader_is_dying(cls->super->owner)) prune_subclasses(cls->super);
  }
}

static void loader_free(Loader *loader) {
  for (AdoptedBlock *block = loader->adopted; block; block = block->next) free(block->memory);
  modules_destroy_loader(loader);
  map_destroy(&loader->classes);
  metaspace_destroy(&loader->metaspace);
}

void loaders_unload_unmarked(void) {
  Loader *dying = NULL;
  for (Loader **link = &first_unloadable_loader; *link;) {
    Loader *loader = *link;
    if (loader_is_dying(loader)) {
      *link = loader->next;
      loader->next = dying;
      dying = loader;
    } else {
      link = &loader->next;
    }
  }
  if (!dying) return;
  profiles_forget_dying_classes();
  if (hooks.loaders_unloading) hooks.loaders_unloading();
  for (Loader *loader = dying; loader; loader = loader->next) announce(loader);
  LOCK_SCOPE(&classes_lock);
  constraints_forget_dying();
  for (Loader *loader = dying; loader; loader = loader->next) leave_hierarchy(loader);
  for (Loader *next; dying; dying = next) {
    next = dying->next;
    loader_free(dying);
  }
}

bool metaspace_make_room(Thread *t, const Loader *loader) {
  size_t limit_bytes = metaspace_capacity_bytes();
  if (flags.MaxMetaspaceSize) limit_bytes = MIN(limit_bytes, flags.MaxMetaspaceSize);
  // The boot loader may overdraw, since handling the error loads classes too.
  if (loader == boot_loader) limit_bytes = metaspace_capacity_bytes();
  if (LIKELY(metaspace_used_bytes() < MIN(limit_bytes, load_relaxed(&collection_threshold_bytes))))
    return true;
  if (load_acquire(&first_unloadable_loader)) heap_collect(t, "Metadata GC Threshold");
  if (metaspace_used_bytes() >= limit_bytes) heap_collect_thoroughly(t, "Metadata GC Clear Soft References");
  size_t used_bytes = metaspace_used_bytes();
  store_relaxed(&collection_threshold_bytes, used_bytes + MAX(used_bytes, LEAST_GROWTH_BYTES));
  return used_bytes < limit_bytes || throw_out_of_memory(t, "Metaspace");
}
