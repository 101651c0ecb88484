// What an unqualified name means: a local, a field of this or an enclosing object, a captured variable, an
// imported or enum constant, or a class. Each function rewrites the node into the explicit form, such as
// `this.this$0.name`, so that later stages know only members and locals.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

// A qualifier may also turn out to be a package.
bool name_resolve(const Scope *scope, Node *node, bool is_qualifier);
// Gives an unqualified call its receiver or class.
bool name_resolve_callee(const Scope *scope, Node *call);
// For `this`, `super` and, with a class, `Outer.this`.
bool name_resolve_this(const Scope *scope, Node *node, Type *outer);
void node_become_type(Node *node, Type *type);
