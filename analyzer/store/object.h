// An object as its record in the dump shows it: its fields, elements and references.
#pragma once

#include "analyzer/store/roots.h"

typedef enum ObjectKind { OBJECT_NONE, OBJECT_INSTANCE, OBJECT_ARRAY, OBJECT_CLASS } ObjectKind;

// Null, and a reference to nothing, give an object of kind OBJECT_NONE that has no fields and no elements. So
// a chain of fields can be followed with a single check at its end.
typedef struct Object {
  ObjectKind kind;
  ObjectId id;
  uint64_t address;
  const JavaClass *class;    // Never NULL.
  const JavaClass *mirrored; // The class that an OBJECT_CLASS is.
  HprofType element_type;
  uint32_t length;     // Of an array.
  const uint8_t *data; // NULL if the dump has no values for it.
  uint64_t data_bytes;
} Object;

typedef struct Value {
  HprofType type; // 0 if there is no such field or element.
  uint64_t bits;  // An address, or a primitive's bits.
} Value;

Object heap_object(Heap *heap, ObjectId id);
// Address 0 is null here, and not the boot loader.
Object heap_object_at(Heap *heap, uint64_t address);
static inline Object tree_object_at(Heap *heap, Position position) {
  return heap_object(heap, tree_object(heap, position));
}

PREFETCHER heap_prefetch_object(Heap *heap, ObjectId id) {
  __builtin_prefetch(heap->dump.data + column_get(&heap->columns, COLUMN_RECORD_OFFSET, id));
}

// The part of an instance that the JDK's own classes declare. A subclass may reuse the names of their fields.
Object object_jdk_part(const Object *object);
// An instance's field, or a class's static one.
Value object_field(const Heap *heap, const Object *object, const char *name);
Value object_element(const Heap *heap, const Object *object, uint64_t index);
// What a field refers to.
Object object_follow(Heap *heap, const Object *object, const char *name);
// Sign-extends a byte, short or int.
int64_t value_integer(Value value);

typedef enum LinkKind {
  LINK_FIELD,
  LINK_STATIC,
  LINK_ELEMENT,
  LINK_LOCAL,
  LINK_CLASS,
  LINK_SUPER,
  LINK_LOADER
} LinkKind;

// A field, element or other place in an object, with the value that it holds.
typedef struct Slot {
  LinkKind kind;
  Value value;
  const Field *field;
  const JavaClass *declarer; // Of `field`.
  uint32_t index;            // Of an element.
  const Root *local;
} Slot;

// Walks an object's fields or elements, then a thread's locals or a class's superclass and loader, and last
// the object's class.
typedef struct SlotCursor {
  Object object;
  LinkKind kind;
  uint64_t index, offset;
  const JavaClass *declarer;
  Locals locals;
} SlotCursor;

SlotCursor object_slots(const Object *object);
bool object_next_slot(Heap *heap, SlotCursor *cursor, Slot *slot);
// The same, but only slots that refer to something.
bool object_next_reference(Heap *heap, SlotCursor *cursor, Slot *slot);
// The same, but only slots that refer to `target`. Quick even in a huge array or a deep stack.
bool object_next_reference_to(Heap *heap, SlotCursor *cursor, uint64_t target, Slot *slot);

// How much the slot says about who owns its target.
Strength slot_strength(const Object *holder, const Slot *slot);
// The field's name, [index], <local>, <class>, <super> or <loader>. May use `storage`.
const char *slot_name(const Slot *slot, char storage[static 16]);
