#include "vm/jdk/string_arrays.h"

#include "vm/heap/heap.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

Object *string_array_new(Thread *t, const char *const *texts, size_t count) {
  HANDLE_SCOPE(t);
  Class *array_class = class_array_of(t, known.String);
  Handle array = handle_new(t, array_class ? heap_allocate_array(t, array_class, (int32_t)count) : NULL);
  for (size_t i = 0; *array && i < count; i++) {
    Object *string = string_new(t, texts[i]);
    if (!string) return NULL;
    array_set_ref(*array, i, string);
  }
  return *array;
}
