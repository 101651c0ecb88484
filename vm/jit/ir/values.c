#include "vm/jit/ir/values.h"

#include "common/map.h"

#include <math.h>

// ---- Value numbering

static uint32_t hash_node(const Node *node) {
  uint64_t hash = node->op + ((uint64_t)node->offset << 8) + node->constant.bits * 31;
  for (uint32_t i = 0; i < node->input_count; i++) hash = hash * 127 + (uintptr_t)node->inputs[i];
  return hash_u64(hash) % VALUE_TABLE_SIZE;
}

static bool nodes_equal(const Node *a, const Node *b) {
  if (a->op != b->op || a->constant.bits != b->constant.bits || a->type != b->type ||
      a->offset != b->offset || a->access != b->access || a->relation != b->relation ||
      a->input_count != b->input_count)
    return false;
  for (uint32_t i = 0; i < a->input_count; i++)
    if (a->inputs[i] != b->inputs[i]) return false;
  return true;
}

Node *value_intern(Graph *g, const Node *shape) {
  Node **chain = &g->values[hash_node(shape)];
  for (Node *node = *chain; node; node = node->same_hash)
    if (nodes_equal(node, shape) && (node_is_constant(node) || (node->block && node->block->dominates)))
      return node;

  Node *node = node_new(g, shape->op, shape->type, shape->input_count, shape->inputs);
  node->access = shape->access;
  node->relation = shape->relation;
  node->shift = shape->shift;
  node->flags = shape->flags;
  node->offset = shape->offset;
  node->constant = shape->constant;
  if (shape->block && node->type == TYPE_INT) node->range = shape->range;
  node->same_hash = *chain;
  if (!node_is_constant(node)) block_append(g->block, node);
  return *chain = node;
}

Node *constant_number(Graph *g, BasicType type, Value value) {
  if (!type_is_wide(type)) value = int_value(value.i);
  Node *node = value_intern(g, &(Node){.op = NODE_CONSTANT, .type = type, .constant = value});
  if (type == TYPE_INT) node->range = (Range){value.i, value.i};
  return node;
}

Node *constant_object(Graph *g, Object *object) {
  Node *node = value_intern(g, &(Node){.op = NODE_CONSTANT, .type = TYPE_REF, .constant.ref = object});
  if (object) node_set_type(node, (ObjectType){object_class(object), true, true});
  return node;
}

// ---- Arithmetic

static uint32_t bit_width(BasicType type) { return type == TYPE_INT ? 32 : 64; }
static bool is_shift(NodeOp op) { return op >= NODE_SHL && op <= NODE_ROTATE_LEFT; }

static int64_t evaluate_integers(NodeOp op, BasicType type, int64_t a, int64_t b) {
  uint32_t width = bit_width(type), count = b & (width - 1);
  uint64_t bits = type == TYPE_INT ? (uint32_t)a : (uint64_t)a;
  switch (op) {
  case NODE_ADD: return a + b;
  case NODE_SUB: return a - b;
  case NODE_MUL: return a * b;
  case NODE_MUL_HIGH: return (int64_t)((__int128)a * b >> 64);
  case NODE_DIV: return b == -1 ? -a : a / b;
  case NODE_REM: return b == -1 ? 0 : a % b;
  case NODE_AND: return a & b;
  case NODE_OR: return a | b;
  case NODE_XOR: return a ^ b;
  case NODE_SHL: return (int64_t)(bits << count);
  case NODE_SHR: return a >> count;
  case NODE_USHR: return (int64_t)(bits >> count);
  default: return (int64_t)(bits << count | bits >> (-count & (width - 1)));
  }
}

static Range range_between(int64_t low, int64_t high) {
  return low >= INT32_MIN && high <= INT32_MAX ? (Range){(int32_t)low, (int32_t)high}
                                               : range_of_type(TYPE_INT);
}

