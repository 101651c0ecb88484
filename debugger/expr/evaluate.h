// Evaluates expressions over JDWP, in a frame of the stopped program.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

// A variable, field or array element.
typedef struct Place {
  const Node *node;
  Value owner; // The object or array.
  int64_t index;
} Place;

// Each of these checks a freshly parsed tree first.
bool evaluate(const Scope *scope, Node *root, Value *result);
bool evaluate_condition(const Scope *scope, Node *root, bool *holds);
// Fails unless the expression is a local, a field or an array element.
bool evaluate_place(const Scope *scope, Node *root, Place *place);
// Parses, too.
bool evaluate_text(const Scope *scope, const char *text, Value *result);
// For a tree that has been checked.
bool evaluate_checked(const Scope *scope, Node *node, Value *result);
