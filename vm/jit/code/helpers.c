#include "vm/jit/code/helpers.h"

#include "vm/heap/heap.h"
#include "vm/runtime/access.h"
#include "vm/runtime/exceptions.h"

// Takes the result of the throw_ function only so that the call can be its argument.
static Value take(Thread *t, const Value *args, bool thrown UNUSED) {
  return object_class(t->exception) == (Class *)args[2].bits ? ref_value(exception_take(t)) : NO_VALUE;
}

static Value make_null_pointer(Thread *t, Value *args) { return take(t, args, throw_null_pointer(t)); }
static Value make_array_index(Thread *t, Value *args) {
  return take(t, args, throw_array_index(t, args[0].i, args[1].i));
}
static Value make_divide_by_zero(Thread *t, Value *args) { return take(t, args, throw_divide_by_zero(t)); }
static Value make_class_cast(Thread *t, Value *args) {
  return take(t, args, throw_class_cast(t, object_class(args[0].ref), (Class *)args[1].bits));
}
static Value make_array_store(Thread *t, Value *args) {
  return take(t, args, throw_array_store(t, object_class(args[0].ref)));
}
static Value make_negative_array_size(Thread *t, Value *args) {
  return take(t, args, heap_allocate_array(t, known.ObjectArray, args[0].i));
}

const Check null_check = {JAVA_LANG "NullPointerException", make_null_pointer},
            index_check = {JAVA_LANG "ArrayIndexOutOfBoundsException", make_array_index},
            divisor_check = {JAVA_LANG "ArithmeticException", make_divide_by_zero},
            cast_check = {JAVA_LANG "ClassCastException", make_class_cast},
            array_store_check = {JAVA_LANG "ArrayStoreException", make_array_store},
            array_size_check = {JAVA_LANG "NegativeArraySizeException", make_negative_array_size};

Value throw_argument(Thread *t, Value *args) {
  t->exception = args[0].ref;
  return NO_VALUE;
}

Value make_nested_arrays(Thread *t, Value *args) {
  int32_t lengths[UINT8_MAX];
  for (int32_t i = 0; i < args[1].i; i++) lengths[i] = args[2 + i].i;
  return ref_value(array_new_nested(t, (Class *)args[0].bits, lengths, (uint32_t)args[1].i));
}

void adopt_locks(Thread *t, const void *from, const void *to) {
  for (HeldLock *held = t->locks; held < t->locks_top; held++)
    if (held->frame == from) held->frame = to;
}

static bool is_in_bounds(const Object *array, int32_t index, int32_t length) {
  return index >= 0 && (int64_t)index + length <= array_length(array);
}

static bool elements_fit(const Object *from, int32_t index, int32_t length, const Class *to) {
  const Class *cls = object_class(from);
  if (cls->shape != SHAPE_OBJECT_ARRAY || to->shape != SHAPE_OBJECT_ARRAY) return false;
  if (class_is_subtype(cls, to)) return true;
  for (int32_t i = index; i < index + length; i++) {
    const Object *element = array_ref(from, (size_t)i);
    if (element && !object_is_a(element, to->component)) return false;
  }
  return true;
}

bool try_array_copy(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t length) {
  if (!from || !to || length < 0) return false;
  const Class *cls = object_class(to);
  if (!class_is_array(cls) || !class_is_array(object_class(from))) return false;
  if (!is_in_bounds(from, from_index, length) || !is_in_bounds(to, to_index, length)) return false;
  if (object_class(from) != cls && !elements_fit(from, from_index, length, cls)) return false;
  array_copy_checked(from, from_index, to, to_index, length);
  return true;
}

int32_t identity_hash(Object *object) { return object ? object_hash(object) : 0; }

bool is_assignable_from(const Class *target, const Class *cls) { return class_is_subtype(cls, target); }
