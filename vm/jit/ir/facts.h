// What is known about a value at the insertion point: from how it was made, and from the branches and guards
// that lead there. A fact hangs on the values that it is about, and holds wherever its block dominates.
#pragma once

#include "vm/jit/ir/graph.h"

typedef struct Test {
  Relation relation;
  Node *left, *right;
} Test;

typedef struct Fact {
  struct Fact *next;
  Node *guard;  // What establishes it, or NULL if
  Block *block; // it holds from the start of this block.
  Relation relation;
  Node *right;
} Fact;

static inline Block *fact_block(const Fact *fact) { return fact->guard ? fact->guard->block : fact->block; }

static inline Test test_negate(Test test) {
  return (Test){relation_negate(test.relation), test.left, test.right};
}
static inline Test test_of(const Node *node) {
  return (Test){node->relation, node->inputs[0], node->inputs[1]};
}
// Not for floats, doubles or type tests.
Test test_swap(Test test);

typedef enum Truth { TRUTH_UNKNOWN, TRUTH_NEVER, TRUTH_ALWAYS } Truth;

// Rewrites the test in its simplest form, and says whether its outcome is known.
Truth test_decide(Graph *g, Test *test);
// Records that the test holds after the guard, or for NULL from the start of `block`.
void test_learn(Graph *g, Test test, Node *guard, Block *block);
// Gives a guard or branch, whose inputs are set, the rest of the test.
void test_apply(Node *node, Test test);
void facts_hand_over(Node *from, Node *to);

typedef struct ObjectType {
  Class *cls; // NULL if it may be any.
  bool exact, non_null;
} ObjectType;

ObjectType type_of(Node *reference);
void node_set_type(Node *reference, ObjectType type);
ObjectType type_join(ObjectType a, ObjectType b);
// Gives a node the type that a descriptor in `context` declares.
void node_declare(Node *node, const char *descriptor, Class *context);
static inline void node_declare_result(Node *node, const Method *method) {
  node_declare(node, strchr(method->descriptor->text, ')') + 1, method->holder);
}
// Whether no other class can be a subtype.
bool class_is_final(const Class *cls);

Range range_of(const Node *integer);
Range range_of_type(BasicType type);
static inline Range range_join(Range a, Range b) { return (Range){MIN(a.low, b.low), MAX(a.high, b.high)}; }

static inline bool node_is_class_word(const Node *node) {
  return node->op == NODE_LOAD && node->inputs[0]->type == TYPE_REF && node->offset == 0 &&
         !node->inputs[1] && (node->flags & IMMUTABLE);
}
