// What a ConstantPool remembers of its entries, for use within vm/classes. Each entry has one 32-bit slot,
// which is 0 or the address of something in low memory, and is set once:
//
//   Utf8                                         its Symbol
//   Class                                        the Class, or a failure
//   Fieldref, Methodref, InterfaceMethodref      the Field or Method, or a CallSite if signature-polymorphic
//   String, MethodType, MethodHandle, Dynamic    a Constant, or a failure
//   InvokeDynamic                                a list of CallSites, which grows at its head
#pragma once

#include "vm/classes/pool.h"

// In the low bits of a slot.
enum { SLOT_FAILED = 1, SLOT_CALL_SITE = 2, SLOT_TAGS = 3 };

struct ConstantPool {
  Class *holder;
  Constants constants;
  uint32_t this_class;
  Attribute bootstrap_methods;
  const uint32_t *bootstrap_offsets; // Of each method within the attribute; NULL until needed.
  uint32_t slots[];
};

// A call that the library has linked.
typedef struct CallSite {
  const uint8_t *instruction; // For invokedynamic.
  struct CallSite *next;
  Method *invoker;
  Handle appendix;
  uint32_t failure; // A slot's value, when `invoker` is NULL.
} CallSite;

static inline uint32_t pool_slot(const ConstantPool *pool, uint32_t index) {
  return load_acquire(&pool->slots[index]);
}
static inline uint32_t slot_of(const void *address) { return (uint32_t)(uintptr_t)address; }
static inline void *slot_address(uint32_t slot) { return (void *)(uintptr_t)(slot & ~(uint32_t)SLOT_TAGS); }

// Leaf. Sets an empty slot, and returns what it holds now, which another thread may have put there.
static inline uint32_t pool_settle(ConstantPool *pool, uint32_t index, uint32_t slot) {
  uint32_t found = 0;
  return compare_exchange(&pool->slots[index], &found, slot) ? slot : found;
}

// Leaf. A slot's value that stands for the pending exception, or 0 if that is not a LinkageError: resolution
// may then be tried again.
uint32_t failure_record(Thread *t, const ConstantPool *pool);
// Throws an error like the recorded one, unless the thread is NULL.
bool failure_throw(Thread *t, uint32_t slot);
// Settles an entry with the result of resolving it, or for NULL with the pending exception. Returns the
// result of whichever thread came first, or NULL with its error pending.
void *pool_settle_result(Thread *t, ConstantPool *pool, uint32_t index, const void *result);
