#include "analyzer/store/object.h"

#include "common/text.h"

#include <stdio.h>

static const JavaClass *class_at(const Heap *heap, uint64_t address, const JavaClass *otherwise) {
  const JavaClass *class = map_get(&heap->classes.by_address, address);
  return class ? class : otherwise;
}

Object heap_object(Heap *heap, ObjectId id) {
  const Classes *classes = &heap->classes;
  const HprofFile *dump = &heap->dump;
  if (id == BOOT_LOADER) return (Object){OBJECT_INSTANCE, id, .class = classes->loader_class};
  uint64_t offset = column_get(&heap->columns, COLUMN_RECORD_OFFSET, id);
  HprofItem item;
  const uint8_t *end =
      offset && offset < dump->size_bytes
          ? hprof_read_item(dump->data + offset, dump->data + dump->size_bytes, dump->id_bytes, &item)
          : NULL;
  Object none = {OBJECT_NONE, NO_OBJECT, .class = classes->unknown};
  if (!end) return none;
  Object object = {OBJECT_ARRAY,      id,
                   item.id,           .element_type = item.element_type,
                   .data = item.data, .data_bytes = item.data ? (uint64_t)(end - item.data) : 0};
  if (item.tag == HPROF_INSTANCE_DUMP) {
    object.kind = OBJECT_INSTANCE;
    object.class = class_at(heap, item.class_id, classes->unknown);
  } else if (item.tag == HPROF_CLASS_DUMP) {
    object.kind = OBJECT_CLASS;
    object.class = classes->class_class;
    object.mirrored = class_at(heap, item.id, classes->unknown);
  } else if (hprof_is_object(item.tag)) {
    object.length = item.length;
    object.class = item.element_type == HPROF_OBJECT ? class_at(heap, item.class_id, classes->unknown_array)
                                                     : classes->primitive_arrays[item.element_type];
  } else {
    return none;
  }
  return object;
}

Object heap_object_at(Heap *heap, uint64_t address) {
  return heap_object(heap, address ? heap_find(heap, address) : NO_OBJECT);
}

static Value value_at(const Heap *heap, const Object *object, HprofType type, uint64_t offset) {
  unsigned size_bytes = hprof_type_bytes(type, heap->dump.id_bytes);
  if (!size_bytes || offset + size_bytes > object->data_bytes) return (Value){0};
  return (Value){type, hprof_load_value(object->data + offset, type, heap->dump.id_bytes)};
}

Object object_jdk_part(const Object *object) {
  Object part = *object;
  while (part.kind == OBJECT_INSTANCE && part.class->super &&
         part.class->own_value_bytes <= part.data_bytes && part.data &&
         !text_starts_with(part.class->name, "java.")) {
    part.data += part.class->own_value_bytes;
    part.data_bytes -= part.class->own_value_bytes;
    part.class = part.class->super;
  }
  return part;
}

Value object_field(const Heap *heap, const Object *object, const char *name) {
  uint64_t offset = 0;
  if (object->kind == OBJECT_INSTANCE) {
    const Field *field = class_find_field(object->class, name, &offset);
    if (field) return value_at(heap, object, field->type, offset);
  } else if (object->kind == OBJECT_CLASS) {
    const JavaClass *class = object->mirrored;
    for (const Field *field = class->statics; field < class->statics + class->static_count; field++) {
      if (text_equals(field->name, name)) return value_at(heap, object, field->type, field->offset);
    }
  }
  return (Value){0};
}

Value object_element(const Heap *heap, const Object *object, uint64_t index) {
  if (index >= object->length) return (Value){0};
  return value_at(heap, object, object->element_type,
                  index * hprof_type_bytes(object->element_type, heap->dump.id_bytes));
}

Object object_follow(Heap *heap, const Object *object, const char *name) {
  Value value = object_field(heap, object, name);
  if (object->id != NO_OBJECT) heap->last_found = object->id;
  return heap_object_at(heap, value.type == HPROF_OBJECT ? value.bits : 0);
}

int64_t value_integer(Value value) {
  switch (value.type) {
  case HPROF_BYTE: return (int8_t)value.bits;
  case HPROF_SHORT: return (int16_t)value.bits;
  case HPROF_INT: return (int32_t)value.bits;
  default: return (int64_t)value.bits;
  }
}

