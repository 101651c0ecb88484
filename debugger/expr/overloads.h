// Which types convert to which, and which overload a call means (JLS 5.3, 15.12.2). JDWP leaves all of this
// to the debugger.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

// A type as a signature, with its class if that is at hand.
typedef struct Operand {
  const char *signature;
  Type *type;
} Operand;

// A node's run-time class once that is known, unless a cast hides it; else its static type.
Operand node_operand(const Node *node);
// The primitive that a type is or boxes, or 0.
uint8_t unboxed_tag(const char *signature);
bool operand_converts(const Scope *scope, Operand from, const char *to, bool with_boxing);
bool type_has_method(Type *type, const char *name);
// Sets the call's `method` and `spreads_arguments`. Constructors are named "<init>".
bool overload_select(const Scope *scope, Type *type, const char *name, bool statics_only, Node *call);
