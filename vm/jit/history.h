// What the compiler remembers about a method from one compilation to the next. It lives as long as the class.
#pragma once

#include "vm/classes/class.h"

// The ways in which compiled code can have been too hopeful at a bytecode.
typedef enum __attribute__((packed)) Failure {
  FAILED_NOTHING = 0, // The code had not run yet. Running it changes what the compiler sees.
  FAILED_CHECK = 1,   // The instruction threw.
  FAILED_GUESS = 2,   // A branch, a receiver's class or an intrinsic's operand was not as expected.
  // A guard that had been moved before the loop at this bytecode.
  FAILED_HOISTING = 4,
  FAILED_HOISTING_AGAIN = 8,
  FAILED_RANGE = 16,
  FAILED_ALIASING = 32,
  FAILED_BREAKPOINT = 64, // No failure: a debugger has set a trap there.
} Failure;

// What is blamed when a guard fails.
typedef struct Origin {
  Method *method;
  uint16_t bci;
  Failure failure;
} Origin;

typedef struct MethodJit {
  struct CompiledCode *code;      // What compiled_entry enters, or NULL.
  struct CompiledCode *loop_code; // For on-stack replacement; chained by CompiledCode.next_loop.
  const struct JitIntrinsic *intrinsic;
  const uint8_t *failed_body; // The bytecode that `failures` is about, since a method may be redefined.
  uint8_t *failures;          // Failure bits by bci.
  uint16_t compilations;
  uint16_t native_calls; // From compiled code through the interpreter.
  bool intrinsic_known;
  bool queued, loop_queued;
  bool uncompilable, loops_uncompilable;
  bool is_never_inlined, inlines_nothing; // After a compilation that failed.
  bool is_busy;                           // Samples have shown it to be worth all the inlining there is.
  bool has_busy_trap;                     // A debugger's trap is met so often that the interpreter is faster.
  bool assumed_final;                     // Some code may rely on nothing overriding it.
} MethodJit;

// All are thread-safe leaves.
// Whether a debugger may look at locals that the program no longer needs.
bool debugger_is_present(void);
// Whether a debugger's traps keep the method in the interpreter.
bool method_is_held_back(const Method *method);
MethodJit *method_history(Method *method);
void history_record(Origin origin);
bool history_has_failed(Origin origin);
