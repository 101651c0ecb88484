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

// Scripting languages keep their integers in doubles, and the C library takes these apart bit by bit.
static inline double java_drem(double x, double y) {
  if (!(fabs(x) < 0x1p63 && fabs(y) < 0x1p63)) return fmod(x, y);
  int64_t dividend = (int64_t)x, divisor = (int64_t)y;
  bool whole = (double)dividend == x && (double)divisor == y && divisor;
  return whole ? copysign((double)(dividend % divisor), x) : fmod(x, y);
}
static inline float java_frem(float x, float y) { return (float)java_drem(x, y); }

static inline int32_t java_cmpl(double x, double y) { return (x > y) - !(x >= y); }
static inline int32_t java_cmpg(double x, double y) { return !(x <= y) - (x < y); }
