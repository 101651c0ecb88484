// Where an expression is checked and evaluated, and what the names of classes mean there.
#pragma once

#include "debugger/expr/dollars.h"
#include "debugger/target/sources.h"
#include "debugger/target/threads.h"

typedef struct Scope {
  Target *target;    // NULL without a program: then only literals and $ variables have values.
  Location location; // Decides what is visible. May be nowhere.
  Frame frame;       // At that location. Checking can do without it.
  bool may_run_code; // Whether classes may be loaded and initialized to resolve names.
  Sources *sources;
  Dollars *dollars;
  Arena *arena;
  Error *error;
} Scope;

// The class of the location, or NULL.
Type *scope_class(const Scope *scope);
// The class whose source encloses that of this one, or NULL.
Type *scope_outer_class(const Scope *scope, Type *type);
// Returns NULL, with no error, unless the type is loaded.
Type *scope_loaded_type(const Scope *scope, const char *signature);
// Loads the type if that is needed and allowed.
Type *scope_load_type(const Scope *scope, const char *signature);
// Resolves a simple or qualified name as Java would here. Failing that, any class that alone has the name
// will do.
Type *scope_find_class(const Scope *scope, const char *name);
// Returns NULL with no error if there is none.
Type *scope_member_class(const Scope *scope, Type *outer, const char *name);
// The classes from which the source file may import a static member of this name.
TypeList scope_static_imports(const Scope *scope, const char *member);
// The constant of this name in the program's loaded enums, if there is just one.
Field *scope_enum_constant(const Scope *scope, const char *name);
