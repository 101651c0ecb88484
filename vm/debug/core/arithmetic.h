// Java's operators on typed values, for a debugger's programs. All are leaves.
#pragma once

#include "common/jdwp_vendor.h"
#include "vm/debug/core/values.h"

static inline bool type_is_numeric(BasicType type) { return type != TYPE_REF && type != TYPE_VOID; }

// These two take numeric values and types, booleans included.
HeldValue arithmetic_negate(const HeldValue *operand);
HeldValue arithmetic_convert(const HeldValue *operand, BasicType type);

typedef enum ArithmeticFailure { ARITHMETIC_WRONG_TYPES, ARITHMETIC_ZERO_DIVISOR } ArithmeticFailure;

// For the binary operations, from JDWP_OP_ADD to JDWP_OP_GREATER_OR_EQUAL. A result of TYPE_VOID holds a
// failure.
HeldValue arithmetic_apply(JdwpOperation code, const HeldValue *left, const HeldValue *right);
