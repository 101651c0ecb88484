// Integers are computed as longs and floats as doubles, and then narrowed, which gives Java's results.
#include "vm/debug/core/arithmetic.h"

#include <math.h>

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

// JLS 5.1.3.
static int64_t saturate(double real, int64_t least, int64_t most) {
  if (isnan(real)) return 0;
  if (real <= (double)least) return least;
  return real >= (double)most ? most : (int64_t)real;
}

static HeldValue from_real(BasicType type, double real) {
  switch (type) {
  case TYPE_FLOAT: return (HeldValue){type, .primitive = float_value((float)real)};
  case TYPE_DOUBLE: return (HeldValue){type, .primitive = double_value(real)};
  case TYPE_LONG: return from_integer(type, saturate(real, INT64_MIN, INT64_MAX));
  default: return from_integer(type, saturate(real, INT32_MIN, INT32_MAX));
  }
}

HeldValue arithmetic_negate(const HeldValue *operand) {
  BasicType type = type_on_stack(operand->type);
  return is_real(type) ? from_real(type, -real_of(operand)) : from_integer(type, -integer_of(operand));
}

HeldValue arithmetic_convert(const HeldValue *operand, BasicType type) {
  return is_real(operand->type) ? from_real(type, real_of(operand)) : from_integer(type, integer_of(operand));
}

static inline HeldValue compare(JdwpOperation code, bool less, bool equal, bool greater) {
  switch (code) {
  case JDWP_OP_EQUAL: return from_integer(TYPE_BOOLEAN, equal);
  case JDWP_OP_NOT_EQUAL: return from_integer(TYPE_BOOLEAN, !equal);
  case JDWP_OP_LESS: return from_integer(TYPE_BOOLEAN, less);
  case JDWP_OP_LESS_OR_EQUAL: return from_integer(TYPE_BOOLEAN, less || equal);
  case JDWP_OP_GREATER: return from_integer(TYPE_BOOLEAN, greater);
  default: return from_integer(TYPE_BOOLEAN, greater || equal);
  }
}

static HeldValue apply_to_reals(JdwpOperation code, BasicType type, double a, double b) {
  switch (code) {
  case JDWP_OP_ADD: return from_real(type, a + b);
  case JDWP_OP_SUBTRACT: return from_real(type, a - b);
  case JDWP_OP_MULTIPLY: return from_real(type, a * b);
  case JDWP_OP_DIVIDE: return from_real(type, a / b);
  case JDWP_OP_REMAINDER: return from_real(type, fmod(a, b));
  default: return compare(code, (a < b), a == b, (a > b));
  }
}

static HeldValue apply_to_integers(JdwpOperation code, BasicType type, int64_t a, int64_t b) {
  uint32_t distance = b & (type == TYPE_LONG ? 63 : 31);
  uint64_t bits = type == TYPE_LONG ? (uint64_t)a : (uint32_t)a;
  switch (code) {
  case JDWP_OP_ADD: return from_integer(type, a + b);
  case JDWP_OP_SUBTRACT: return from_integer(type, a - b);
  case JDWP_OP_MULTIPLY: return from_integer(type, a * b);
  case JDWP_OP_DIVIDE: return from_integer(type, b == -1 ? -a : a / b);
  case JDWP_OP_REMAINDER: return from_integer(type, b == -1 ? 0 : a % b);
  case JDWP_OP_AND: return from_integer(type, a & b);
  case JDWP_OP_OR: return from_integer(type, a | b);
  case JDWP_OP_XOR: return from_integer(type, a ^ b);
  case JDWP_OP_SHIFT_LEFT: return from_integer(type, (int64_t)(bits << distance));
  case JDWP_OP_SHIFT_RIGHT: return from_integer(type, a >> distance);
  case JDWP_OP_SHIFT_RIGHT_UNSIGNED: return from_integer(type, (int64_t)(bits >> distance));
  default: return compare(code, (a < b), a == b, (a > b));
  }
}

static bool types_suit(JdwpOperation code, BasicType left, BasicType right) {
  bool integers = (left == TYPE_INT || left == TYPE_LONG) && (right == TYPE_INT || right == TYPE_LONG);
  if (code >= JDWP_OP_SHIFT_LEFT && code <= JDWP_OP_SHIFT_RIGHT_UNSIGNED) return integers;
  if (left != right || left == TYPE_VOID) return false;
  if (code >= JDWP_OP_AND && code <= JDWP_OP_XOR) return integers;
  return left != TYPE_REF || code == JDWP_OP_EQUAL || code == JDWP_OP_NOT_EQUAL;
}

static HeldValue failure(ArithmeticFailure why) {
  return (HeldValue){TYPE_VOID, .primitive = int_value(why)};
}

HeldValue arithmetic_apply(JdwpOperation code, const HeldValue *left, const HeldValue *right) {
  BasicType type = type_on_stack(left->type);
  if (!types_suit(code, type, type_on_stack(right->type))) return failure(ARITHMETIC_WRONG_TYPES);
  if (type == TYPE_REF)
    return compare(code, false, handle_get(left->object) == handle_get(right->object), false);
  if (is_real(type)) return apply_to_reals(code, type, real_of(left), real_of(right));
  int64_t b = integer_of(right);
  if (!b && (code == JDWP_OP_DIVIDE || code == JDWP_OP_REMAINDER)) return failure(ARITHMETIC_ZERO_DIVISOR);
  bool booleans = left->type == TYPE_BOOLEAN && right->type == TYPE_BOOLEAN;
  return apply_to_integers(code, booleans ? TYPE_BOOLEAN : type, integer_of(left), b);
}
