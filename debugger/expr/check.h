// The type checker, which serves both ways of evaluating.
//
// Members resolve on an object's run-time class, so no casts are needed and erased generics do no harm.
// Checking therefore has two stages. The first covers the whole tree with declared types, and leaves a node
// untyped if its operands' classes could still make it valid. The evaluator then applies the same rule to
// each node again, once it knows those classes.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

// The root may also turn out to be a class (NODE_TYPE).
bool check_tree(const Scope *scope, Node *root);
// The second stage, for a node whose operands have been evaluated.
bool check_evaluated(const Scope *scope, Node *node);
// Checks that the tree is, or may turn out to be, a boolean.
bool check_condition(const Scope *scope, Node *root);
// The signature of a value's type as far as its tag tells it.
const char *value_signature(Value value);
