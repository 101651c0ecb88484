// Range-check elimination. If a counter only rises from its start while it is below a limit, a check on
// scale * counter + offset holds throughout if it holds at both ends; likewise if it falls. The new guard
// computes in 64 bits, so it also rules out overflow.
#include "vm/jit/opt/loops.h"

enum { MOST_DEPTH = 3, MOST_SHIFT = 8, MOST_FACTOR = 1 << MOST_SHIFT };

// scale * counter + offset, with a long offset.
typedef struct Linear {
  Node *counter, *offset;
  int64_t scale;
} Linear;

// Longs. The counter lies between the first two; the third is negative if it might wrap around.
typedef struct Bounds {
  Node *low, *high, *headroom;
} Bounds;

static Node *widen(Graph *g, Node *value) { return value_convert(g, TYPE_LONG, value); }
static Node *plus(Graph *g, Node *value, int64_t n) {
  return value_binary(g, NODE_ADD, value, constant_long(g, n));
}
static Node *times(Graph *g, Node *value, int64_t n) {
  return n == 1 ? value : value_binary(g, NODE_MUL, value, constant_long(g, n));
}

// Keeps constant terms apart, so that equal terms cancel.
static Node *difference(Graph *g, Node *a, Node *b) {
  if (a->op == NODE_ADD && node_is_constant(a->inputs[1]))
    return plus(g, difference(g, a->inputs[0], b), a->inputs[1]->constant.j);
  if (b->op == NODE_ADD && node_is_constant(b->inputs[1]))
    return plus(g, difference(g, a, b->inputs[0]), -b->inputs[1]->constant.j);
  return value_binary(g, NODE_SUB, a, b);
}

static Linear scaled(Graph *g, Linear linear, int64_t factor) {
  return linear.counter ? (Linear){linear.counter, times(g, linear.offset, factor), linear.scale * factor}
                        : linear;
}

// The counter is NULL if the value is no such function of a phi of the header.
static Linear as_linear(const LoopPass *pass, Node *value, uint32_t depth) {
  Graph *g = pass->graph;
  if (value->op == NODE_PHI && value->block == pass->loop->header)
    return (Linear){value, constant_long(g, 0), 1};
  if (depth == MOST_DEPTH || value->op < NODE_ADD || value->op > NODE_SHL) return (Linear){0};
  bool on_right = is_invariant(pass, value->inputs[0]);
  Node *fixed = value->inputs[!on_right];
  Linear linear =
      is_invariant(pass, fixed) ? as_linear(pass, value->inputs[on_right], depth + 1) : (Linear){0};
  if (!linear.counter) return linear;
  if (value->op == NODE_ADD || value->op == NODE_SUB) {
    if (value->op == NODE_SUB && on_right) linear = scaled(g, linear, -1);
    linear.offset = value_binary(g, on_right ? NODE_ADD : value->op, linear.offset, widen(g, fixed));
    return linear;
  }
  int64_t n = node_is_constant(fixed) && !on_right ? fixed->constant.i : -1;
  if (value->op == NODE_MUL && n > 0 && n <= MOST_FACTOR) return scaled(g, linear, n);
  return value->op == NODE_SHL && n >= 0 && n <= MOST_SHIFT ? scaled(g, linear, (int64_t)1 << n)
                                                            : (Linear){0};
}

// Returns 0 unless every back edge adds the same constant.
static int64_t stride_of(const Node *counter) {
  const Node *next = counter->inputs[1];
  for (uint32_t i = 2; i < counter->input_count; i++)
    if (counter->inputs[i] != next) return 0;
  return next->op == NODE_ADD && next->inputs[0] == counter && node_is_constant(next->inputs[1])
             ? next->inputs[1]->constant.i
             : 0;
}

