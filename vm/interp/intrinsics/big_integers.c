// The inner loops of BigInteger. A magnitude's most significant int comes first; all but the shortest are
// worked on as limbs of 64 bits, the least significant first.
#include "vm/interp/intrinsics/support.h"

// The library divides longer factors itself, and has other code for longer moduli.
enum { MOST_LIMBS = 256, FEWEST_INTS_AS_LIMBS = 6 };

// NOLINTBEGIN(clang-analyzer-core.*): it cannot relate a count of ints to the limbs that they have filled.

// ---- Limbs

static size_t limbs_for(size_t int_count) { return (int_count + 1) / 2; }

static void to_limbs(uint64_t *limbs, const uint32_t *ints, size_t count) {
  for (; count >= 2; count -= 2) *limbs++ = (uint64_t)ints[count - 2] << 32 | ints[count - 1];
  if (count) *limbs = *ints;
}

static void from_limbs(uint32_t *ints, size_t count, const uint64_t *limbs) {
  for (size_t i = 0; i < count; i++) ints[count - 1 - i] = (uint32_t)(limbs[i / 2] >> i % 2 * 32);
}

// The sum of a column of partial products.
typedef struct Column {
  __uint128_t low;
  uint64_t high;
} Column;

static inline void column_add(Column *column, __uint128_t amount) {
  column->high += __builtin_add_overflow(column->low, amount, &column->low);
}

// Adds a[i] * b[index - i] for each i from `first` to before `end`.
static inline void column_add_products(Column *column, size_t index, const uint64_t *a, const uint64_t *b,
                                       size_t first, size_t end) {
#pragma GCC unroll 4
  for (size_t i = first; i < end; i++) column_add(column, (__uint128_t)a[i] * b[index - i]);
}

// Leaves the carry for the next column.
static inline uint64_t column_take_limb(Column *column) {
  uint64_t limb = (uint64_t)column->low;
  *column = (Column){column->low >> 64 | (__uint128_t)column->high << 64, 0};
  return limb;
}

static size_t first_in_column(size_t index, size_t other_count) {
  return index < other_count ? 0 : index + 1 - other_count;
}

static void multiply_limbs(uint64_t *product, const uint64_t *a, size_t a_count, const uint64_t *b,
                           size_t b_count) {
  Column column = {0};
  for (size_t i = 0; i < a_count + b_count; i++) {
    column_add_products(&column, i, a, b, first_in_column(i, b_count), MIN(i + 1, a_count));
    product[i] = column_take_limb(&column);
  }
}

// The products off the diagonal come in equal pairs.
static void square_limbs(uint64_t *product, const uint64_t *a, size_t count) {
  Column column = {0};
  for (size_t i = 0; i < 2 * count; i++) {
    Column half = {0};
    column_add_products(&half, i, a, a, first_in_column(i, count), (i + 1) / 2);
    column_add(&column, half.low);
    column_add(&column, half.low);
    column.high += 2 * half.high;
    if (i % 2 == 0) column_add(&column, (__uint128_t)a[i / 2] * a[i / 2]);
    product[i] = column_take_limb(&column);
  }
}

static void multiply_as_limbs(uint64_t *product, const uint32_t *x, size_t x_count, const uint32_t *y,
                              size_t y_count) {
  uint64_t a[MOST_LIMBS], b[MOST_LIMBS];
  to_limbs(a, x, x_count);
  if (x == y && x_count == y_count) {
    square_limbs(product, a, limbs_for(x_count));
    return;
  }
  to_limbs(b, y, y_count);
  multiply_limbs(product, a, limbs_for(x_count), b, limbs_for(y_count));
}

// ---- Products

// Adds in[0..count) * factor to out[0..count), and returns the carry.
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
  if (x_count > y_count) return multiply_into(result, product, y, y_count, x, x_count);
  if (x_count >= FEWEST_INTS_AS_LIMBS && limbs_for(y_count) <= MOST_LIMBS) {
    uint64_t limbs[2 * MOST_LIMBS];
    multiply_as_limbs(limbs, left, x_count, right, y_count);
    from_limbs(out, x_count + y_count, limbs);
  } else {
    memset(out + x_count, 0, y_count * sizeof *out);
    for (int64_t i = x_count - 1; i >= 0; i--) out[i] = multiply_add(out + i + 1, right, y_count, left[i]);
  }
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

