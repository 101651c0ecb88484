// A method's bytecode as a control-flow graph, with its loops and the liveness of its locals.
#pragma once

#include "common/opcodes.h"
#include "vm/jit/ir/bits.h"
#include "vm/jit/ir/graph.h"

// The same exception handlers cover all of a block.
typedef struct FlowBlock {
  uint32_t start_bci, last_bci, end_bci;
  uint32_t order;                      // In reverse postorder.
  LIST(struct FlowBlock *) successors; // Handlers last.
  LIST(struct FlowBlock *) predecessors;
  uint32_t handler_count;
  struct FlowBlock *loop; // The header of the innermost loop, which for a header is the block itself.
  const void *mark;
  // Of a header.
  struct FlowBlock *outer_loop;
  uint64_t *assigned; // The locals that the loop writes.
  bool has_turned;    // As far as the profile shows.
  float trips;        // For each time that it is entered.
} FlowBlock;

typedef struct Flow {
  Method *method;
  FlowBlock **starting_at; // By bci, or NULL.
  FlowBlock **blocks;      // The reachable ones, in order.
  uint32_t block_count;
  uint32_t words;     // In a set of locals.
  uint64_t *live;     // A set for each bci: what is live before the instruction.
  uint64_t *assigned; // The locals that the method writes.
  uint32_t max_locks;
  bool has_loops;
} Flow;

// Returns NULL for a method with subroutines.
Flow *flow_analyse(Arena *arena, Method *method);

static inline const uint64_t *flow_live(const Flow *flow, uint32_t bci) {
  return flow->live + (size_t)bci * flow->words;
}
static inline bool flow_is_header(const FlowBlock *block) { return block->loop == block; }
bool flow_leaves_loop(const FlowBlock *from, const FlowBlock *to);
// The type of a local that is live at the start of the block.
BasicType flow_local_type(Arena *arena, const Flow *flow, FlowBlock *block, uint32_t local);

static inline Bytecode method_decode(const Method *method, uint32_t bci) {
  Bytecode instruction;
  bytecode_decode(method->code, method->code_length, bci, &instruction);
  return instruction;
}

// For the letters of OpcodeInfo's stack effects.
static inline BasicType type_of_effect(char letter) { return letter == 'A' ? TYPE_REF : (BasicType)letter; }
