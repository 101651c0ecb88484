#include "vm/debug/core/arithmetic.h"

#include "common/jdwp_arithmetic.h"

static bool is_real(BasicType type) { return type == TYPE_FLOAT || type == TYPE_DOUBLE; }

static int64_t integer_of(const HeldValue *held) {
  return held->type == TYPE_LONG ? held->primitive.j : held->primitive.i;
}
static double real_of(const HeldValue *held) {
  return held->type == TYPE_DOUBLE ? held->primitive.d : held->primitive.f;
}

static inline HeldValue from_integer(BasicType type, int64_t integer) {
  switch (type) {
  case TYPE_LONG: return (HeldValue){type, .primitive = long_value(integer)};
  case TYPE_FLOAT: return (HeldValue){type, .primitive = float_value((float)integer)};
  case TYPE_DOUBLE: return (HeldValue){type, .primitive = double_value((double)integer)};
  default: return (HeldValue){type, .primitive = value_truncate(type, int_value((int32_t)integer))};
  }
}

static HeldValue from_real(BasicType type, double real) {
  switch (type) {
  case TYPE_FLOAT: return (HeldValue){type, .primitive = float_value((float)real)};
  case TYPE_DOUBLE: return (HeldValue){type, .primitive = double_value(real)};
  default: return from_integer(type, real_to_integer(real, type == TYPE_LONG));
  }
}

HeldValue arithmetic_negate(const HeldValue *operand) {
  BasicType type = type_on_stack(operand->type);
  return is_real(type) ? from_real(type, -real_of(operand)) : from_integer(type, -integer_of(operand));
}

HeldValue arithmetic_convert(const HeldValue *operand, BasicType type) {
  return is_real(operand->type) ? from_real(type, real_of(operand)) : from_integer(type, integer_of(operand));
}

static bool types_suit(JdwpOperation code, BasicType left, BasicType right) {
  bool integers = (left == TYPE_INT || left == TYPE_LONG) && (right == TYPE_INT || right == TYPE_LONG);
  if (operation_is_shift(code)) return integers;
  if (left != right || left == TYPE_VOID) return false;
  if (operation_is_bitwise(code)) return integers;
  return left != TYPE_REF || operation_is_equality(code);
}

static HeldValue failure(ArithmeticFailure why) {
  return (HeldValue){TYPE_VOID, .primitive = int_value(why)};
}

static inline HeldValue compare(JdwpOperation code, bool less, bool equal, bool greater) {
  return from_integer(TYPE_BOOLEAN, comparison_holds(code, less, equal, greater));
}

HeldValue arithmetic_apply(JdwpOperation code, const HeldValue *left, const HeldValue *right) {
  BasicType type = type_on_stack(left->type);
  if (!types_suit(code, type, type_on_stack(right->type))) return failure(ARITHMETIC_WRONG_TYPES);
  if (type == TYPE_REF)
    return compare(code, false, handle_get(left->object) == handle_get(right->object), false);
  if (is_real(type)) {
    double a = real_of(left), b = real_of(right);
    return operation_compares(code) ? compare(code, (a < b), a == b, (a > b))
                                    : from_real(type, compute_real(code, a, b));
  }
  int64_t a = integer_of(left), b = integer_of(right);
  if (operation_compares(code)) return compare(code, (a < b), a == b, (a > b));
  if (!b && operation_divides(code)) return failure(ARITHMETIC_ZERO_DIVISOR);
  bool booleans = left->type == TYPE_BOOLEAN && right->type == TYPE_BOOLEAN;
  return from_integer(booleans ? TYPE_BOOLEAN : type, compute_integer(code, a, b, type == TYPE_LONG));
}
