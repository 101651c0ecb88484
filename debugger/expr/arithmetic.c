#include "debugger/expr/arithmetic.h"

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

Value primitive_convert(Value value, uint8_t tag) {
  bool from_real = tag_is_real(value.tag);
  if (tag == JDWP_TAG_DOUBLE) return value_real(tag, from_real ? value.real : (double)value.integer);
  if (tag == JDWP_TAG_FLOAT) return value_real(tag, from_real ? (float)value.real : (float)value.integer);
  if (!from_real) return value_from_bits(tag, value.integer);
  return value_from_bits(tag, real_to_integer(value.real, tag == JDWP_TAG_LONG));
}

Value primitive_unary(JdwpOperation operation, Value operand) {
  if (operation == JDWP_OP_NOT) return value_boolean(!operand.integer);
  if (operation != JDWP_OP_NEGATE) return operand;
  return tag_is_real(operand.tag) ? value_real(operand.tag, -operand.real)
                                  : value_from_bits(operand.tag, -(uint64_t)operand.integer);
}

bool primitive_binary(JdwpOperation operation, Value left, Value right, Value *result) {
  if (tag_is_real(left.tag)) {
    double a = left.real, b = right.real;
    *result = operation_compares(operation)
                  ? value_boolean(comparison_holds(operation, (a < b), a == b, (a > b)))
                  : primitive_convert(value_real(JDWP_TAG_DOUBLE, compute_real(operation, a, b)), left.tag);
    return true;
  }
  int64_t a = left.integer, b = right.integer;
  if (!b && operation_divides(operation)) return false;
  *result = operation_compares(operation)
                ? value_boolean(comparison_holds(operation, (a < b), a == b, (a > b)))
                : value_from_bits(left.tag, compute_integer(operation, a, b, left.tag == JDWP_TAG_LONG));
  return true;
}
