// The names that every part of the VM shares, and Java's values.
//
// Conventions throughout the VM:
// - A raw Object * is good until the next possible safepoint. Across one, hold a Handle.
// - A function that takes the current Thread * first may safepoint unless its comment says "leaf".
// - Such a function fails by returning NULL or false with an exception pending in t->exception.
#pragma once

#include "common/base.h"

typedef struct Class Class;
typedef struct ConstantPool ConstantPool;
typedef struct Field Field;
typedef struct Loader Loader;
typedef struct Method Method;
typedef struct Module Module;
typedef struct Object Object;
typedef struct Package Package;
typedef struct Symbol Symbol;
typedef struct Thread Thread;

// A place that the collector keeps up to date. JNI's jobject is the same thing. NULL stands for null too.
typedef Object **Handle;
static inline Object *handle_get(Handle handle) { return handle ? *handle : NULL; }

// One local variable, stack slot or argument. Boolean, byte, char and short widen to `i`. Arrays of Values
// are numbered as the JVM numbers slots: a long or double lies in the first of its two.
typedef union Value {
  uint64_t bits;
  int32_t i;
  int64_t j;
  float f;
  double d;
  Object *ref;
} Value;

// These fill the whole slot, since reading 8 bytes where 4 were just written stalls the processor.
static inline Value int_value(int32_t i) { return (Value){.bits = (uint32_t)i}; }
static inline Value long_value(int64_t j) { return (Value){.j = j}; }
static inline Value float_value(float f) { return int_value((Value){.f = f}.i); }
static inline Value double_value(double d) { return (Value){.d = d}; }
static inline Value ref_value(Object *ref) { return (Value){.ref = ref}; }
#define NO_VALUE ((Value){0})

// Each is its descriptor's letter. Arrays are TYPE_REF too.
typedef enum __attribute__((packed)) BasicType {
  TYPE_BOOLEAN = 'Z',
  TYPE_BYTE = 'B',
  TYPE_CHAR = 'C',
  TYPE_SHORT = 'S',
  TYPE_INT = 'I',
  TYPE_LONG = 'J',
  TYPE_FLOAT = 'F',
  TYPE_DOUBLE = 'D',
  TYPE_REF = 'L',
  TYPE_VOID = 'V',
} BasicType;

static inline BasicType type_of_descriptor(const char *descriptor) {
  return *descriptor == '[' ? TYPE_REF : (BasicType)*descriptor;
}

static inline bool type_is_wide(BasicType type) { return type == TYPE_LONG || type == TYPE_DOUBLE; }
static inline uint32_t type_slots(BasicType type) { return type == TYPE_VOID ? 0 : 1 + type_is_wide(type); }

// The logarithm of the size of a field or element.
static inline uint32_t type_shift(BasicType type) {
  if (type == TYPE_BOOLEAN || type == TYPE_BYTE) return 0;
  if (type == TYPE_CHAR || type == TYPE_SHORT) return 1;
  return type_is_wide(type) ? 3 : 2;
}

// Drops the bits of an int that a boolean, byte, char or short does not have.
static inline Value value_truncate(BasicType type, Value value) {
  switch (type) {
  case TYPE_BOOLEAN: return int_value(value.i & 1);
  case TYPE_BYTE: return int_value((int8_t)value.i);
  case TYPE_CHAR: return int_value((uint16_t)value.i);
  case TYPE_SHORT: return int_value((int16_t)value.i);
  default: return value;
  }
}

// The type that a newarray instruction's operand, 4 to 11, names.
static inline BasicType type_of_array_code(uint32_t code) { return (BasicType) "ZCFDBSIJ"[code - 4]; }

// Is shown each place outside the heap that holds a reference. The place may hold NULL.
typedef struct RootVisitor {
  void (*visit)(struct RootVisitor *self, Object **slot);
} RootVisitor;