// A node's own range never rests on facts, since the node may move to where they do not hold.
static Range range_of_result(NodeOp op, Range a, Range b) {
  bool counted = b.low == b.high; // Constant shift counts have been reduced to five bits.
  switch (op) {
  case NODE_ADD: return range_between((int64_t)a.low + b.low, (int64_t)a.high + b.high);
  case NODE_SUB: return range_between((int64_t)a.low - b.high, (int64_t)a.high - b.low);
  case NODE_AND:
    if (a.low < 0 && b.low < 0) break;
    return (Range){0, MIN(a.low < 0 ? INT32_MAX : a.high, b.low < 0 ? INT32_MAX : b.high)};
  case NODE_OR:
  case NODE_XOR:
    if (a.low < 0 || b.low < 0) break;
    return (Range){0, INT32_MAX >> (__builtin_clz((uint32_t)(a.high | b.high | 1)) - 1)};
  case NODE_REM: return a.low < 0 ? range_of_type(TYPE_INT) : (Range){0, a.high};
  case NODE_SHL:
    if (!counted) break;
    return range_between(a.low * ((int64_t)1 << (b.low & 31)), a.high * ((int64_t)1 << (b.low & 31)));
  case NODE_USHR:
    if (a.low < 0) return range_between(0, UINT32_MAX >> (counted ? b.low & 31 : 0));
    __attribute__((fallthrough));
  case NODE_SHR:
    if (!counted) return (Range){MIN(a.low, 0), MAX(a.high, 0)};
    return (Range){a.low >> (b.low & 31), a.high >> (b.low & 31)};
  default: break;
  }
  return range_of_type(TYPE_INT);
}

static Node *with_constant(Graph *g, NodeOp op, Node *left, int64_t right) {
  return value_binary(g, op, left, constant_integer(g, is_shift(op) ? TYPE_INT : left->type, right));
}

static bool is_natural(const Node *node) { return node->type == TYPE_INT && range_of(node).low >= 0; }

// Division by multiplication (Granlund and Montgomery, 1994). `divisor` is at least 2.
static Node *divide_by_positive(Graph *g, Node *dividend, int64_t divisor) {
  int64_t width = bit_width(dividend->type), log = 64 - __builtin_clzll((uint64_t)divisor - 1);
  Node *sign = is_natural(dividend) ? constant_int(g, 0) : with_constant(g, NODE_SHR, dividend, width - 1);
  if (!(divisor & (divisor - 1))) {
    Node *bias = with_constant(g, NODE_USHR, sign, width - log);
    return with_constant(g, NODE_SHR, value_binary(g, NODE_ADD, dividend, bias), log);
  }
  int64_t factor = (int64_t)(((__uint128_t)1 << (width - 1 + log)) / (uint64_t)divisor + 1);
  Node *floor;
  if (dividend->type == TYPE_INT) {
    Node *product = with_constant(g, NODE_MUL, value_convert(g, TYPE_LONG, dividend), factor);
    floor = value_convert(g, TYPE_INT, with_constant(g, NODE_SHR, product, width - 1 + log));
  } else {
    Node *high = value_binary(g, NODE_ADD, with_constant(g, NODE_MUL_HIGH, dividend, factor), dividend);
    floor = with_constant(g, NODE_SHR, high, log - 1);
  }
  return value_binary(g, NODE_SUB, floor, sign);
}

static Node *simplify_division(Graph *g, NodeOp op, Node *left, int64_t right) {
  if (right == 0 || right == INT64_MIN || right == INT32_MIN) return NULL;
  int64_t magnitude = right < 0 ? -right : right;
  if (op == NODE_REM && !(magnitude & (magnitude - 1)) && is_natural(left))
    return with_constant(g, NODE_AND, left, magnitude - 1);
  Node *quotient = magnitude == 1 ? left : divide_by_positive(g, left, magnitude);
  if (op == NODE_REM) return value_binary(g, NODE_SUB, left, with_constant(g, NODE_MUL, quotient, magnitude));
  return right < 0 ? value_unary(g, NODE_NEG, left->type, quotient) : quotient;
}

static Node *simplify_with_constant(Graph *g, NodeOp op, Node *left, Node *right) {
  int64_t n = node_integer(right);
  if (is_shift(op) && n != (n & (bit_width(left->type) - 1)))
    return with_constant(g, op, left, n & (bit_width(left->type) - 1));
  bool associates = (node_traits[op] & COMMUTES) && op != NODE_MUL_HIGH;
  if (associates && left->op == op && node_is_constant(left->inputs[1]))
    return value_binary(g, op, left->inputs[0], value_binary(g, op, left->inputs[1], right));
  switch (op) {
  case NODE_SUB: return with_constant(g, NODE_ADD, left, -n);
  case NODE_MUL:
    if (n > 0 && !(n & (n - 1))) return with_constant(g, NODE_SHL, left, __builtin_ctzll((uint64_t)n));
    return n == 0 ? right : NULL;
  case NODE_MUL_HIGH: return NULL;
  case NODE_DIV:
  case NODE_REM: return simplify_division(g, op, left, n);
  case NODE_AND:
    if (left->type == TYPE_INT && left->range.low >= 0 && left->range.high <= n && !(n & (n + 1)))
      return left;
    return n == 0 ? right : n == -1 ? left : NULL;
  default: return n == 0 ? left : NULL;
  }
}

