// Unsafe's reads and writes. Each names a place by an object and an offset, or by null and an address.
#include "vm/runtime/access.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/unsafe/faults.h"

// The slots of the arguments, after the Unsafe itself.
enum { BASE = 1, PLACE = 2, OPERAND = 4 };

static inline Value load(const Value *args, BasicType type) {
  Value value = access_load(args[BASE].ref, args[PLACE].j, type);
  return type == TYPE_BOOLEAN ? int_value(value.i != 0) : value;
}

static inline Value load_volatile(const Value *args, BasicType type) {
  Value value = load(args, type);
  fence_acquire();
  return value;
}

static inline Value store(const Value *args, BasicType type) {
  access_store(args[BASE].ref, args[PLACE].j, type, args[OPERAND]);
  return NO_VALUE;
}

static inline Value store_volatile(const Value *args, BasicType type) {
  fence_release();
  store(args, type);
  fence_full();
  return NO_VALUE;
}

static inline Value exchange_if_equal(const Value *args, BasicType type) {
  return access_compare_exchange(args[BASE].ref, args[PLACE].j, type, args[OPERAND],
                                 args[OPERAND + type_slots(type)]);
}

static inline Value set_if_equal(const Value *args, BasicType type) {
  Value found = exchange_if_equal(args, type);
  return int_value(type == TYPE_INT ? found.i == args[OPERAND].i : found.bits == args[OPERAND].bits);
}

// Defines the builtin OPERATION_NAME. Only raw memory can fault.
#define DEFINE_ACCESS(operation, Name, type)                                                        \
  static inline Value operation##_##Name##_unguarded(Value *args) { return operation(args, type); } \
  static Value operation##_##Name(Thread *t, Value *args) {                                         \
    if (LIKELY(args[BASE].ref)) return operation##_##Name##_unguarded(args);                        \
    return unsafe_guard(t, operation##_##Name##_unguarded, args);                                   \
  }

// clang-format off
#define ATOMIC_TYPES(X) X(Int, TYPE_INT) X(Long, TYPE_LONG) X(Reference, TYPE_REF)
#define ALL_TYPES(X) \
  ATOMIC_TYPES(X) X(Boolean, TYPE_BOOLEAN) X(Byte, TYPE_BYTE) X(Short, TYPE_SHORT) X(Char, TYPE_CHAR) \
  X(Float, TYPE_FLOAT) X(Double, TYPE_DOUBLE)

#define DEFINE_PLAIN(Name, type) \
  DEFINE_ACCESS(load, Name, type) DEFINE_ACCESS(load_volatile, Name, type) \
  DEFINE_ACCESS(store, Name, type) DEFINE_ACCESS(store_volatile, Name, type)
#define DEFINE_ATOMIC(Name, type) \
  DEFINE_ACCESS(exchange_if_equal, Name, type) DEFINE_ACCESS(set_if_equal, Name, type)
ALL_TYPES(DEFINE_PLAIN)
ATOMIC_TYPES(DEFINE_ATOMIC)

#define LIST_PLAIN(Name, type) \
  {"get" #Name, NULL, load_##Name}, {"get" #Name "Volatile", NULL, load_volatile_##Name}, \
  {"put" #Name, NULL, store_##Name}, {"put" #Name "Volatile", NULL, store_volatile_##Name},
#define LIST_ATOMIC(Name, type) \
  {"compareAndExchange" #Name, NULL, exchange_if_equal_##Name}, \
  {"compareAndSet" #Name, NULL, set_if_equal_##Name},
BUILTINS(accesses, "jdk/internal/misc/Unsafe", ALL_TYPES(LIST_PLAIN) ATOMIC_TYPES(LIST_ATOMIC));
// clang-format on

static Value load_fence(Thread *t UNUSED, Value *args UNUSED) {
  fence_acquire();
  return NO_VALUE;
}

static Value store_fence(Thread *t UNUSED, Value *args UNUSED) {
  fence_release();
  return NO_VALUE;
}

static Value full_fence(Thread *t UNUSED, Value *args UNUSED) {
  fence_full();
  return NO_VALUE;
}

BUILTINS(fences, "jdk/internal/misc/Unsafe", {"loadFence", NULL, load_fence},
         {"storeFence", NULL, store_fence}, {"fullFence", NULL, full_fence});
