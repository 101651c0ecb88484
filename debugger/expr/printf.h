// The formats of `printf` and `dprintf`: %d, %x, %o, %c, %f, %e, %g, %b, %s, %n and %%, with C's flags, width
// and precision. %s takes any value, and shows what is not a string as `print` would.
#pragma once

#include "debugger/expr/scope.h"
#include "debugger/expr/tree.h"

typedef struct PrintfCall {
  const char *format;
  Nodes arguments;
} PrintfCall;

// Parses `"format", argument, ...` and checks that the format takes that many.
bool printf_parse(const char *text, Arena *arena, PrintfCall *call, Error *error);
// Takes one value for each argument. The program's strings come out safe for a terminal.
bool printf_format(const Scope *scope, const char *format, const Value *values, Buffer *out);
// Evaluates the arguments and formats them.
bool printf_evaluate(const Scope *scope, const PrintfCall *call, Buffer *out);
