#include "vm/jit/ir/facts.h"

#include "vm/classes/loader.h"
#include "vm/jit/ir/values.h"

// Values that are tested very often would otherwise make compilation quadratic.
enum { MOST_FACTS_READ = 24 };

static bool fact_holds(const Fact *fact) {
  const Block *block = fact_block(fact);
  return block && block->dominates;
}

#define each_holding_fact(fact, node)                                                             \
  for (const Fact *fact = (node)->facts, *end_ = fact_after(fact, MOST_FACTS_READ); fact != end_; \
       fact = fact->next)                                                                         \
    if (fact_holds(fact))

static const Fact *fact_after(const Fact *fact, uint32_t count) {
  while (fact && count--) fact = fact->next;
  return fact;
}

Test test_swap(Test test) {
  static const Relation swapped[] = {IF_EQ, IF_NE,    IF_GT,       IF_LE,    IF_LT,
                                     IF_GE, IF_ABOVE, IF_BELOW_EQ, IF_BELOW, IF_ABOVE_EQ};
  return (Test){swapped[test.relation], test.right, test.left};
}

// ---- Recording

static void add_fact(Graph *g, Test test, Node *guard, Block *block) {
  if (node_is_constant(test.left)) return;
  Fact *fact = arena_new(g->arena, Fact);
  *fact = (Fact){test.left->facts, guard, block, test.relation, test.right};
  test.left->facts = fact;
}

void test_learn(Graph *g, Test test, Node *guard, Block *block) {
  if (type_is_floating(test.left->type)) return;
  add_fact(g, test, guard, block);
  if (relation_tests_type(test.relation)) return;
  add_fact(g, test_swap(test), guard, block);
  if (test.relation == IF_EQ && node_is_class_word(test.left) && node_is_constant(test.right))
    add_fact(g, (Test){IF_EXACTLY, test.left->inputs[0], test.right}, guard, block);
}

void facts_hand_over(Node *from, Node *to) {
  if (!from->facts || node_is_constant(to)) return;
  Fact *last = from->facts;
  while (last->next) last = last->next;
  last->next = to->facts;
  to->facts = from->facts;
  from->facts = NULL;
}

// ---- References

static const Class *element_class(const Class *cls) {
  while (cls->shape == SHAPE_OBJECT_ARRAY) cls = cls->component;
  return cls;
}

bool class_is_final(const Class *cls) {
  cls = element_class(cls);
  return cls->shape == SHAPE_PRIMITIVE_ARRAY || (cls->access & ACC_FINAL);
}

void node_declare(Node *node, const char *descriptor, Class *context) {
  if (node->type == TYPE_INT) node->range = range_of_type((BasicType)*descriptor);
  if (node->type != TYPE_REF) return;
  node->declared = descriptor;
  node->cls = context;
}

// The verifier does not check interface types, so those that are merely declared say nothing.
static Class *find_declared(const char *descriptor, const Class *context) {
  size_t length = (size_t)(descriptor_next(descriptor) - descriptor);
  if (length == 2) return class_of_primitive_array((BasicType)descriptor[1]);
  const Symbol *name = *descriptor == 'L' ? symbol_find(descriptor + 1, length - 2) : NULL;
  Class *cls = name ? class_find_loaded(context->loader, name) : NULL;
  if (*descriptor == '[') {
    const Class *component = find_declared(descriptor + 1, context);
    cls = component ? load_acquire(&component->array_class) : NULL;
  }
  return cls && !class_is_interface(cls) ? cls : NULL;
}

static void narrow_type(ObjectType *type, Class *cls) {
  if (type->exact || (type->cls && class_is_subtype(type->cls, cls))) return;
  if (!type->cls || class_is_subtype(cls, type->cls) || class_is_interface(type->cls)) type->cls = cls;
}

