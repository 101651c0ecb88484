// Conversions of values that involve the VM: boxing, checked casts, assignment and conversion to text.
#pragma once

#include "debugger/expr/scope.h"

// Assignment conversion (JLS 5.2). Any int that fits may become a byte, short or char.
bool convert_for_assignment(const Scope *scope, Value *value, const char *signature);
// A cast that the checker has allowed.
bool convert_by_cast(const Scope *scope, Value *value, const char *signature);
bool value_is_instance(const Scope *scope, Value value, const char *signature);
// Appends what String.valueOf returns, for which it may call toString.
bool convert_to_text(const Scope *scope, Value value, Buffer *out);
// Makes an array that holds the values, converted for assignment.
bool convert_to_array(const Scope *scope, const char *signature, Value *elements, size_t count, Value *array);
