// Java values as the debug core passes them around: typed, and safe across safepoints.
#pragma once

#include "vm/runtime/handles.h"
#include "vm/runtime/object.h"

typedef struct HeldValue {
  BasicType type;
  union {
    Value primitive;
    Handle object; // For TYPE_REF.
  };
} HeldValue;

// All are leaves.
static inline HeldValue value_hold(Thread *t, BasicType type, Value value) {
  if (type == TYPE_REF) return (HeldValue){type, .object = handle_new(t, value.ref)};
  return (HeldValue){type, .primitive = value};
}
static inline Value value_of(HeldValue held) {
  return held.type == TYPE_REF ? ref_value(handle_get(held.object)) : held.primitive;
}

// A copy that outlives the thread's handles, until it is released.
HeldValue value_keep(HeldValue held);
void value_release(HeldValue kept);

// The type that a value has on the operand stack (JVMS 2.11.1).
static inline BasicType type_on_stack(BasicType type) { return type_shift(type) < 2 ? TYPE_INT : type; }
// Whether the value may be stored in a variable of the type at the start of `descriptor`. Classes are
// compared by name, so that none has to be loaded.
bool value_fits(HeldValue held, const char *descriptor);

// None of these checks the index.
Value element_get(const Object *array, int32_t index);
void element_set(Object *array, int32_t index, Value value);
bool element_overlaps(const Object *array, int32_t index, size_t offset, size_t size_bytes);
