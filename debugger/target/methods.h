// What is inside a method (lines, variables, bytecode), and places in it.
#pragma once

#include "debugger/target/types.h"

typedef struct Location {
  Method *method; // NULL for nowhere.
  uint32_t bci;
} Location;

typedef enum MethodPart {
  METHOD_LINES = 1,
  METHOD_VARIABLES = 2,
  METHOD_CODE = 4,
  METHOD_ALL_PARTS = 7
} MethodPart;

// Reads the line tables of all of a type's methods in one exchange.
void type_load_lines(Type *type);
// In the order of their bytecode. Each is empty if the class was compiled without it.
const LineTable *method_lines(Method *method);
const Variables *method_variables(Method *method);
const Code *method_code(Method *method);
// Takes the class file's own lines in any order. Sorts them, and applies the class's source map.
void method_translate_lines(Method *method);

Texts method_parameters(const Method *method, Arena *arena);
const char *method_result(const Method *method);
// "total(Order, int)".
const char *method_describe(const Method *method, Arena *arena);

static inline bool method_is_static(const Method *method) { return method->modifiers & ACC_STATIC; }
static inline bool method_has_code(const Method *method) {
  return !(method->modifiers & (ACC_NATIVE | ACC_ABSTRACT));
}
bool method_is_lambda(const Method *method);
// Of a hidden class, such as a lambda's proxy. Java's own stack traces leave these out.
static inline bool method_is_hidden(const Method *method) { return strchr(method->holder->name, '/'); }
// Bridges, accessors, lambda proxies and the like, which have no source of their own.
bool method_is_generated(Method *method);

// Its line is 0 if that is unknown.
SourceLine location_source(Location location);
static inline int location_line(Location location) { return location_source(location).line; }
// The source file's path, such as com/acme/Shop.java, or NULL.
const char *location_path(Location location);
bool source_lines_equal(SourceLine a, SourceLine b);
bool location_starts_line(Location location);
static inline bool location_equals(Location a, Location b) { return a.method == b.method && a.bci == b.bci; }

Location reply_location(Target *target, Reply *reply);
void link_put_location(Link *link, Location location);
