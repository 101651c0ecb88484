// What the two halves of loop optimisation share. The insertion point is the block before the loop.
#pragma once

#include "vm/jit/ir/values.h"

typedef struct LoopPass {
  Graph *graph;
  const Loop *loop;
  FrameState *entry_state; // Made when first needed.
  bool *is_passed;         // By node: guards that come before the node at hand, and stay in the loop.
} LoopPass;

static inline bool is_invariant(const LoopPass *pass, const Node *value) {
  return !value || !loop_contains(pass->loop, value->block);
}
// Whether the fact is established within the loop, before this node.
bool fact_holds_in_loop(const LoopPass *pass, const Fact *fact, const Node *node);
bool runs_every_time(const Loop *loop, const Block *block);
Origin loop_origin(const LoopPass *pass, Failure failure);
// Makes a guard, which has been appended at the insertion point, resume before the loop.
void guard_loop_entry(LoopPass *pass, Node *guard, Failure failure);

// Replaces a guard on a linear function of the loop's counter by one on its first and last values.
bool remove_range_check(LoopPass *pass, Node *guard);