ObjectType type_of(Node *reference) {
  if (reference->declared) {
    reference->cls = find_declared(reference->declared, reference->cls);
    reference->declared = NULL;
  }
  ObjectType type = {reference->cls, reference->flags & EXACT_CLASS, reference->flags & NON_NULL};
  each_holding_fact (fact, reference) {
    if (!node_is_constant(fact->right)) continue;
    Relation relation = fact->relation;
    if (relation == IF_EXACTLY) return (ObjectType){node_as_class(fact->right), true, true};
    if (relation == IF_INSTANCE || relation == IF_CASTABLE) narrow_type(&type, node_as_class(fact->right));
    if (relation == IF_INSTANCE || relation == IF_NOT_CASTABLE) type.non_null = true;
    if (relation == (node_is_zero(fact->right) ? IF_NE : IF_EQ)) type.non_null = true;
  }
  if (type.cls && class_is_final(type.cls)) type.exact = true;
  return type;
}

void node_set_type(Node *reference, ObjectType type) {
  reference->declared = NULL;
  reference->cls = type.cls;
  reference->flags &= ~(EXACT_CLASS | NON_NULL);
  reference->flags |= (type.exact ? EXACT_CLASS : 0) | (type.non_null ? NON_NULL : 0);
}

ObjectType type_join(ObjectType a, ObjectType b) {
  Class *common = b.cls ? a.cls : NULL;
  while (common && !class_is_subtype(b.cls, common)) common = common->super;
  return (ObjectType){common, a.exact && b.exact && a.cls == b.cls, a.non_null && b.non_null};
}

// Whether the object is an instance, if it is not null.
static Truth decide_subtype(Node *object, ObjectType type, const Node *target_word) {
  each_holding_fact (fact, object) {
    if (!relation_tests_type(fact->relation) || fact->relation == IF_EXACTLY) continue;
    bool passed = fact->relation == IF_INSTANCE || fact->relation == IF_CASTABLE;
    if (fact->right == target_word) return passed ? TRUTH_ALWAYS : TRUTH_NEVER;
  }
  if (!node_is_constant(target_word)) return TRUTH_UNKNOWN;
  const Class *target = node_as_class(target_word);
  if (target == known.Object) return TRUTH_ALWAYS;
  if (!type.cls) return TRUTH_UNKNOWN;
  if (class_is_subtype(type.cls, target)) return TRUTH_ALWAYS;
  if (type.exact) return TRUTH_NEVER;
  bool may_overlap = class_is_subtype(target, type.cls) || class_is_interface(element_class(target)) ||
                     class_is_interface(element_class(type.cls));
  return may_overlap ? TRUTH_UNKNOWN : TRUTH_NEVER;
}

static Truth truth_of(bool holds) { return holds ? TRUTH_ALWAYS : TRUTH_NEVER; }

static Truth decide_type_test(Graph *g, Test *test) {
  bool negated = test->relation & 1, null_passes = test->relation >= IF_CASTABLE;
  if (node_is_zero(test->left)) return truth_of(null_passes != negated);
  ObjectType type = type_of(test->left);
  Truth subtype = decide_subtype(test->left, type, test->right);
  if (subtype == TRUTH_UNKNOWN) return TRUTH_UNKNOWN;
  bool passes = subtype == TRUTH_ALWAYS;
  if (type.non_null || passes == null_passes) return truth_of(passes != negated);
  *test = (Test){passes != negated ? IF_NE : IF_EQ, test->left, constant_object(g, NULL)};
  return test_decide(g, test);
}

void test_apply(Node *node, Test test) {
  node->relation = test.relation;
  node->flags &= ~LEFT_NON_NULL;
  if (relation_tests_type(test.relation) && type_of(test.left).non_null) node->flags |= LEFT_NON_NULL;
}

// ---- Numbers

