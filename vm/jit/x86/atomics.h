// Atomic updates and fences, each with a plain form for a thread that runs solo (runtime/solo.h).
#pragma once

#include "vm/jit/ir/graph.h"
#include "vm/jit/x86/assembler.h"

// `op` is NODE_COMPARE_EXCHANGE, NODE_EXCHANGE or NODE_FETCH_ADD. The first stores `other` if it finds RAX,
// and then sets the zero flag; the rest take their operand in RAX and may destroy `other`. All leave in RAX
// what they found.
typedef struct Atomic {
  NodeOp op;
  uint32_t size;
  Operand place;
  Reg other;
} Atomic;

// One instruction, for memory that any other code may share.
void emit_locked(Assembler *a, Atomic atomic);
void emit_atomic_in_heap(Assembler *a, Atomic atomic);
void emit_fence(Assembler *a, Fence fence);
