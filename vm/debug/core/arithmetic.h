// Java's operators on typed values, for a debugger's programs. All are leaves.
#pragma once

#include "common/jdwp_vendor.h"
#include "vm/debug/core/values.h"

static inline bool type_is_numeric(BasicType type) { return type != TYPE_REF && type != TYPE_VOID; }

// These two take numeric values and types, booleans included.
HeldValue arithmetic_negate(HeldValue operand);
HeldValue arithmetic_convert(HeldValue operand, BasicType type);

typedef enum ArithmeticOutcome {
  ARITHMETIC_DONE,
  ARITHMETIC_WRONG_TYPES,
  ARITHMETIC_ZERO_DIVISOR
} ArithmeticOutcome;

// For the binary operations, from JDWP_OP_ADD to JDWP_OP_GREATER_OR_EQUAL.
ArithmeticOutcome arithmetic_apply(JdwpOperation code, HeldValue left, HeldValue right, HeldValue *result);