// Prefers the loop's own test, which is the oldest fact, to the guards after it.
static const Fact *find_limit(const LoopPass *pass, const Node *counter, Relation strict, Relation inclusive,
                              const Node *guard) {
  const Fact *limit = NULL;
  for (const Fact *fact = counter->facts; fact; fact = fact->next) {
    if ((fact->relation != strict && fact->relation != inclusive) ||
        !is_invariant(pass, node_resolve(fact->right)))
      continue;
    if (fact_holds_in_loop(pass, fact, guard) && runs_every_time(pass->loop, fact_block(fact))) limit = fact;
  }
  return limit;
}

static bool find_bounds(const LoopPass *pass, const Node *counter, const Node *guard, Bounds *bounds) {
  Graph *g = pass->graph;
  int64_t stride = stride_of(counter);
  const Fact *limit = stride > 0 ? find_limit(pass, counter, IF_LT, IF_LE, guard)
                                 : find_limit(pass, counter, IF_GT, IF_GE, guard);
  if (!stride || !limit) return false;
  int64_t step_back = limit->relation == IF_LT ? -1 : limit->relation == IF_GT;
  Node *first = widen(g, counter->inputs[0]),
       *last = plus(g, widen(g, node_resolve(limit->right)), step_back);
  // A longer stride stops short of the limit. Counting from one before the first keeps an empty loop empty.
  Node *span = plus(g, difference(g, last, first), stride);
  last = difference(g, last, value_binary(g, NODE_REM, span, constant_long(g, stride)));
  Node *next = plus(g, last, stride);
  if (stride > 0)
    *bounds = (Bounds){first, last, difference(g, constant_long(g, INT32_MAX), next)};
  else
    *bounds = (Bounds){last, first, plus(g, next, -(int64_t)INT32_MIN)};
  if (stride == -step_back) bounds->headroom = constant_long(g, 0);
  return true;
}

// A long that is negative unless `value relation bound` holds for all values between the two ends, and they
// are ints.
static Node *margin_of(Graph *g, Relation relation, Node *least, Node *most, Node *bound) {
  Node *lower = constant_long(g, INT32_MIN), *upper = constant_long(g, INT32_MAX);
  if (relation == IF_GE || relation == IF_GT)
    lower = plus(g, bound, relation == IF_GT);
  else
    upper = plus(g, bound, relation == IF_LT || relation == IF_BELOW ? -1 : 0);
  if (relation == IF_BELOW || relation == IF_BELOW_EQ) lower = constant_long(g, 0);
  return value_binary(g, NODE_OR, difference(g, least, lower), difference(g, upper, most));
}

bool remove_range_check(LoopPass *pass, Node *guard) {
  Graph *g = pass->graph;
  Test test = test_of(guard);
  if (test.left->type != TYPE_INT || !runs_every_time(pass->loop, guard->block)) return false;
  if (is_invariant(pass, test.left)) test = test_swap(test);
  if (test.relation <= IF_NE || test.relation == IF_ABOVE || test.relation == IF_ABOVE_EQ ||
      !is_invariant(pass, test.right))
    return false;
  Linear index = as_linear(pass, test.left, 0);
  Bounds bounds;
  if (!index.counter || !find_bounds(pass, index.counter, guard, &bounds)) return false;

  Node *least = value_binary(g, NODE_ADD, times(g, index.scale > 0 ? bounds.low : bounds.high, index.scale),
                             index.offset);
  Node *most = value_binary(g, NODE_ADD, times(g, index.scale > 0 ? bounds.high : bounds.low, index.scale),
                            index.offset);
  Node *margin = value_binary(g, NODE_OR, margin_of(g, test.relation, least, most, widen(g, test.right)),
                              bounds.headroom);
  if (node_is_constant(margin)) return margin->constant.j >= 0;
  if (history_has_failed(loop_origin(pass, FAILED_RANGE))) return false;
  Node *zero = constant_long(g, 0);
  Node *predicate =
      graph_add(g, NODE_GUARD, TYPE_VOID,
                INPUTS(value_select(g, (Test){IF_GT, bounds.low, bounds.high}, zero, margin), zero));
  predicate->relation = IF_GE;
  guard_loop_entry(pass, predicate, FAILED_RANGE);
  return true;
}
