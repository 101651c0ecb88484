#include "vm/runtime/object.h"

#include "common/random.h"
#include "vm/heap/heap.h"
#include "vm/runtime/access.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/options.h"

int32_t object_assign_hash(Object *object) {
  static __thread Random random __attribute__((tls_model("initial-exec")));
  if (!random.state && current_thread) random.state = (uint64_t)current_thread->serial << 40;
  uint32_t status = load_relaxed(&object->status);
  while (!(status >> HASH_SHIFT)) {
    uint32_t hashed = status | (uint32_t)random_next(&random) << HASH_SHIFT;
    if (current_thread && load_relaxed(&current_thread->is_solo))
      store_relaxed(&object->status, status = hashed);
    else if (compare_exchange(&object->status, &status, hashed))
      status = hashed;
  }
  return (int32_t)(status >> HASH_SHIFT);
}

bool object_register_finalizer(Thread *t, Handle object) {
  if (options.finalization_disabled) return true;
  call_exact(t, known_method(known.Finalizer, "register", "(Ljava/lang/Object;)V"), object);
  return !t->exception;
}

Object *object_clone(Thread *t, Handle original) {
  Class *cls = object_class(*original);
  bool is_array = class_is_array(cls);
  if (!is_array && (!(cls->flags & CLASS_CLONEABLE) || cls->shape != SHAPE_INSTANCE)) {
    throw_new(t, JAVA_LANG "CloneNotSupportedException", "%s", class_java_name(cls)->text);
    return NULL;
  }
  Object *copy = is_array ? heap_allocate_array(t, cls, array_length(*original)) : heap_allocate(t, cls);
  if (!copy) return NULL;
  size_t size_bytes = object_bytes(copy) - sizeof(Object);
  memcpy(copy + 1, *original + 1, size_bytes);
  if (cls->shape != SHAPE_PRIMITIVE_ARRAY) barrier_after_copy(copy + 1, size_bytes);
  if (!(cls->flags & CLASS_FINALIZABLE)) return copy;
  HANDLE_SCOPE(t);
  Handle handle = handle_new(t, copy);
  return object_register_finalizer(t, handle) ? *handle : NULL;
}

static Object *allocate_nested(Thread *t, Class *array_class, const int32_t *lengths, uint32_t dimensions) {
  HANDLE_SCOPE(t);
  Handle array = handle_new(t, heap_allocate_array(t, array_class, lengths[0]));
  for (int32_t i = 0; *array && dimensions > 1 && i < lengths[0]; i++) {
    Object *element = allocate_nested(t, array_class->component, lengths + 1, dimensions - 1);
    if (!element) return NULL;
    array_set_ref(*array, i, element);
  }
  return *array;
}

Object *array_new_nested(Thread *t, Class *array_class, const int32_t *lengths, uint32_t dimensions) {
  for (uint32_t i = 0; i < dimensions; i++)
    if (lengths[i] < 0) return heap_allocate_array(t, array_class, lengths[i]); // Throws.
  return allocate_nested(t, array_class, lengths, dimensions);
}
