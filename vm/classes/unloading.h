// What the collector needs in order to unload classes. All are leaves, for use with the world stopped.
//
// Permanent loaders hold strong cells, and need no attention. Every other Loader holds its references itself,
// and is alive if its anchor is. Each of its mirrors leads to the anchor, so it is enough that every live
// instance and every frame keeps the mirror of its class alive (or marks Class.owner).
#pragma once

#include "vm/classes/loader.h"

// The loaders that are not permanent, linked by Loader.next.
extern Loader *first_unloadable_loader;

// The ClassLoader, or the mirror of a lone hidden class. NULL while that is being defined: the loader is then
// alive.
static inline Object *loader_anchor(const Loader *loader) { return loader->anchor; }
// Shows the anchor and all else that the loader keeps. A young collection treats these as roots, and may skip
// a loader that has no `young_roots`.
void loader_visit_roots(Loader *loader, RootVisitor *visitor);
// Unloads every such loader whose `marked` is false: calls the hooks, takes its classes out of all tables and
// frees its memory, Class records included. So call it when nothing will read dead objects' headers any more.
void loaders_unload_unmarked(void);
// During that, and for the hooks that it calls.
static inline bool loader_is_dying(const Loader *loader) {
  return !loader->permanent && (!loader->marked || loader->abandoned);
}

// Not a leaf: runs before each definition. Collects when metaspace has grown much or is full, and throws
// OutOfMemoryError if it stays full.
bool metaspace_make_room(Thread *t, const Loader *loader);

typedef struct ClassCounts {
  uint64_t loaded, unloaded; // Since the start; array classes are not counted.
} ClassCounts;
extern ClassCounts class_counts;
