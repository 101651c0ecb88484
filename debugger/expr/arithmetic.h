// Java's primitive types: their conversions and operators, with exactly the JVM's results.
#pragma once

#include "common/jdwp_arithmetic.h"
#include "debugger/jdwp/value.h"

bool tag_is_integral(uint8_t tag);
static inline bool tag_is_numeric(uint8_t tag) { return tag_is_integral(tag) || tag_is_real(tag); }
// JLS 5.1.2, or the same type.
bool tag_widens_to(uint8_t from, uint8_t to);
// Binary numeric promotion (JLS 5.6). Promoting with int gives the unary kind.
uint8_t tag_promote(uint8_t a, uint8_t b);

// A cast between primitives.
Value primitive_convert(Value value, uint8_t tag);
Value primitive_unary(JdwpOperation operation, Value operand);
// The operands have one type, except for the distance of a shift. Fails only on an integer division by zero.
bool primitive_binary(JdwpOperation operation, Value left, Value right, Value *result);
