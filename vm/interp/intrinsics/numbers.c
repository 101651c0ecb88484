// Math, bit operations, and the inner loops of BigInteger.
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

// A magnitude's most significant int comes first. Adds in[0..count) * factor to out[0..count), and returns
// the carry.
static uint32_t multiply_add(uint32_t *out, const uint32_t *in, size_t count, uint64_t factor) {
  uint64_t carry = 0;
  for (; count >= 2; count -= 2) {
    uint64_t digit = (uint64_t)in[count - 2] << 32 | in[count - 1],
             sum = (uint64_t)out[count - 2] << 32 | out[count - 1];
    __uint128_t product = (__uint128_t)digit * factor + sum + carry;
    out[count - 1] = (uint32_t)product;
    out[count - 2] = (uint32_t)((uint64_t)product >> 32);
    carry = product >> 64;
  }
  if (!count) return carry;
  carry += *in * factor + *out;
  *out = (uint32_t)carry;
  return carry >> 32;
}

// (out, in, offset from the end of out, count, factor)
INTRINSIC(big_multiply_add) {
  if (!args[0].ref) return false;
  int64_t count = args[3].i;
  uint32_t *out = array_span(args[0].ref, 2, (int64_t)array_length(args[0].ref) - args[2].i - count, count);
  const uint32_t *in = array_span(args[1].ref, 2, 0, count);
  return out && in && args[0].ref != args[1].ref &&
         give_int(result, multiply_add(out, in, count, (uint32_t)args[4].i));
}

static bool multiply_into(Value *result, Object *product, const Object *x, int64_t x_count, const Object *y,
                          int64_t y_count) {
  const uint32_t *left = array_span(x, 2, 0, x_count), *right = array_span(y, 2, 0, y_count);
  uint32_t *out = array_span(product, 2, 0, x_count + y_count);
  if (!left || !right || !out || !x_count || !y_count || product == x || product == y) return false;
  memset(out + x_count, 0, y_count * sizeof *out);
  for (int64_t i = x_count - 1; i >= 0; i--) out[i] = multiply_add(out + i + 1, right, y_count, left[i]);
  return give(result, ref_value(product));
}

// (x, count, y, count, product) and (x, count, product, count)
INTRINSIC(big_multiply) {
  return multiply_into(result, args[4].ref, args[0].ref, args[1].i, args[2].ref, args[3].i);
}
INTRINSIC(big_square) {
  return args[3].i == 2 * args[1].i &&
         multiply_into(result, args[2].ref, args[0].ref, args[1].i, args[0].ref, args[1].i);
}

#define MATH "java/lang/Math"
#define BIG_INTEGER "java/math/BigInteger"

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
    {BIG_INTEGER, "implMulAdd", "([I[IIII)I", big_multiply_add, INTRINSIC_WRITES},
    {BIG_INTEGER, "implMultiplyToLen", "([II[II[I)[I", big_multiply, INTRINSIC_WRITES},
    {BIG_INTEGER, "implSquareToLen", "([II[II)[I", big_square, INTRINSIC_WRITES},
    {0},
};
