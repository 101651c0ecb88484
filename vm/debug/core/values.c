#include "vm/debug/core/values.h"

#include "vm/heap/cells.h"
#include "vm/runtime/access.h"

HeldValue value_keep(HeldValue held) {
  if (held.type == TYPE_REF) held.object = cell_new_strong(handle_get(held.object));
  return held;
}

void value_release(HeldValue kept) {
  if (kept.type == TYPE_REF) cell_free(kept.object);
}

static bool is_named(const Class *cls, const char *name, size_t length) {
  return cls && cls->name->length == length && memcmp(cls->name->text, name, length) == 0;
}

static bool class_fits(const Class *cls, const char *descriptor) {
  size_t brackets = *descriptor == 'L'; // Only an array class has its descriptor for a name.
  const char *name = descriptor + brackets;
  size_t length = descriptor_next(descriptor) - name - brackets;
  for (uint32_t i = 0; i < DISPLAY_DEPTH; i++)
    if (is_named(cls->display[i], name, length)) return true;
  for (uint32_t i = 0; i < cls->secondary_count; i++)
    if (is_named(cls->secondaries[i], name, length)) return true;
  return false;
}

bool value_fits(HeldValue held, const char *descriptor) {
  if (type_on_stack(held.type) != type_on_stack(type_of_descriptor(descriptor))) return false;
  const Object *object = held.type == TYPE_REF ? handle_get(held.object) : NULL;
  return !object || class_fits(object_class(object), descriptor);
}

Value element_get(const Object *array, int32_t index) {
  const Class *cls = object_class(array);
  return access_load(array, array_offset(cls->element_shift, index), cls->element_type);
}

void element_set(Object *array, int32_t index, Value value) {
  const Class *cls = object_class(array);
  access_store(array, array_offset(cls->element_shift, index), cls->element_type, value);
}

bool element_overlaps(const Object *array, int32_t index, size_t offset, size_t size_bytes) {
  uint32_t shift = object_class(array)->element_shift;
  return offset < array_offset(shift, (size_t)index + 1) && array_offset(shift, index) < offset + size_bytes;
}