SlotCursor object_slots(const Object *object) {
  LinkKind first = object->kind == OBJECT_ARRAY   ? LINK_ELEMENT
                   : object->kind == OBJECT_CLASS ? LINK_STATIC
                                                  : LINK_FIELD;
  return (SlotCursor){*object, object->data ? first : LINK_CLASS, .declarer = object->class};
}

static bool next_field(const Heap *heap, SlotCursor *cursor, Slot *slot) {
  while (cursor->declarer && cursor->index == cursor->declarer->field_count) {
    cursor->offset += cursor->declarer->own_value_bytes;
    cursor->declarer = cursor->declarer->super;
    cursor->index = 0;
  }
  if (!cursor->declarer) return false;
  const Field *field = &cursor->declarer->fields[cursor->index++];
  *slot = (Slot){LINK_FIELD, value_at(heap, &cursor->object, field->type, cursor->offset + field->offset),
                 .field = field, .declarer = cursor->declarer};
  return true;
}

static bool next_static(const Heap *heap, SlotCursor *cursor, Slot *slot) {
  const JavaClass *class = cursor->object.mirrored;
  if (cursor->index == class->static_count) return false;
  const Field *field = &class->statics[cursor->index++];
  *slot = (Slot){LINK_STATIC, value_at(heap, &cursor->object, field->type, field->offset), .field = field,
                 .declarer = class};
  return true;
}

static bool next_local(SlotCursor *cursor, Slot *slot) {
  if (cursor->index == cursor->locals.count) return false;
  const Root *local = &cursor->locals.items[cursor->index++];
  *slot = (Slot){LINK_LOCAL, {HPROF_OBJECT, local->address}, .local = local};
  return true;
}

// The slots of the cursor's current kind.
static bool next_of_kind(Heap *heap, SlotCursor *cursor, Slot *slot) {
  const Object *object = &cursor->object;
  switch (cursor->kind) {
  case LINK_FIELD: return next_field(heap, cursor, slot);
  case LINK_STATIC: return next_static(heap, cursor, slot);
  case LINK_LOCAL: return next_local(cursor, slot);
  case LINK_ELEMENT:
    *slot = (Slot){LINK_ELEMENT, object_element(heap, object, cursor->index), .index = cursor->index};
    return cursor->index++ < object->length;
  case LINK_SUPER:
    *slot = (Slot){LINK_SUPER, .value = {HPROF_OBJECT, object->mirrored->super_address}};
    break;
  case LINK_LOADER:
    *slot = (Slot){LINK_LOADER, .value = {HPROF_OBJECT, object->mirrored->loader_address}};
    break;
  case LINK_CLASS: *slot = (Slot){LINK_CLASS, .value = {HPROF_OBJECT, object->class->address}}; break;
  }
  return !cursor->index++;
}

// Returns false after the last kind.
static bool start_next_kind(Heap *heap, SlotCursor *cursor) {
  static const LinkKind after[] = {
      [LINK_FIELD] = LINK_LOCAL,  [LINK_LOCAL] = LINK_CLASS,  [LINK_ELEMENT] = LINK_CLASS,
      [LINK_STATIC] = LINK_SUPER, [LINK_SUPER] = LINK_LOADER, [LINK_LOADER] = LINK_CLASS};
  if (cursor->kind == LINK_CLASS) return false;
  cursor->kind = after[cursor->kind];
  cursor->index = 0;
  if (cursor->kind == LINK_LOCAL && cursor->object.class->traits & TRAIT_THREAD)
    cursor->locals = heap_locals(heap, cursor->object.id);
  return true;
}

bool object_next_slot(Heap *heap, SlotCursor *cursor, Slot *slot) {
  while (!next_of_kind(heap, cursor, slot)) {
    if (!start_next_kind(heap, cursor)) return false;
  }
  return true;
}

static bool slot_refers(const Slot *slot) {
  return slot->value.type == HPROF_OBJECT && (slot->value.bits || slot->kind == LINK_LOADER);
}

