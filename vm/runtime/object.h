// The layout of objects. The 8-byte header holds the Class's address, which fits 32 bits, and a status word.
// References in the heap are 32-bit Refs; outside it they are plain pointers.
#pragma once

#include "vm/classes/known.h"

struct Object {
  uint32_t class_word;
  uint32_t status;
};

// The status word: identity hash (26 bits, 0 until asked for), age (4), lock (2). Running threads change it
// only by compare-and-swap.
enum {
  LOCK_MASK = 3,
  LOCK_FREE = 0,
  LOCK_THIN = 1,      // The owner has the object on its lock stack.
  LOCK_INFLATED = 2,  // The same, and other threads may be queued for it.
  LOCK_FORWARDED = 3, // During collection only.
  AGE_SHIFT = 2,
  AGE_MAX = 15,
  HASH_SHIFT = 6,
};

enum { OBJECT_ALIGNMENT = 8, REF_SHIFT = 3, ARRAY_LENGTH_OFFSET = 8, ARRAY_BASE = 12, WIDE_ARRAY_BASE = 16 };

typedef uint32_t Ref;
static inline Ref ref_encode(const Object *object) { return (Ref)((uintptr_t)object >> REF_SHIFT); }
static inline Object *ref_decode(Ref ref) { return (Object *)((uintptr_t)ref << REF_SHIFT); }

static inline Class *object_class(const Object *object) { return (Class *)(uintptr_t)object->class_word; }
static inline void *object_at(const Object *object, size_t offset) { return (char *)object + offset; }
static inline bool object_is_a(const Object *object, const Class *cls) {
  return object && class_is_subtype(object_class(object), cls);
}

static inline int32_t array_length(const Object *array) {
  return *(int32_t *)object_at(array, ARRAY_LENGTH_OFFSET);
}
static inline size_t array_offset(uint32_t element_shift, size_t index) {
  return (element_shift == 3 ? WIDE_ARRAY_BASE : ARRAY_BASE) + (index << element_shift);
}
// For reading, and for filling a new primitive array. Other writes go through runtime/access.h.
static inline void *array_data(const Object *array) {
  return object_at(array, array_offset(object_class(array)->element_shift, 0));
}
static inline size_t array_bytes(uint32_t element_shift, size_t length) {
  return align_up(array_offset(element_shift, length), OBJECT_ALIGNMENT);
}

// Takes the class apart from the object, whose header the collector may have overwritten.
static inline size_t object_bytes_as(const Object *object, const Class *cls) {
  if (cls->shape < SHAPE_MIRROR) return cls->instance_bytes;
  if (cls->shape == SHAPE_MIRROR) return *(uint32_t *)object_at(object, OFFSET(Class, vmbytes));
  return array_bytes(cls->element_shift, array_length(object));
}
static inline size_t object_bytes(const Object *object) {
  return object_bytes_as(object, object_class(object));
}

// Leaves. The first gives the object its identity hash, which is never 0, if it has none yet.
int32_t object_assign_hash(Object *object);
static inline int32_t object_peek_hash(const Object *object) {
  return (int32_t)(load_relaxed(&object->status) >> HASH_SHIFT);
}
static inline int32_t object_hash(Object *object) {
  int32_t hash = object_peek_hash(object);
  return LIKELY(hash) ? hash : object_assign_hash(object);
}

// Object.clone, with its CloneNotSupportedException.
Object *object_clone(Thread *t, Handle original);
// What Object's constructor does for an instance of a CLASS_FINALIZABLE class.
bool object_register_finalizer(Thread *t, Handle object);
// Throws as the multianewarray instruction does.
Object *array_new_nested(Thread *t, Class *array_class, const int32_t *lengths, uint32_t dimensions);
