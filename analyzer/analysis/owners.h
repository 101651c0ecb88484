// Who is to answer for an object. Both questions here are settled by climbing the object's path towards the
// roots, and each answer is remembered along the way, so asking about every object takes linear time.
#pragma once

#include "analyzer/analysis/analysis.h"

typedef enum OwnerKind {
  OWNER_FIELD,
  OWNER_STATIC,
  OWNER_LOCAL,
  OWNER_THREAD_LOCAL,
  OWNER_ROOT,
  OWNER_CLEANUP
} OwnerKind;

typedef struct Owner {
  const char *label; // "Cache.entries", "local in Importer.run". No two owners have the same.
  OwnerKind kind;
  bool is_users;   // In the user's own code, rather than a library's.
  uint32_t number; // From 1 up.
} Owner;

// The nearest of these above a reachable object: a field of one of the user's classes, other than a link
// between two objects of one class; a static field; a local variable; a ThreadLocal; a root.
const Owner *owner_of(Analysis *analysis, ObjectId object);
// The owner that this one reference would make, or NULL if it is only a library's.
const Owner *owner_through(Analysis *analysis, const Object *holder, const Object *held);
// The field by which one instance refers to another, whoever declares it.
const Owner *owner_by_field(Analysis *analysis, const Object *holder, const Object *held);
// The object that the owner of `object` refers to directly.
ObjectId owned_object(Analysis *analysis, ObjectId object);

// The collection that an array or a node is part of, or the head of its chain; for any other object, itself.
ObjectId structure_of(Analysis *analysis, ObjectId object);

// Of a reachable object, without touching the dump.
static inline const JavaClass *reachable_class(Heap *heap, ObjectId object) {
  return tree_class(heap, heap_position(heap, object));
}

// The slot by which the best path goes from `holder` to `held`.
Slot best_slot(Heap *heap, const Object *holder, const Object *held);
// "local in Importer.run". Sets `*is_users` to whether that is the user's method.
const char *local_label(Heap *heap, const Root *local, Arena *arena, bool *is_users);
// What keeps an object at the start of a path alive: "system class", "thread".
const char *root_label(Heap *heap, ObjectId object);

void owners_destroy(Analysis *analysis);
