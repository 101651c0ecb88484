// Which instruction produced each value on the operand stack, for explaining a NullPointerException.
#pragma once

#include "common/arena.h"
#include "vm/classes/pool.h"

enum { NO_ORIGIN = -1 };

// The state before one instruction.
typedef struct Origins {
  uint64_t written_locals; // Of the first 64, those stored to on some path to here.
  uint32_t depth;
  int32_t bcis[]; // For each slot of the stack, deepest first; NO_ORIGIN where paths disagree.
} Origins;

// An array by bci, allocated in the arena. Entries are NULL where no reachable instruction starts.
Origins **origins_analyze(Arena *arena, const Method *method);

// `slot` counts from 0 at the top of the stack.
static inline int32_t origin_of(const Origins *origins, uint32_t slot) {
  return origins && slot < origins->depth ? origins->bcis[origins->depth - 1 - slot] : NO_ORIGIN;
}

// How many slots an instruction takes from the stack, not counting those that it only moves.
uint32_t instruction_popped_slots(const Method *method, const Bytecode *instruction);
