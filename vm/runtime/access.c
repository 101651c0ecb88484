#include "vm/runtime/access.h"

#include "vm/runtime/exceptions.h"

Value access_load(const Object *object, size_t offset, BasicType type) {
  switch (type) {
  case TYPE_BOOLEAN: return int_value((uint8_t)field_byte(object, offset));
  case TYPE_BYTE: return int_value(field_byte(object, offset));
  case TYPE_CHAR: return int_value((uint16_t)field_short(object, offset));
  case TYPE_SHORT: return int_value(field_short(object, offset));
  case TYPE_LONG:
  case TYPE_DOUBLE: return long_value(field_long(object, offset));
  case TYPE_REF: return ref_value(field_ref(object, offset));
  default: return int_value(field_int(object, offset));
  }
}

void access_store(Object *object, size_t offset, BasicType type, Value value) {
  switch (type) {
  case TYPE_BOOLEAN: field_set_byte(object, offset, (int8_t)(value.i & 1)); break;
  case TYPE_BYTE: field_set_byte(object, offset, (int8_t)value.i); break;
  case TYPE_CHAR:
  case TYPE_SHORT: field_set_short(object, offset, (int16_t)value.i); break;
  case TYPE_LONG:
  case TYPE_DOUBLE: field_set_long(object, offset, value.j); break;
  case TYPE_REF: field_set_ref(object, offset, value.ref); break;
  default: field_set_int(object, offset, value.i);
  }
}

Value access_compare_exchange(Object *object, size_t offset, BasicType type, Value expected, Value value) {
  access_before_write(object, offset, (size_t)1 << type_shift(type));
  void *slot = object_at(object, offset);
  if (type == TYPE_LONG) {
    compare_exchange((int64_t *)slot, &expected.j, value.j);
    return expected;
  }
  if (type == TYPE_INT) {
    int32_t found = expected.i;
    compare_exchange((int32_t *)slot, &found, value.i);
    return int_value(found);
  }
  Ref found = ref_encode(expected.ref);
  if (compare_exchange((Ref *)slot, &found, ref_encode(value.ref))) barrier_after_store(slot);
  return ref_value(ref_decode(found));
}

void access_write_bytes(Object *object, size_t offset, const void *bytes, size_t size_bytes) {
  if (!size_bytes) return;
  access_before_write(object, offset, size_bytes);
  memmove(object_at(object, offset), bytes, size_bytes);
}

Value field_get(const Field *field, const Object *instance) {
  Value value = access_load(field_is_static(field) ? class_mirror(field->holder) : instance, field->offset,
                            field->type);
  fence_acquire();
  return value;
}

void field_set(const Field *field, Object *instance, Value value) {
  fence_release();
  access_store(field_is_static(field) ? class_mirror(field->holder) : instance, field->offset, field->type,
               value);
  if (field->access & ACC_VOLATILE) fence_full();
}

#define ARRAY_STORE JAVA_LANG "ArrayStoreException"
#define OUT_OF_BOUNDS JAVA_LANG "ArrayIndexOutOfBoundsException"

static const char *elements_name(const Class *array_class) {
  return array_class->shape == SHAPE_OBJECT_ARRAY ? "object array" : array_class->component->name->text;
}

static bool check_copy_types(Thread *t, const Class *from, const Class *to) {
  if (!class_is_array(from))
    return throw_new(t, ARRAY_STORE, "arraycopy: source type %s is not an array",
                     class_java_name(from)->text);
  if (!class_is_array(to))
    return throw_new(t, ARRAY_STORE, "arraycopy: destination type %s is not an array",
                     class_java_name(to)->text);
  return from->element_type == to->element_type ||
         throw_new(t, ARRAY_STORE, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                   elements_name(from), elements_name(to));
}

static bool throw_copy_bounds(Thread *t, const char *which, int64_t index, const Object *array) {
  return throw_new(t, OUT_OF_BOUNDS, "arraycopy: %s index %lld out of bounds for %s[%d]", which,
                   (long long)index, elements_name(object_class(array)), array_length(array));
}

static bool check_copy_bounds(Thread *t, const Object *from, int64_t from_index, const Object *to,
                              int64_t to_index, int32_t length) {
  if (from_index < 0) return throw_copy_bounds(t, "source", from_index, from);
  if (to_index < 0) return throw_copy_bounds(t, "destination", to_index, to);
  if (length < 0) return throw_new(t, OUT_OF_BOUNDS, "arraycopy: length %d is negative", length);
  if (from_index + length > array_length(from))
    return throw_copy_bounds(t, "last source", from_index + length, from);
  return to_index + length <= array_length(to) ||
         throw_copy_bounds(t, "last destination", to_index + length, to);
}

static bool copy_checking_each(Thread *t, const Object *from, size_t from_index, Object *to, size_t to_index,
                               size_t length) {
  const Class *source = object_class(from)->component, *bound = object_class(to)->component;
  for (size_t i = 0; i < length; i++) {
    Object *element = array_ref(from, from_index + i);
    if (!element || object_is_a(element, bound)) {
      array_set_ref(to, to_index + i, element);
    } else if (class_is_subtype(bound, source)) {
      return throw_new(
          t, ARRAY_STORE,
          "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
          "destination array, %s",
          class_java_name(source)->text, class_java_name(bound)->text);
    } else {
      return throw_new(t, ARRAY_STORE, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                       class_java_name(source)->text, class_java_name(bound)->text);
    }
  }
  return true;
}

void array_copy_checked(const Object *from, size_t from_index, Object *to, size_t to_index, size_t length) {
  const Class *cls = object_class(to);
  uint32_t shift = cls->element_shift;
  size_t offset = array_offset(shift, to_index), size_bytes = length << shift;
  access_write_bytes(to, offset, object_at(from, array_offset(shift, from_index)), size_bytes);
  if (cls->shape == SHAPE_OBJECT_ARRAY) barrier_after_copy(object_at(to, offset), size_bytes);
}

bool array_copy(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t length) {
  if (!from || !to) return throw_null_pointer(t);
  const Class *from_class = object_class(from), *to_class = object_class(to);
  if (!check_copy_types(t, from_class, to_class) ||
      !check_copy_bounds(t, from, from_index, to, to_index, length))
    return false;
  if (from_class != to_class && !class_is_subtype(from_class->component, to_class->component))
    return copy_checking_each(t, from, from_index, to, to_index, length);
  array_copy_checked(from, from_index, to, to_index, length);
  return true;
}
