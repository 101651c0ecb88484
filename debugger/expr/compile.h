// Compiles a tree into a program that cjvm evaluates without stopping (common/jdwp_vendor.h).
//
// The tree has been evaluated once, so members that only its run-time classes have are resolved too. The
// program checks that later objects have those members. If one does not, it fails, and the debugger evaluates
// instead.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

// Appends a program. Returns false, without an error, for what the VM cannot do: assignments, `new`,
// concatenation, $ variables, calls that may have effects, and parts whose types are still unknown.
bool compile_expression(const Scope *scope, const Node *root, Buffer *program);
bool compile_condition(const Scope *scope, const Node *root, Buffer *program);
