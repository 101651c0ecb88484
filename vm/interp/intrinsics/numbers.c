// Math and bit operations.
#include "vm/interp/intrinsics/support.h"

#include <math.h>

#define PURE(name, type, expression) \
  INTRINSIC(name) { return give(result, type##_value(expression)); }
PURE(int_leading_zeros, int, args[0].i ? __builtin_clz(args[0].i) : 32)
PURE(int_trailing_zeros, int, args[0].i ? __builtin_ctz(args[0].i) : 32)
PURE(int_bit_count, int, __builtin_popcount(args[0].i))
PURE(long_leading_zeros, int, args[0].j ? __builtin_clzll(args[0].j) : 64)
PURE(long_trailing_zeros, int, args[0].j ? __builtin_ctzll(args[0].j) : 64)
PURE(long_bit_count, int, __builtin_popcountll(args[0].j))
PURE(multiply_high, long, (int64_t)((__int128)args[0].j *args[2].j >> 64))
PURE(square_root, double, sqrt(args[0].d))
PURE(round_down, double, floor(args[0].d))
PURE(round_up, double, ceil(args[0].d))
PURE(round_even, double, rint(args[0].d))
PURE(fused_double, double, fma(args[0].d, args[2].d, args[4].d))
PURE(fused_float, float, fmaf(args[0].f, args[1].f, args[2].f))

// Math, unlike StrictMath, may be off by an ulp. The C library is faster than StrictMath's fdlibm, and it
// agrees with HotSpot more often, since both nearly always round correctly. Only its long double functions
// reduce a large angle precisely enough.
#define PERIODIC(function, x) (fabs(x) < 1e8 ? function(x) : (double)function##l(x))
PURE(sine, double, PERIODIC(sin, args[0].d))
PURE(cosine, double, PERIODIC(cos, args[0].d))
PURE(tangent, double, PERIODIC(tan, args[0].d))
PURE(exponential, double, exp(args[0].d))
PURE(logarithm, double, args[0].d < 0 ? NAN : log(args[0].d))

// Programs count on squares and square roots being exact.
static double java_power(double x, double y) {
  if (y == 2) return x * x;
  if (y == 0.5 && x > 0) return sqrt(x);
  return fabs(x) == 1 && !isfinite(y) ? NAN : pow(x, y); // C has 1 for those.
}
PURE(power, double, java_power(args[0].d, args[2].d))

#define MATH "java/lang/Math"

const IntrinsicEntry number_intrinsics[] = {
    {"java/lang/Integer", "numberOfLeadingZeros", "(I)I", int_leading_zeros, INTRINSIC_SMALL},
    {"java/lang/Integer", "numberOfTrailingZeros", "(I)I", int_trailing_zeros, INTRINSIC_SMALL},
    {"java/lang/Integer", "bitCount", "(I)I", int_bit_count, INTRINSIC_SMALL},
    {"java/lang/Long", "numberOfLeadingZeros", "(J)I", long_leading_zeros, INTRINSIC_SMALL},
    {"java/lang/Long", "numberOfTrailingZeros", "(J)I", long_trailing_zeros, INTRINSIC_SMALL},
    {"java/lang/Long", "bitCount", "(J)I", long_bit_count, INTRINSIC_SMALL},
    {MATH, "multiplyHigh", "(JJ)J", multiply_high, INTRINSIC_SMALL},
    {MATH, "sqrt", "(D)D", square_root, INTRINSIC_READS},
    {MATH, "sin", "(D)D", sine, INTRINSIC_ALWAYS},
    {MATH, "cos", "(D)D", cosine, INTRINSIC_ALWAYS},
    {MATH, "tan", "(D)D", tangent, INTRINSIC_ALWAYS},
    {MATH, "exp", "(D)D", exponential, INTRINSIC_ALWAYS},
    {MATH, "log", "(D)D", logarithm, INTRINSIC_ALWAYS},
    {MATH, "pow", "(DD)D", power, INTRINSIC_ALWAYS},
    {MATH, "floor", "(D)D", round_down, INTRINSIC_READS},
    {MATH, "ceil", "(D)D", round_up, INTRINSIC_READS},
    {MATH, "rint", "(D)D", round_even, INTRINSIC_READS},
    {MATH, "fma", "(DDD)D", fused_double, INTRINSIC_READS},
    {MATH, "fma", "(FFF)F", fused_float, INTRINSIC_READS},
    {0},
};