bool object_next_reference(Heap *heap, SlotCursor *cursor, Slot *slot) {
  if (cursor->kind == LINK_ELEMENT && cursor->object.element_type != HPROF_OBJECT)
    cursor->index = cursor->object.length;
  while (object_next_slot(heap, cursor, slot)) {
    if (slot_refers(slot)) return true;
  }
  return false;
}

// A long array that is searched again and again, as in a join, gets its indexes sorted by their elements.
typedef struct ArrayIndex {
  const uint8_t *data;
  size_t id_bytes;
  uint32_t length, searches, count;
  uint32_t *sorted;
} ArrayIndex;

static uint64_t element_of(const ArrayIndex *array, size_t index) {
  return hprof_load_id(array->data + index * array->id_bytes, array->id_bytes);
}

static int compare_elements(const void *left, const void *right, void *array) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return element_of(array, a) != element_of(array, b) ? COMPARE(element_of(array, a), element_of(array, b))
                                                      : COMPARE(a, b);
}

static void sort_elements(Heap *heap, ArrayIndex *array) {
  array->sorted = arena_array(&heap->arena, uint32_t, array->length);
  for (uint32_t i = 0; i < array->length; i++) {
    if (element_of(array, i)) array->sorted[array->count++] = i;
  }
  qsort_r(array->sorted, array->count, sizeof(uint32_t), compare_elements, array);
}

// Returns the array's length if the target is not there from `first` on. The array is `holder`'s only one.
static uint64_t find_element(Heap *heap, ObjectId holder, ArrayIndex plain, uint64_t first, uint64_t target) {
  enum { LONG_ARRAY = 256, SEARCHES_BEFORE_SORTING = 64 };
  ArrayIndex *array = plain.length < LONG_ARRAY ? &plain : map_get(&heap->array_indexes, holder);
  if (!array) map_put(&heap->array_indexes, holder, array = arena_copy(&heap->arena, &plain, sizeof plain));
  if (!array->sorted && ++array->searches == SEARCHES_BEFORE_SORTING) sort_elements(heap, array);
  if (!array->sorted) {
    while (first < plain.length && element_of(&plain, first) != target) first++;
    return first;
  }

  uint32_t low = 0, high = array->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2, index = array->sorted[middle];
    bool before = element_of(array, index) < target || (element_of(array, index) == target && index < first);
    *(before ? &low : &high) = middle + before;
  }
  return low < array->count && element_of(array, array->sorted[low]) == target ? array->sorted[low]
                                                                               : array->length;
}

// Moves past the elements or locals that are not the target.
static void skip_to(Heap *heap, SlotCursor *cursor, uint64_t target) {
  const Object *object = &cursor->object;
  if (cursor->kind == LINK_LOCAL) {
    ArrayIndex locals = {cursor->locals.addresses, sizeof(uint64_t), .length = cursor->locals.count};
    cursor->index = find_element(heap, object->id, locals, cursor->index, target);
  } else if (cursor->kind == LINK_ELEMENT) {
    ArrayIndex elements = {object->data, heap->dump.id_bytes, .length = object->length};
    cursor->index = object->element_type == HPROF_OBJECT && target
                        ? find_element(heap, object->id, elements, cursor->index, target)
                        : object->length;
  }
}

bool object_next_reference_to(Heap *heap, SlotCursor *cursor, uint64_t target, Slot *slot) {
  do {
    for (skip_to(heap, cursor, target); next_of_kind(heap, cursor, slot);) {
      if (slot_refers(slot) && slot->value.bits == target) return true;
    }
  } while (start_next_kind(heap, cursor));
  return false;
}

Strength slot_strength(const Object *holder, const Slot *slot) {
  if (slot->kind == LINK_LOCAL) return LOCAL;
  return slot->kind == LINK_FIELD && slot->field == slot->declarer->referent
             ? holder->class->referent_strength
             : STRONG;
}

const char *slot_name(const Slot *slot, char storage[static 16]) {
  switch (slot->kind) {
  case LINK_ELEMENT: snprintf(storage, 16, "[%u]", slot->index); return storage;
  case LINK_LOCAL: return "<local>";
  case LINK_CLASS: return "<class>";
  case LINK_SUPER: return "<super>";
  case LINK_LOADER: return "<loader>";
  default: return slot->field->name;
  }
}
