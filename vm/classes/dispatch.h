// Selecting the method that a virtual or interface call runs (JVMS 5.4.6).
#pragma once

#include "vm/classes/class.h"

// Whether a call of `resolved` runs that very method, whatever the receiver.
static inline bool method_binds_statically(const Method *resolved) {
  return (resolved->access & (ACC_PRIVATE | ACC_FINAL | ACC_STATIC)) ||
         (resolved->holder->access & ACC_FINAL) || resolved->name->text[0] == '<';
}

static inline uint32_t itable_home(const Method *resolved) {
  return (uint32_t)(uintptr_t)resolved * 0x9e3779b1U >> 16;
}

// Leaf. Returns NULL unless this class has selected for this interface method before.
static inline Method *itable_lookup(const Class *receiver, const Method *resolved) {
  const Itable *table = load_acquire(&receiver->itable);
  for (uint32_t at = itable_home(resolved);; at++) {
    uint64_t entry = load_acquire(&table->entries[at & table->mask]);
    if (LIKELY((uint32_t)entry == (uintptr_t)resolved) || !entry) return (Method *)(entry >> 32);
  }
}

// Selects for any resolved instance method, filling the itable. Never returns an abstract method. Throws
// AbstractMethodError, IllegalAccessError, or IncompatibleClassChangeError (conflicting defaults, or a
// receiver that does not implement the method's interface). Safepoints only when it throws.
Method *method_select(Thread *t, Class *receiver, Method *resolved);
// Leaf. The same, but returns NULL instead of throwing. Any thread may call it.
Method *method_try_select(Class *receiver, Method *resolved);

// Leaves. The table of a class that has selected nothing yet.
Itable *itable_empty(void);
// Among the maximally specific superinterface methods (JVMS 5.4.3.3), one that is not abstract if there is
// any, and a second such if they conflict. Both are NULL if no superinterface declares the method.
typedef struct InterfaceMatch {
  Method *method, *rival;
} InterfaceMatch;
InterfaceMatch method_most_specific(const Class *cls, const Symbol *name, const Symbol *descriptor);
// Not a leaf.
bool throw_conflicting_defaults(Thread *t, InterfaceMatch match);