// (x << n) | (x >>> (width - n))
static Node *as_rotation(Graph *g, const Node *left, const Node *right) {
  if (left->op != NODE_SHL || right->op != NODE_USHR || left->inputs[0] != right->inputs[0]) return NULL;
  Node *count = left->inputs[1], *rest = right->inputs[1];
  if (!node_is_constant(count) || !node_is_constant(rest)) return NULL;
  if ((uint32_t)(count->constant.i + rest->constant.i) != bit_width(left->type)) return NULL;
  return value_binary(g, NODE_ROTATE_LEFT, left->inputs[0], count);
}

static Node *simplify_integers(Graph *g, NodeOp op, Node *left, Node *right) {
  if (node_is_constant(right)) {
    bool divides_by_zero = (op == NODE_DIV || op == NODE_REM) && node_is_zero(right);
    if (!node_is_constant(left) || divides_by_zero) return simplify_with_constant(g, op, left, right);
    return constant_integer(g, left->type,
                            evaluate_integers(op, left->type, node_integer(left), node_integer(right)));
  }
  if (left == right && (op == NODE_SUB || op == NODE_XOR)) return constant_integer(g, left->type, 0);
  if (left == right && (op == NODE_AND || op == NODE_OR)) return left;
  if (op == NODE_SUB && node_is_zero(left)) return value_unary(g, NODE_NEG, left->type, right);
  return op == NODE_OR ? as_rotation(g, left, right) ?: as_rotation(g, right, left) : NULL;
}

static double as_double(const Node *constant) {
  return constant->type == TYPE_FLOAT ? constant->constant.f : constant->constant.d;
}

static Node *constant_floating(Graph *g, BasicType type, double d) {
  return constant_number(g, type, type == TYPE_FLOAT ? float_value((float)d) : double_value(d));
}

// Rounding twice, to double and then to float, gives the same as once for these four operations.
static Node *simplify_floating(Graph *g, NodeOp op, Node *left, const Node *right) {
  if (!node_is_constant(right)) return NULL;
  double b = as_double(right);
  if (node_is_constant(left)) {
    double a = as_double(left);
    return constant_floating(g, left->type,
                             op == NODE_ADD   ? a + b
                             : op == NODE_SUB ? a - b
                             : op == NODE_MUL ? a * b
                                              : a / b);
  }
  int exponent;
  if (op == NODE_DIV && frexp(b, &exponent) == 0.5 && abs(exponent) < 100)
    return value_binary(g, NODE_MUL, left, constant_floating(g, left->type, 1 / b));
  return NULL;
}

Node *value_binary(Graph *g, NodeOp op, Node *left, Node *right) {
  if ((node_traits[op] & COMMUTES) && node_is_constant(left) && !node_is_constant(right))
    return value_binary(g, op, right, left);
  Node *node = type_is_floating(left->type) ? simplify_floating(g, op, left, right)
                                            : simplify_integers(g, op, left, right);
  if (node) return node;
  node = value_intern(
      g, &(Node){.op = op, .type = left->type, .input_count = 2, .inputs = (Node *[]){left, right}});
  if (node->type == TYPE_INT) node->range = range_of_result(op, left->range, right->range);
  return node;
}

Node *value_unary(Graph *g, NodeOp op, BasicType type, Node *input) {
  if (node_is_constant(input) && op == NODE_BIT_CAST) return constant_number(g, type, input->constant);
  if (node_is_constant(input) && op == NODE_NEG && !type_is_floating(type))
    return constant_integer(g, type, -node_integer(input));
  if ((op == NODE_NEG || op == NODE_BIT_CAST) && input->op == op) return input->inputs[0];
  Node *node = value_intern(g, &(Node){.op = op, .type = type, .input_count = 1, .inputs = &input});
  if (op >= NODE_LEADING_ZEROS && op <= NODE_BIT_COUNT)
    node->range = (Range){0, (int32_t)bit_width(input->type)};
  return node;
}

