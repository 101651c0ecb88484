// The ArrayType and ArrayReference command sets.
#include "vm/debug/jdwp/commands.h"
#include "vm/heap/heap.h"

static void new_array(Call *call, Class *cls) {
  int32_t length = read_int(call);
  if (!require(call, class_is_array(cls), JDWP_ERROR_INVALID_CLASS)) return;
  handle_new(call->t, class_mirror(cls)); // It must not be unloaded meanwhile.
  Object *array = length >= 0 ? heap_allocate_array(call->t, cls, length) : NULL;
  if (require(call, array, JDWP_ERROR_OUT_OF_MEMORY)) put_tagged_object(call->out, array);
}

static void length(Call *call, Object *array) { put_int(call->out, array_length(array)); }

static bool require_region(Call *call, const Object *array, int32_t first, int32_t count) {
  return require(call, first >= 0 && first < array_length(array), JDWP_ERROR_INVALID_INDEX) &&
         require(call, count >= 0 && count <= array_length(array) - first, JDWP_ERROR_INVALID_LENGTH);
}

static void get_values(Call *call, Object *array) {
  enum { TO_THE_END = -1 };
  int32_t first = read_int(call), count = read_int(call);
  if (count == TO_THE_END) count = array_length(array) - first;
  if (!require_region(call, array, first, count)) return;
  const Class *cls = object_class(array);
  BasicType type = cls->element_type;
  put_byte(call->out, cls->name->text[1]);
  put_int(call->out, count);
  for (int32_t i = 0; i < count && call->out->length < MAX_PACKET_BYTES; i++)
    (type == TYPE_REF ? put_value : put_untagged_value)(call->out, type, element_get(array, first + i));
}

static void set_values(Call *call, Object *array) {
  int32_t first = read_int(call), count = read_count(call);
  if (count) require_region(call, array, first, count);
  const Class *cls = object_class(array);
  for (int32_t i = 0; i < count && !failed(call); i++) {
    HANDLE_SCOPE(call->t);
    Value value = value_of(read_untagged_value(call, cls->element_type));
    bool fits = cls->element_type != TYPE_REF || !value.ref || object_is_a(value.ref, cls->component);
    if (require(call, fits, JDWP_ERROR_TYPE_MISMATCH)) element_set(array, first + i, value);
  }
}

const Command array_commands[] = {
    {JDWP_ARRAY_TYPE_NEW_INSTANCE, .on_class = new_array},
    {JDWP_ARRAY_LENGTH, .on_array = length},
    {JDWP_ARRAY_GET_VALUES, .on_array = get_values},
    {JDWP_ARRAY_SET_VALUES, NEEDS_PRESENT, .on_array = set_values},
    {0},
};
