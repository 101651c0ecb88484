// The body of a NODE_VECTOR_LOOP, which runs many turns of a simple loop at a time.
//
// The node's first input is the number of turns, a multiple of `lanes`. Steps name its other inputs. If the
// loop accumulates a value, that is the node's result.
#pragma once

#include "vm/jit/ir/graph.h"

enum { MOST_VECTOR_STEPS = 14, MOST_VECTOR_ARRAYS = 6, VECTOR_BYTES = 32 };

// One of:
// - PARAMETER: `input` in every lane.
// - PHI: the accumulator, which starts from `input`.
// - JUMP: the loop's counter, which starts from `input`. Step `right` is what each turn adds.
// - LOAD, or STORE of step `left`: at the address `input`.
// - NARROW: step `left` cut to `bits` bits, to be stored, and packed into the first bytes.
// - A shift of step `left` by `right` bits.
// - SELECT: the lesser of two steps if `relation` is IF_LT, else the greater.
// - Other arithmetic on the steps `left` and `right`. Longs that are multiplied have come from ints.
typedef struct VectorStep {
  NodeOp op;
  BasicType type, access;
  Relation relation;
  uint8_t left, right, input, bits;
  bool accumulates; // `left` is the accumulator, which this step updates.
} VectorStep;

typedef struct VectorLoop {
  uint32_t lanes, step_count;
  VectorStep steps[MOST_VECTOR_STEPS];
} VectorLoop;
