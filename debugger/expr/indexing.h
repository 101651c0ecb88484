// Square brackets on lists and maps. The elements are read from the collection's fields, except where that
// would take thousands of requests and the JDK's own `get` answers at once.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

// `node` is the whole `collection[key]`. A key that a map lacks gives null.
bool collection_element(const Scope *scope, const Node *node, Value collection, Value key, Value *result);
// Compares as equals would for strings and boxes, and otherwise by identity.
bool values_are_alike(Target *target, Value a, Value b);