Node *value_convert(Graph *g, BasicType type, Node *input) {
  if (input->type == type) return input;
  if (node_is_constant(input) && !type_is_floating(input->type)) {
    int64_t n = node_integer(input);
    if (type == TYPE_FLOAT) return constant_number(g, type, float_value((float)n));
    return type == TYPE_DOUBLE ? constant_floating(g, type, (double)n) : constant_integer(g, type, n);
  }
  bool widened = input->op == NODE_CONVERT && input->type == TYPE_LONG && input->inputs[0]->type == TYPE_INT;
  if (widened) return value_convert(g, type, input->inputs[0]);
  return value_unary(g, NODE_CONVERT, type, input);
}

Node *value_narrow(Graph *g, BasicType type, Node *input) {
  if (type_shift(type) >= 2) return input;
  Range range = range_of_type(type);
  if (input->range.low >= range.low && input->range.high <= range.high) return input;
  if (range.low == 0) return with_constant(g, NODE_AND, input, range.high);
  if (node_is_constant(input))
    return constant_int(g, type == TYPE_BYTE ? (int8_t)input->constant.i : (int16_t)input->constant.i);
  Node *node = value_intern(
      g, &(Node){.op = NODE_NARROW, .type = TYPE_INT, .access = type, .input_count = 1, .inputs = &input});
  node->range = range;
  return node;
}

Node *value_compare(Graph *g, Node *left, Node *right, int32_t if_unordered) {
  Node *node = value_intern(g, &(Node){.op = NODE_COMPARE,
                                       .type = TYPE_INT,
                                       .offset = if_unordered,
                                       .input_count = 2,
                                       .inputs = (Node *[]){left, right}});
  node->range = (Range){-1, 1};
  return node;
}

Node *value_select(Graph *g, Test test, Node *if_true, Node *if_false) {
  Truth truth = if_true == if_false ? TRUTH_ALWAYS : test_decide(g, &test);
  if (truth != TRUTH_UNKNOWN) return truth == TRUTH_ALWAYS ? if_true : if_false;
  Node *inputs[] = {test.left, test.right, if_true, if_false};
  Node *node = value_intern(g, &(Node){.op = NODE_SELECT,
                                       .type = if_true->type,
                                       .relation = test.relation,
                                       .input_count = 4,
                                       .inputs = inputs});
  if (node->type == TYPE_INT) node->range = range_join(if_true->range, if_false->range);
  return node;
}

// ---- Objects

Node *value_immutable(Graph *g, Node *base, size_t offset, BasicType access) {
  return value_intern(g, &(Node){.op = NODE_LOAD,
                                 .type = type_widened(access),
                                 .access = access,
                                 .flags = base->type == TYPE_REF ? IMMUTABLE : IMMUTABLE | RAW,
                                 .offset = (int32_t)offset,
                                 .input_count = 2,
                                 .inputs = (Node *[]){base, NULL}});
}

Node *value_class_word(Graph *g, Node *object) {
  ObjectType type = type_of(object);
  return type.exact ? constant_address(g, type.cls)
                    : value_immutable(g, object, offsetof(Object, class_word), TYPE_INT);
}

Node *value_mirror(Graph *g, Node *class_word) {
  if (node_is_constant(class_word)) return constant_object(g, class_mirror(node_as_class(class_word)));
  Node *mirror = value_unary(g, NODE_MIRROR, TYPE_REF, class_word);
  node_set_type(mirror, (ObjectType){known.Class, true, true});
  return mirror;
}

Node *value_class_of_mirror(Graph *g, Node *mirror) {
  if (mirror->op == NODE_MIRROR) return mirror->inputs[0];
  if (node_is_constant(mirror) && mirror->cls == known.Class)
    return constant_address(g, class_of_mirror(mirror->constant.ref));
  return value_immutable(g, mirror, OFFSET(Class, vmclass), TYPE_INT);
}

Node *value_array_length(Graph *g, Node *array) {
  if (array->op == NODE_NEW_ARRAY) return array->inputs[0];
  if (node_is_constant(array) && array->constant.ref && class_is_array(array->cls))
    return constant_int(g, array_length(array->constant.ref));
  Node *length = value_immutable(g, array, ARRAY_LENGTH_OFFSET, TYPE_INT);
  length->range.low = 0;
  return length;
}
