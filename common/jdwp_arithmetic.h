// What Java's operators compute, for the two evaluators of a debugger's expressions: cjdb's own, and that in
// the VM. Integers are computed as longs and floats as doubles; narrowing the result then gives Java's.
#pragma once

#include "common/jdwp_vendor.h"

#include <math.h>

static inline bool operation_is_shift(JdwpOperation operation) {
  return operation >= JDWP_OP_SHIFT_LEFT && operation <= JDWP_OP_SHIFT_RIGHT_UNSIGNED;
}
static inline bool operation_is_bitwise(JdwpOperation operation) {
  return operation >= JDWP_OP_AND && operation <= JDWP_OP_XOR;
}
static inline bool operation_divides(JdwpOperation operation) {
  return operation == JDWP_OP_DIVIDE || operation == JDWP_OP_REMAINDER;
}
static inline bool operation_is_equality(JdwpOperation operation) {
  return operation == JDWP_OP_EQUAL || operation == JDWP_OP_NOT_EQUAL;
}
static inline bool operation_compares(JdwpOperation operation) {
  return operation >= JDWP_OP_EQUAL && operation <= JDWP_OP_GREATER_OR_EQUAL;
}

// JLS 5.1.3: towards zero, saturating, and NaN becomes 0.
static inline int64_t real_to_integer(double real, bool is_long) {
  int64_t least = is_long ? INT64_MIN : INT32_MIN, most = is_long ? INT64_MAX : INT32_MAX;
  if (isnan(real)) return 0;
  if (real <= (double)least) return least;
  return real >= (double)most ? most : (int64_t)real;
}

// With NaN, none of the three holds.
static inline bool comparison_holds(JdwpOperation operation, bool less, bool equal, bool greater) {
  switch (operation) {
  case JDWP_OP_EQUAL: return equal;
  case JDWP_OP_NOT_EQUAL: return !equal;
  case JDWP_OP_LESS: return less;
  case JDWP_OP_LESS_OR_EQUAL: return less || equal;
  case JDWP_OP_GREATER: return greater;
  default: return greater || equal;
  }
}

// From JDWP_OP_ADD to JDWP_OP_REMAINDER.
static inline double compute_real(JdwpOperation operation, double a, double b) {
  switch (operation) {
  case JDWP_OP_ADD: return a + b;
  case JDWP_OP_SUBTRACT: return a - b;
  case JDWP_OP_MULTIPLY: return a * b;
  case JDWP_OP_DIVIDE: return a / b;
  default: return fmod(a, b);
  }
}

// From JDWP_OP_ADD to JDWP_OP_SHIFT_RIGHT_UNSIGNED. A divisor must not be zero.
static inline int64_t compute_integer(JdwpOperation operation, int64_t a, int64_t b, bool is_long) {
  unsigned distance = b & (is_long ? 63 : 31);
  switch (operation) {
  case JDWP_OP_ADD: return (int64_t)((uint64_t)a + b);
  case JDWP_OP_SUBTRACT: return (int64_t)((uint64_t)a - b);
  case JDWP_OP_MULTIPLY: return (int64_t)((uint64_t)a * b);
  case JDWP_OP_DIVIDE: return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
  case JDWP_OP_REMAINDER: return b == -1 ? 0 : a % b;
  case JDWP_OP_AND: return a & b;
  case JDWP_OP_OR: return a | b;
  case JDWP_OP_XOR: return a ^ b;
  case JDWP_OP_SHIFT_LEFT: return (int64_t)((uint64_t)a << distance);
  case JDWP_OP_SHIFT_RIGHT: return a >> distance;
  default: return (int64_t)((is_long ? (uint64_t)a : (uint32_t)a) >> distance);
  }
}
