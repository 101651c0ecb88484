#include "debugger/expr/arithmetic.h"

#include <math.h>

bool tag_is_integral(uint8_t tag) { return tag && strchr("BCSIJ", tag); }

bool tag_widens_to(uint8_t from, uint8_t to) {
  static const char BY_WIDTH[] = "BSIJFD";
  if (from == to) return true;
  if (!tag_is_numeric(from) || !tag_is_numeric(to) || to == JDWP_TAG_CHAR) return false;
  return strchr(BY_WIDTH, from == JDWP_TAG_CHAR ? JDWP_TAG_SHORT : from) < strchr(BY_WIDTH, to);
}

uint8_t tag_promote(uint8_t a, uint8_t b) {
  for (const uint8_t *tag = (const uint8_t *)"DFJ"; *tag; tag++)
    if (a == *tag || b == *tag) return *tag;
  return JDWP_TAG_INT;
}

// JLS 5.1.3: towards zero, saturating, and NaN becomes 0.
static int64_t truncate_real(double real, int64_t least, int64_t most) {
  if (isnan(real)) return 0;
  return real <= (double)least ? least : real >= (double)most ? most : (int64_t)real;
}

Value primitive_convert(Value value, uint8_t tag) {
  bool from_real = tag_is_real(value.tag);
  if (tag == JDWP_TAG_DOUBLE) return value_real(tag, from_real ? value.real : (double)value.integer);
  if (tag == JDWP_TAG_FLOAT) return value_real(tag, from_real ? (float)value.real : (float)value.integer);
  if (!from_real) return value_from_bits(tag, value.integer);
  return value_from_bits(tag, tag == JDWP_TAG_LONG ? truncate_real(value.real, INT64_MIN, INT64_MAX)
                                                   : truncate_real(value.real, INT32_MIN, INT32_MAX));
}

Value primitive_unary(JdwpOperation operation, Value operand) {
  if (operation == JDWP_OP_NOT) return value_boolean(!operand.integer);
  if (operation != JDWP_OP_NEGATE) return operand;
  return tag_is_real(operand.tag) ? value_real(operand.tag, -operand.real)
                                  : value_from_bits(operand.tag, -(uint64_t)operand.integer);
}

// With NaN, none of the three holds.
static bool compare(JdwpOperation operation, bool less, bool equal, bool greater) {
  switch (operation) {
  case JDWP_OP_EQUAL: return equal;
  case JDWP_OP_NOT_EQUAL: return !equal;
  case JDWP_OP_LESS: return less;
  case JDWP_OP_LESS_OR_EQUAL: return less || equal;
  case JDWP_OP_GREATER: return greater;
  default: return greater || equal;
  }
}

// A double has enough digits that rounding this to float gives the float operation's own result.
static double real_binary(JdwpOperation operation, double a, double b) {
  switch (operation) {
  case JDWP_OP_ADD: return a + b;
  case JDWP_OP_SUBTRACT: return a - b;
  case JDWP_OP_MULTIPLY: return a * b;
  case JDWP_OP_DIVIDE: return a / b;
  default: return fmod(a, b);
  }
}

static uint64_t integer_binary(JdwpOperation operation, Value left, int64_t b) {
  int64_t a = left.integer;
  int distance = (int)(b & (left.tag == JDWP_TAG_LONG ? 63 : 31));
  switch (operation) {
  case JDWP_OP_ADD: return (uint64_t)a + b;
  case JDWP_OP_SUBTRACT: return (uint64_t)a - b;
  case JDWP_OP_MULTIPLY: return (uint64_t)a * b;
  case JDWP_OP_DIVIDE: return b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
  case JDWP_OP_REMAINDER: return b == -1 ? 0 : a % b;
  case JDWP_OP_AND: return a & b;
  case JDWP_OP_OR: return a | b;
  case JDWP_OP_XOR: return a ^ b;
  case JDWP_OP_SHIFT_LEFT: return (uint64_t)a << distance;
  case JDWP_OP_SHIFT_RIGHT: return a >> distance;
  default: return value_bits(left) >> distance;
  }
}

bool primitive_binary(JdwpOperation operation, Value left, Value right, Value *result) {
  if (tag_is_real(left.tag)) {
    double a = left.real, b = right.real;
    *result = operation_compares(operation)
                  ? value_boolean(compare(operation, a<b, a == b, a> b))
                  : primitive_convert(value_real(JDWP_TAG_DOUBLE, real_binary(operation, a, b)), left.tag);
    return true;
  }
  int64_t a = left.integer, b = right.integer;
  if (!b && (operation == JDWP_OP_DIVIDE || operation == JDWP_OP_REMAINDER)) return false;
  *result = operation_compares(operation) ? value_boolean(compare(operation, a<b, a == b, a> b))
                                          : value_from_bits(left.tag, integer_binary(operation, left, b));
  return true;
}
