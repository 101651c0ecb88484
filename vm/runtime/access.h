// Reading and writing objects from C. Every write goes through here, so that the write barrier, watchpoints
// and the undo log see it. All are leaves, check nothing, and give no ordering: volatile access adds fences.
// With a NULL object, the offset is the address of raw memory.
#pragma once

#include "vm/heap/barrier.h"
#include "vm/runtime/hooks.h"

static inline void access_before_write(Object *object, size_t offset, size_t size_bytes) {
  if (UNLIKELY(hooks.heap_write) && object) hooks.heap_write(object, offset, size_bytes);
}

// Defines field_int(object, offset), field_set_int(object, offset, value), and so on.
#define PRIMITIVE_ACCESSORS(name, Type)                                            \
  static inline Type field_##name(const Object *object, size_t offset) {           \
    return *(volatile Type *)object_at(object, offset);                            \
  }                                                                                \
  static inline void field_set_##name(Object *object, size_t offset, Type value) { \
    access_before_write(object, offset, sizeof value);                             \
    *(volatile Type *)object_at(object, offset) = value;                           \
  }
PRIMITIVE_ACCESSORS(byte, int8_t)
PRIMITIVE_ACCESSORS(short, int16_t)
PRIMITIVE_ACCESSORS(int, int32_t)
PRIMITIVE_ACCESSORS(long, int64_t)
#undef PRIMITIVE_ACCESSORS

static inline Object *field_ref(const Object *object, size_t offset) {
  return ref_decode(field_int(object, offset));
}

static inline void field_set_ref(Object *object, size_t offset, Object *value) {
  field_set_int(object, offset, (int32_t)ref_encode(value));
  barrier_after_store(object_at(object, offset));
}

static inline Object *array_ref(const Object *array, size_t index) {
  return field_ref(array, array_offset(2, index));
}
static inline void array_set_ref(Object *array, size_t index, Object *value) {
  field_set_ref(array, array_offset(2, index), value);
}

// By type, widening and narrowing as getfield and putfield do.
Value access_load(const Object *object, size_t offset, BasicType type);
void access_store(Object *object, size_t offset, BasicType type, Value value);
// Sequentially consistent, for TYPE_INT, TYPE_LONG and TYPE_REF. Returns the value that it found.
Value access_compare_exchange(Object *object, size_t offset, BasicType type, Value expected, Value value);
// For primitive contents. The ranges may overlap.
void access_write_bytes(Object *object, size_t offset, const void *bytes, size_t size_bytes);

// Reads or writes a field as Java does, volatile or not. `instance` is ignored for a static field.
Value field_get(const Field *field, const Object *instance);
void field_set(const Field *field, Object *instance, Value value);

// The copying alone, once bounds and types are known to fit.
void array_copy_checked(const Object *from, size_t from_index, Object *to, size_t to_index, size_t length);
// System.arraycopy, with all of its checks. Safepoints only when it throws.
bool array_copy(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t length);
