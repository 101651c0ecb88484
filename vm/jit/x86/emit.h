// Turning a finished graph into machine code.
#pragma once

#include "vm/jit/code/code.h"
#include "vm/jit/ir/graph.h"
#include "vm/jit/x86/assembler.h"

// Everything but the cells lies in the graph's arena, or in a buffer that the next compilation reuses.
typedef struct MachineCode {
  Assembler assembler;
  uint32_t frame_bytes, call_count, body_bytes;
  LIST(Site) sites;
  LIST(Fault) faults;
  LIST(uint16_t) descriptions;
  LIST(Value) numbers;
  LIST(Handle) objects; // The caller frees these cells, also if the graph is abandoned.
} MachineCode;

// The graph is clean, ordered and lowered.
void graph_emit(Graph *g, MachineCode *out);
