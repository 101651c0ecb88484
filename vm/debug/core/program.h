// Runs the small stack programs that a debugger compiles from conditions and logged expressions
// (common/jdwp_vendor.h). Types are checked as they run, so any sequence of operations is safe; jumps go
// forwards, so every program ends.
#pragma once

#include "common/jdwp_vendor.h"
#include "vm/debug/core/threads.h"
#include "vm/debug/core/values.h"

typedef struct Operation {
  JdwpOperation code;
  BasicType type;
  uint32_t index;     // A slot, or the operation to jump to.
  HeldValue constant; // Kept. For an operation that names a class, its mirror.
  Class *cls;
  Field *field;
  Method *method;
} Operation;

typedef VEC(Operation) Program;

void program_destroy(Program *program);

// Runs in the top frame of `subject`, which is the current thread or shows the recorded past. Returns NULL,
// or else why it failed. Safepoints only for the operations that box or invoke.
const char *program_run(Thread *t, DebugThread *subject, const Program *program, HeldValue *result);
