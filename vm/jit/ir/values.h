// Making values at the insertion point. Each function folds constants, applies identities, and reuses an
// equal node that dominates, so the graph is small from the start and needs no pass for these.
#pragma once

#include "vm/jit/ir/facts.h"

// For any type but TYPE_REF.
Node *constant_number(Graph *g, BasicType type, Value value);
Node *constant_object(Graph *g, Object *object);
static inline Node *constant_int(Graph *g, int32_t i) { return constant_number(g, TYPE_INT, int_value(i)); }
static inline Node *constant_long(Graph *g, int64_t j) {
  return constant_number(g, TYPE_LONG, long_value(j));
}
// Of a Class or Method.
static inline Node *constant_address(Graph *g, const void *metadata) {
  return constant_int(g, (int32_t)(uintptr_t)metadata);
}
static inline Node *constant_value(Graph *g, BasicType type, Value value) {
  return type == TYPE_REF ? constant_object(g, value.ref) : constant_number(g, type_widened(type), value);
}
static inline Node *constant_integer(Graph *g, BasicType type, int64_t n) {
  return type == TYPE_INT ? constant_int(g, (int32_t)n) : constant_long(g, n);
}

// Returns a node equal to `shape`, which may be on the stack, in all but its identity.
Node *value_intern(Graph *g, const Node *shape);

// The result has the type of the first input.
Node *value_binary(Graph *g, NodeOp op, Node *left, Node *right);
Node *value_unary(Graph *g, NodeOp op, BasicType type, Node *input);
Node *value_convert(Graph *g, BasicType type, Node *input);
// Wraps an int into a boolean, byte, char or short; other types pass.
Node *value_narrow(Graph *g, BasicType type, Node *input);
Node *value_compare(Graph *g, Node *left, Node *right, int32_t if_unordered);
// Not for choosing between floats or doubles.
Node *value_select(Graph *g, Test test, Node *if_true, Node *if_false);
static inline Node *value_of_test(Graph *g, Test test) {
  return value_select(g, test, constant_int(g, 1), constant_int(g, 0));
}

// Loads data of the VM that never changes. `base` is not null.
Node *value_immutable(Graph *g, Node *base, size_t offset, BasicType access);
Node *value_class_word(Graph *g, Node *object);
Node *value_mirror(Graph *g, Node *class_word);
Node *value_class_of_mirror(Graph *g, Node *mirror);
Node *value_array_length(Graph *g, Node *array);
static inline Node *value_thread(Graph *g) {
  return value_intern(g, &(Node){.op = NODE_THREAD, .type = TYPE_LONG});
}
