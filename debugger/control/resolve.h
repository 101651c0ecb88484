// Turns what the user wrote into a breakpoint's Spec, and checks it at once against the loaded classes and
// the class path, so that one that can never bind is refused with near names instead of being silently
// missed.
#pragma once

#include "debugger/control/breakpoints.h"

// Where a spec is known to lead. Without locations, it may yet match a class that some loader brings.
typedef struct Resolution {
  Locations locations; // Owned.
  const char *doubt;   // A sentence on why it may never bind, or NULL.
} Resolution;

// Fills an empty list with the classes that a spec names: the loaded ones, then the others of the class path.
// Returns whether the class path had any, so that nested classes that are not loaded yet are among them.
bool resolve_types(Debugger *debugger, const Spec *spec, Types *types);
// For code. A line without code moves on to the next that has some, and the spec is changed to match.
bool resolve_code(Debugger *debugger, Breakpoint *breakpoint, const char *text, const char *default_file,
                  Resolution *resolution);
// Takes `Class.field`, or an expression for a field or an array element.
bool resolve_watch(Debugger *debugger, Breakpoint *breakpoint, const char *text, Resolution *resolution);
// Takes an exception class, or "" for all.
bool resolve_catch(Debugger *debugger, Breakpoint *breakpoint, const char *text, Resolution *resolution);
// Fails, saying why none of these classes has the breakpoint's method or field.
bool explain_missing_member(Debugger *debugger, const Breakpoint *breakpoint, const Types *types);
