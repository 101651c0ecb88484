#include "vm/jdk/library.h"

#include "vm/heap/heap.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

Handle library_new(Thread *t, Class *cls) {
  Object *object = cls ? heap_allocate(t, cls) : NULL;
  return object ? handle_new(t, object) : NULL;
}

Handle library_new_array(Thread *t, Class *component, size_t length) {
  Class *array_class = component ? class_array_of(t, component) : NULL;
  Object *array = array_class ? heap_allocate_array(t, array_class, (int32_t)length) : NULL;
  return array ? handle_new(t, array) : NULL;
}

Object *library_string(Thread *t, const Symbol *symbol) {
  return symbol ? string_intern_symbol(t, symbol) : NULL;
}

Object *library_array_of_handles(Thread *t, Class *component, Handle first) {
  size_t count = (size_t)(t->handles_top - first);
  Handle array = library_new_array(t, component, count);
  if (!array) return NULL;
  for (size_t i = 0; i < count; i++) array_set_ref(*array, i, first[i]);
  return *array;
}

bool extends_boot_class(const Class *cls, const Symbol *name) {
  while (cls && !is_boot_class(cls, name)) cls = cls->super;
  return cls != NULL;
}