Range range_of_type(BasicType type) {
  switch (type) {
  case TYPE_BOOLEAN: return (Range){0, 1};
  case TYPE_BYTE: return (Range){INT8_MIN, INT8_MAX};
  case TYPE_CHAR: return (Range){0, UINT16_MAX};
  case TYPE_SHORT: return (Range){INT16_MIN, INT16_MAX};
  default: return (Range){INT32_MIN, INT32_MAX};
  }
}

Range range_of(const Node *integer) {
  int64_t low = integer->range.low, high = integer->range.high;
  each_holding_fact (fact, integer) {
    Range other = fact->right->range;
    Relation relation = fact->relation;
    if ((relation == IF_BELOW || relation == IF_BELOW_EQ) && other.low >= 0) {
      low = MAX(low, 0);
      relation = relation == IF_BELOW ? IF_LT : IF_LE;
    }
    if (relation == IF_LT || relation == IF_LE || relation == IF_EQ)
      high = MIN(high, (int64_t)other.high - (relation == IF_LT));
    if (relation == IF_GT || relation == IF_GE || relation == IF_EQ)
      low = MAX(low, (int64_t)other.low + (relation == IF_GT));
  }
  return low <= high ? (Range){(int32_t)low, (int32_t)high} : integer->range;
}

// Two integers compare in one of five ways: equal, or less or greater with each unsigned order.
enum {
  SAME = 1,
  LESS_BELOW = 2,
  LESS_ABOVE = 4,
  GREATER_BELOW = 8,
  GREATER_ABOVE = 16,
  ANY_OUTCOME = 31,
  LESS = LESS_BELOW | LESS_ABOVE,
  GREATER = GREATER_BELOW | GREATER_ABOVE,
};

static uint32_t outcomes_of(Relation relation) {
  static const uint8_t outcomes[] = {SAME, LESS, GREATER, LESS_BELOW | GREATER_BELOW,
                                     LESS_ABOVE | GREATER_ABOVE};
  return outcomes[relation / 2] ^ (relation & 1 ? ANY_OUTCOME : 0);
}

static uint32_t outcomes_between(int64_t a_low, int64_t a_high, int64_t b_low, int64_t b_high) {
  uint32_t outcomes = 0;
  if (a_low <= b_high && b_low <= a_high) outcomes |= SAME;
  if (a_low < b_high) outcomes |= LESS;
  if (a_high > b_low) outcomes |= GREATER;
  if (a_low >= 0 || b_high < 0) outcomes &= ~(uint32_t)LESS_ABOVE;
  if (b_low >= 0 || a_high < 0) outcomes &= ~(uint32_t)GREATER_BELOW;
  if ((a_high < 0 && b_low >= 0) || (b_high < 0 && a_low >= 0))
    outcomes &= ~(uint32_t)(LESS_BELOW | GREATER_ABOVE);
  return outcomes;
}

static bool are_distinct_objects(Node *a, Node *b) {
  if (node_is_zero(b)) return type_of(a).non_null;
  if (node_is_allocation(a) && (node_is_allocation(b) || node_is_constant(b) || b->op == NODE_PARAMETER))
    return true;
  if (node_is_allocation(b) && a->op == NODE_PARAMETER) return true;
  ObjectType first = type_of(a), second = type_of(b);
  return first.exact && second.exact && first.cls != second.cls && (first.non_null || second.non_null);
}

static uint32_t possible_outcomes(Node *left, Node *right) {
  if (left == right) return SAME;
  uint32_t outcomes = ANY_OUTCOME;
  if (left->type == TYPE_INT) {
    Range a = range_of(left), b = range_of(right);
    outcomes = outcomes_between(a.low, a.high, b.low, b.high);
  } else if (node_is_constant(left)) {
    outcomes = outcomes_between(left->constant.j, left->constant.j, right->constant.j, right->constant.j);
  } else if (left->type == TYPE_REF && are_distinct_objects(left, right)) {
    outcomes &= ~(uint32_t)SAME;
  }
  each_holding_fact (fact, left) {
    if (fact->right == right && !relation_tests_type(fact->relation)) outcomes &= outcomes_of(fact->relation);
  }
  return outcomes;
}

