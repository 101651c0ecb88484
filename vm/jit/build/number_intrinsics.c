// Math, and the bit operations of the boxes.
#include "vm/jit/build/intrinsics.h"
#include "vm/jit/x86/assembler.h"

static Node *argument(const IntrinsicCall *call, uint32_t index) {
  return call->args[(size_t)index * type_slots(call->args[0]->type)];
}

static Node *unary(const IntrinsicCall *call) {
  return value_unary(call->graph, (NodeOp)call->detail, call->method->return_type, call->args[0]);
}

static Node *count_bits(const IntrinsicCall *call) {
  return processor_features().bit_counts ? unary(call) : NULL;
}

static Node *absolute(const IntrinsicCall *call) {
  Graph *g = call->graph;
  Node *x = call->args[0];
  if (type_is_floating(x->type)) return value_unary(g, NODE_ABS, x->type, x);
  return value_select(g, (Test){IF_LT, x, constant_integer(g, x->type, 0)},
                      value_unary(g, NODE_NEG, x->type, x), x);
}

static Node *extreme(const IntrinsicCall *call) {
  Node *a = argument(call, 0), *b = argument(call, 1);
  if (type_is_floating(a->type)) return NULL;
  Node *chosen = value_select(call->graph, (Test){(Relation)call->detail, a, b}, a, b);
  if (chosen == a || chosen == b || chosen->type != TYPE_INT) return chosen;
  if (call->detail == IF_LT)
    chosen->range.high = MIN(a->range.high, b->range.high);
  else
    chosen->range.low = MAX(a->range.low, b->range.low);
  return chosen;
}

static Node *round_to_integer(const IntrinsicCall *call) {
  if (!processor_features().rounding) return NULL;
  return value_intern(call->graph, &(Node){.op = NODE_ROUND,
                                           .type = TYPE_DOUBLE,
                                           .offset = call->detail,
                                           .input_count = 1,
                                           .inputs = (Node *[]){call->args[0]}});
}

static Node *fused_multiply_add(const IntrinsicCall *call) {
  if (!processor_features().fma) return NULL;
  return graph_add(call->graph, NODE_FMA, call->args[0]->type,
                   INPUTS(argument(call, 0), argument(call, 1), argument(call, 2)));
}

static Node *multiply_high(const IntrinsicCall *call) {
  return value_binary(call->graph, NODE_MUL_HIGH, argument(call, 0), argument(call, 1));
}

// Preconditions.checkIndex, which the library's own bounds checks call.
static Node *check_in_range(const IntrinsicCall *call) {
  if (intrinsic_has_failed(call)) return NULL;
  Node *index = argument(call, 0), *length = argument(call, 1);
  intrinsic_guard(call, IF_GE, length, constant_integer(call->graph, length->type, 0));
  intrinsic_guard(call, IF_BELOW, index, length);
  return index;
}

#define MATH "java/lang/Math"
#define BITS_OF(box)                                                                  \
  {box, "bitCount", NULL, count_bits, NODE_BIT_COUNT, false},                         \
      {box, "numberOfLeadingZeros", NULL, count_bits, NODE_LEADING_ZEROS, false},     \
      {box, "numberOfTrailingZeros", NULL, count_bits, NODE_TRAILING_ZEROS, false}, { \
    box, "reverseBytes", NULL, unary, NODE_SWAP_BYTES, true                           \
  }

const JitIntrinsic jit_number_intrinsics[] = {
    {MATH, "abs", NULL, absolute, 0, true},
    {MATH, "min", NULL, extreme, IF_LT, false},
    {MATH, "max", NULL, extreme, IF_GT, false},
    {MATH, "sqrt", NULL, unary, NODE_SQRT, true},
    {"java/lang/StrictMath", "sqrt", NULL, unary, NODE_SQRT, true},
    {MATH, "floor", NULL, round_to_integer, ROUND_DOWN, false},
    {MATH, "ceil", NULL, round_to_integer, ROUND_UP, false},
    {MATH, "rint", NULL, round_to_integer, ROUND_NEAREST, false},
    {MATH, "fma", NULL, fused_multiply_add, 0, false},
    {MATH, "multiplyHigh", NULL, multiply_high, 0, true},
    BITS_OF("java/lang/Integer"),
    BITS_OF("java/lang/Long"),
    {"java/lang/Float", "floatToRawIntBits", NULL, unary, NODE_BIT_CAST, true},
    {"java/lang/Float", "intBitsToFloat", NULL, unary, NODE_BIT_CAST, true},
    {"java/lang/Double", "doubleToRawLongBits", NULL, unary, NODE_BIT_CAST, true},
    {"java/lang/Double", "longBitsToDouble", NULL, unary, NODE_BIT_CAST, true},
    {"jdk/internal/util/Preconditions", "checkIndex", NULL, check_in_range, 0, false},
    {0},
};
