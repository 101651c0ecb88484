// Why an object is alive: the chain of references to it from a GC root.
#pragma once

#include "analyzer/analysis/owners.h"

typedef struct Step {
  Object object;
  uint64_t retained_bytes;
  const char
      *via; // The reference from the step before: a field's name, [7], "local in A.run". NULL in the first.
  LinkKind link;
  Strength strength;
  const Owner *owner; // If that reference makes one.
  uint64_t skipped;   // Objects left out before this one, where the path runs along a chain.
  bool is_inner;      // An array or node inside a collection, or a class loader's list of its classes.
} Step;

typedef struct Path {
  const char *root_kind;
  const Step *steps; // From the root on. There is at least one.
  size_t count;
  Strength weakest;
  const Owner *owner; // Of the last object.
} Path;

// The object must be reachable.
Path path_to(Analysis *analysis, ObjectId object, Arena *arena);
// The same, but if that path has no field or local of the user's, then one that does, should there be one
// nearby. Failing that, a library's field says more than a GC root.
Path path_through_owner(Analysis *analysis, ObjectId object, Arena *arena);
// "softly", "weakly"; NULL if the path is strong.
const char *path_weakness(const Path *path);

// What Step.via and Step.is_inner say of a reference.
const char *via_text(Heap *heap, const Slot *slot, Arena *arena);
bool is_inner_part(Analysis *analysis, const Object *holder, const Object *held, const char *via);

// Leaves out the inner parts, and joins their references: table[5].value.
Path path_in_brief(const Path *path, Arena *arena);
// The step's reference as people write it: .next, [7], static entries, local in A.run.
const char *step_label(const Step *step, Arena *arena);