// The test on a and b that `compare(a, b) relation 0` is.
static Test unwrap_compare(Relation relation, const Node *compare) {
  Test test = {relation, compare->inputs[0], compare->inputs[1]};
  if (!type_is_floating(test.left->type) || relation <= IF_NE) return test;
  if (compare->offset > 0) test = test_swap(test); // NaN is greater.
  test.relation += IF_BELOW - IF_LT;
  return test;
}

static Truth decide_numbers(Test test) {
  uint32_t possible = possible_outcomes(test.left, test.right), wanted = outcomes_of(test.relation);
  return !(possible & ~wanted) ? TRUTH_ALWAYS : !(possible & wanted) ? TRUTH_NEVER : TRUTH_UNKNOWN;
}

static bool names_class(const Node *node) {
  return node->op == NODE_MIRROR || (node_is_constant(node) && node->cls == known.Class);
}

// For x % 2^n as values.c builds it, x - ((x + (sign >>> -n)) >> n << n), returns x & (2^n - 1), which is
// zero just as often. Otherwise NULL.
static Node *as_low_bits(Graph *g, const Node *remainder) {
  static const NodeOp steps[] = {NODE_SHL, NODE_SHR, NODE_ADD};
  if (remainder->op != NODE_SUB) return NULL;
  const Node *nodes[COUNT_OF(steps)];
  for (size_t i = 0; i < COUNT_OF(steps); i++)
    if ((nodes[i] = i ? nodes[i - 1]->inputs[0] : remainder->inputs[1])->op != steps[i]) return NULL;
  Node *x = remainder->inputs[0];
  const Node *count = nodes[0]->inputs[1], *bias = nodes[2]->inputs[1];
  if (!node_is_constant(count) || nodes[1]->inputs[1] != count || nodes[2]->inputs[0] != x ||
      bias->op != NODE_USHR ||
      bias->inputs[1] != constant_int(g, (8 << type_shift(x->type)) - count->constant.i))
    return NULL;
  return value_binary(g, NODE_AND, x, constant_integer(g, x->type, ((int64_t)1 << count->constant.i) - 1));
}

// Looks through the nodes that only turn another test into a number, or a class into an object.
static bool unwrap_test(Graph *g, Test *test) {
  const Node *left = test->left;
  if (left->op == NODE_MIRROR && names_class(test->right)) {
    *test = (Test){test->relation, left->inputs[0], value_class_of_mirror(g, test->right)};
    return true;
  }
  if (!node_is_constant(test->right)) return false;
  Node *low_bits = test->relation <= IF_NE && node_is_zero(test->right) ? as_low_bits(g, left) : NULL;
  if (low_bits) {
    test->left = low_bits;
    return true;
  }
  if (left->op == NODE_COMPARE && node_is_zero(test->right) && test->relation <= IF_LE) {
    *test = unwrap_compare(test->relation, left);
    return true;
  }
  if (left->op != NODE_SELECT || !node_is_constant(left->inputs[2]) || !node_is_constant(left->inputs[3]))
    return false;
  Truth first = decide_numbers((Test){test->relation, left->inputs[2], test->right});
  if (first == decide_numbers((Test){test->relation, left->inputs[3], test->right})) return false;
  *test = first == TRUTH_ALWAYS ? test_of(left) : test_negate(test_of(left));
  return true;
}

Truth test_decide(Graph *g, Test *test) {
  if (relation_tests_type(test->relation)) return decide_type_test(g, test);
  if (type_is_floating(test->left->type)) return TRUTH_UNKNOWN;
  if (node_is_constant(test->left) && !node_is_constant(test->right)) *test = test_swap(*test);
  return unwrap_test(g, test) ? test_decide(g, test) : decide_numbers(*test);
}
