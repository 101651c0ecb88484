#include "vm/jdk/library.h"

#include "vm/heap/cells.h"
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

static bool spells(const Object *string, const Symbol *symbol) {
  const Object *value = string_value(string);
  return string_is_latin1(string) && (uint32_t)array_length(value) == symbol->length &&
         memcmp(array_data(value), symbol->text, symbol->length) == 0;
}

// Stack traces and reflection ask for the same few names over and over, so recent answers are kept in weak
// cells that need no lock. They hold only ASCII, whose bytes are the same in a string and a symbol.
Object *library_string(Thread *t, const Symbol *symbol) {
  static Handle recent[1024];
  if (!symbol) return NULL;
  Handle *place = &recent[symbol->hash % COUNT_OF(recent)], cell = load_acquire(place);
  Object *string = cell ? load_acquire(cell) : NULL;
  if (string && spells(string, symbol)) return string;
  string = string_intern_symbol(t, symbol);
  if (!string || !spells(string, symbol)) return string;
  if (cell)
    cell_set(cell, string);
  else
    store_release(place, cell_new_weak(string));
  return string;
}

Object *library_array_of_handles(Thread *t, Class *component, Handle first) {
  size_t count = (size_t)(t->handles_top - first);
  Handle array = library_new_array(t, component, count);
  if (!array) return NULL;
  for (size_t i = 0; i < count; i++) array_set_ref(*array, i, first[i]);
  return *array;
}