// ---- Modular products (Montgomery, 1985)

static bool limbs_are_below(const uint64_t *a, const uint64_t *b, size_t count) {
  while (count && a[count - 1] == b[count - 1]) count--;
  return count && a[count - 1] < b[count - 1];
}

// Returns the borrow.
static bool subtract_limbs(uint64_t *a, const uint64_t *b, size_t count) {
  bool borrow = false;
  for (size_t i = 0; i < count; i++) {
    __uint128_t difference = (__uint128_t)a[i] - b[i] - borrow;
    a[i] = (uint64_t)difference;
    borrow = difference >> 64;
  }
  return borrow;
}

// Adds the multiple of the modulus that clears the lower half of `wide`. The result is the upper half.
// `inverse` times the modulus is -1 in the lowest limb.
static const uint64_t *reduce(uint64_t *wide, const uint64_t *modulus, size_t count, uint64_t inverse) {
  uint64_t *factor = wide, *upper = wide + count;
  Column column = {0};
  for (size_t i = 0; i < count; i++) {
    column_add(&column, wide[i]);
    column_add_products(&column, i, factor, modulus, 0, i);
    factor[i] = (uint64_t)column.low * inverse;
    column_add(&column, (__uint128_t)factor[i] * modulus[0]);
    column_take_limb(&column);
  }
  for (size_t i = count; i < 2 * count; i++) {
    column_add(&column, wide[i]);
    column_add_products(&column, i, factor, modulus, first_in_column(i, count), count);
    wide[i] = column_take_limb(&column);
  }
  for (uint64_t carry = column_take_limb(&column); carry || !limbs_are_below(upper, modulus, count);)
    carry -= subtract_limbs(upper, modulus, count);
  return upper;
}

// `rest` is (modulus, count, inverse, product).
static bool multiply_modular(Value *result, const Object *x, const Object *y, const Value *rest) {
  int64_t count = rest[1].i;
  const uint32_t *left = array_span(x, 2, 0, count), *right = array_span(y, 2, 0, count),
                 *modulus_ints = array_span(rest[0].ref, 2, 0, count);
  uint32_t *out = array_span(rest[4].ref, 2, 0, count);
  if (!left || !right || !modulus_ints || !out || !count || count % 2 || limbs_for(count) > MOST_LIMBS)
    return false;
  uint64_t wide[2 * MOST_LIMBS], modulus[MOST_LIMBS];
  multiply_as_limbs(wide, left, count, right, count);
  to_limbs(modulus, modulus_ints, count);
  from_limbs(out, count, reduce(wide, modulus, limbs_for(count), rest[2].j));
  return give(result, rest[4]);
}

INTRINSIC(big_multiply_modular) { return multiply_modular(result, args[0].ref, args[1].ref, args + 2); }
INTRINSIC(big_square_modular) { return multiply_modular(result, args[0].ref, args[0].ref, args + 1); }

// NOLINTEND(clang-analyzer-core.*)

#define BIG_INTEGER "java/math/BigInteger"

const IntrinsicEntry big_integer_intrinsics[] = {
    {BIG_INTEGER, "implMulAdd", "([I[IIII)I", big_multiply_add, INTRINSIC_WRITES},
    {BIG_INTEGER, "implMultiplyToLen", "([II[II[I)[I", big_multiply, INTRINSIC_WRITES},
    {BIG_INTEGER, "implSquareToLen", "([II[II)[I", big_square, INTRINSIC_WRITES},
    {BIG_INTEGER, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", big_multiply_modular, INTRINSIC_WRITES},
    {BIG_INTEGER, "implMontgomerySquare", "([I[IIJ[I)[I", big_square_modular, INTRINSIC_WRITES},
    {0},
};
