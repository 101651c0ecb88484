// Bytecode as text, with constants and the names of variables filled in.
#pragma once

#include "debugger/target/flow.h"

typedef struct Instruction {
  uint32_t bci;
  const char *text;
} Instruction;

typedef LIST(Instruction) Instructions;

// For a method of a loaded class.
Instructions disassemble(Method *method, Arena *arena);
