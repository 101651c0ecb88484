// The arithmetic on which Java and C disagree. The VM is compiled with wrapping signed integers.
#pragma once

#include "common/base.h"

#include <math.h>

// The divisor is not zero. The most negative number divided by -1 would trap.
static inline int32_t java_idiv(int32_t x, int32_t y) { return y == -1 ? -x : x / y; }
static inline int32_t java_irem(int32_t x, int32_t y) { return y == -1 ? 0 : x % y; }
static inline int64_t java_ldiv(int64_t x, int64_t y) { return y == -1 ? -x : x / y; }
static inline int64_t java_lrem(int64_t x, int64_t y) { return y == -1 ? 0 : x % y; }

// A float widens to double exactly, so these serve both.
static inline int32_t java_d2i(double x) {
  if (LIKELY(x > INT32_MIN && x < INT32_MAX)) return (int32_t)x;
  return __builtin_isnan(x) ? 0 : x < 0 ? INT32_MIN : INT32_MAX;
}

static inline int64_t java_d2l(double x) {
  if (LIKELY(x > -0x1p63 && x < 0x1p63)) return (int64_t)x;
  return __builtin_isnan(x) ? 0 : x < 0 ? INT64_MIN : INT64_MAX;
}

// The C library takes its operands apart bit by bit. A quotient that fits a double is at most one too large
// once rounded, and what it leaves over is exact.
static inline double java_drem(double x, double y) {
  double dividend = fabs(x), divisor = fabs(y), quotient = dividend / divisor;
  if (!(quotient < 0x1p53 && divisor < INFINITY)) return fmod(x, y);
  double rest = fma(-(double)(int64_t)quotient, divisor, dividend);
  return copysign(rest < 0 ? rest + divisor : rest, x);
}
static inline float java_frem(float x, float y) { return (float)java_drem(x, y); }

static inline int32_t java_cmpl(double x, double y) { return (x > y) - !(x >= y); }
static inline int32_t java_cmpg(double x, double y) { return !(x <= y) - (x < y); }
