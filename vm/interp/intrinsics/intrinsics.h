// C versions of hot library methods. The interpreter runs them in place of the bytecode, and compiled code
// calls those that loop. They handle the common case only: whatever would throw, or is rare, is left to the
// method itself.
#pragma once

#include "vm/classes/member.h"

// A leaf. `args` are numbered as a frame's slots. Returns false, having changed nothing that matters, to have
// the bytecode run.
typedef bool (*Intrinsic)(const Value *args, Value *result);

typedef enum IntrinsicKind {
  INTRINSIC_SMALL,  // A compiler does better with the bytecode.
  INTRINSIC_READS,  // Worth a call from compiled code. Reads nothing but its arguments and their elements.
  INTRINSIC_WRITES, // The same, and changes elements of its arguments.
  // Like READS, but never declines. Its result may differ from the bytecode's in the last place, so it is
  // used even while a debugger steps or records.
  INTRINSIC_ALWAYS,
} IntrinsicKind;

typedef struct IntrinsicEntry {
  const char *holder, *name, *descriptor;
  Intrinsic function;
  IntrinsicKind kind;
} IntrinsicEntry;

// Thread-safe. NULL for most methods.
const IntrinsicEntry *intrinsic_for(const Method *method);
