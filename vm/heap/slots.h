// Where an object's references lie: in its fields, in one run (an array's elements or a mirror's statics),
// and for a Reference, in its referent. Callers pass the class, since collectors overwrite headers.
#pragma once

#include "vm/runtime/object.h"

// For the collectors' inner loops, which are compiled once with atomic instructions and once without.
#define SPECIALIZED static inline __attribute__((always_inline))

// Declares `slot`, a Ref *, and gives it each field but a referent. It goes from the last to the first, so
// that they leave a stack in the order in which programs usually allocate them.
#define each_field_slot(slot, object, cls)                                                                \
  for (const uint32_t *first_ = (cls)->reference_offsets, *at_ = first_ + (cls)->reference_count; first_; \
       first_ = NULL)                                                                                     \
    for (Ref * slot; at_ != first_ && (slot = object_at(object, *--at_), true);)

typedef struct SlotRun {
  Ref *start, *end;
} SlotRun;

static inline SlotRun array_slots(const Object *array) {
  Ref *start = object_at(array, ARRAY_BASE);
  return (SlotRun){start, start + array_length(array)};
}

static inline const Class *mirrored_class(const Object *mirror) {
  return *(const Class **)object_at(mirror, OFFSET(Class, vmclass));
}

static inline SlotRun object_slot_run(const Object *object, const Class *cls) {
  if (cls->shape == SHAPE_OBJECT_ARRAY) return array_slots(object);
  if (cls->shape != SHAPE_MIRROR) return (SlotRun){0};
  const Class *mirrored = mirrored_class(object);
  Ref *start = object_at(object, mirrored->static_references_offset);
  return (SlotRun){start, start + mirrored->static_reference_count};
}

static inline Ref *referent_slot(const Object *reference) {
  return object_at(reference, OFFSET(Reference, referent));
}

// Shows every slot, the referent too.
static inline void object_each_slot(Object *object, void (*visit)(Ref *slot, void *context), void *context) {
  const Class *cls = object_class(object);
  each_field_slot (slot, object, cls) visit(slot, context);
  if (cls->shape == SHAPE_REFERENCE) visit(referent_slot(object), context);
  SlotRun run = object_slot_run(object, cls);
  for (Ref *slot = run.start; slot < run.end; slot++) visit(slot, context);
}
