// The few routines in machine code through which compiled code is entered and left.
#pragma once

#include "vm/classes/class.h"

typedef struct Stubs {
  // From C, whose activation is the thread's newest. Reads at least REGISTER_ARGUMENTS slots.
  Value (*enter)(Thread *t, Method *method, const Value *slots, const void *code, size_t slot_count);
  const uint8_t *entered; // Where such code returns to.

  // The rest are for compiled code.
  const uint8_t *interpret;    // Stands in for the code of the Method in RAX.
  const uint8_t *call_builtin; // The function is in RAX, and all arguments are on the stack.
  const uint8_t *unwind;       // With an exception pending.
  const uint8_t *slow_path;    // Does what its Site says. Saves all registers.
  const uint8_t *deoptimize;   // Takes the place of a return address.
  // These three take an object or class in SCRATCH. The first two destroy RAX and R10.
  const uint8_t *lock; // Sets the zero flag if it succeeds.
  const uint8_t *unlock;
  const uint8_t *is_subtype; // Of the class that was pushed, which it pops. Sets the zero flag if so.
} Stubs;

extern Stubs stubs;

enum { STUBS_BYTES = 4096 };
void stubs_generate(uint8_t *memory);
// The compiled_entry of a method without code. It jumps to stubs.interpret, but exists from the start.
void interpreted_entry(void);

// Where in Class.secondary_cache a class remembers this supertype.
static inline uint32_t secondary_cache_index(const Class *target) {
  return (uint32_t)__builtin_ctzll(class_secondary_bit(target)) % SECONDARY_CACHE_SIZE;
}
