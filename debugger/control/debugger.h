// The state of a debugging session, which outlasts each run of the program. Nothing in this layer prints:
// results are returned, and what happens while the program runs goes to an observer.
#pragma once

#include "debugger/control/class_watches.h"
#include "debugger/control/program.h"
#include "debugger/expr/scope.h"
#include "debugger/target/events.h"

// Code that was compiled before a debugger attached has dropped the variables that it no longer needs.
#define UNREADABLE_VARIABLE "<optimized out>"

typedef struct Observer {
  // A line without its end. It may quote the program's text as it is.
  void (*notice)(const char *line);
  // The output of a dprintf, ready to be shown.
  void (*output)(const char *text);
} Observer;

// When only the selected thread runs: never, in steps, or also in `continue`.
typedef enum Locking { LOCKING_OFF, LOCKING_STEP, LOCKING_ON } Locking;

typedef struct Debugger {
  Error error;
  Arena scratch; // Emptied between commands.
  Observer observer;

  Program program;
  ClassPath class_path;
  Sources sources;
  Dollars dollars;
  char *private_folder;

  Target *target;  // NULL while no program is being debugged.
  Process process; // If we launched it.
  bool attached;
  struct timespec loaded_at; // Class files changed since then are new to the VM.
  Frame frame;               // The selected one.
  Buffer typed_ahead;        // Input that the program left unread.

  VEC(struct Breakpoint *) breakpoints;
  ClassWatches class_watches;
  int last_breakpoint_number;
  VEC(struct PendingAccess) pending_accesses;
  VEC(struct TracedCall) traced_calls;
  Request uncaught_exceptions, out_of_memory;
  uint64_t reported_out_of_memory;

  VEC(char *) skips; // Patterns for what `step` does not enter.
  bool steps_into_library;
  Locking locking;
  int call_timeout_seconds; // 0 for none.
  bool recording, backwards;
} Debugger;

void debugger_init(Debugger *debugger, Observer observer);
// Ends a launched program, and lets go of an attached one.
void debugger_destroy(Debugger *debugger);
// Frees the temporary results of the last command.
void debugger_release(Debugger *debugger);

void debugger_notify(Debugger *debugger, const char *format, ...) PRINTF_LIKE(2);
// Each fails with a line that says what is missing.
bool debugger_require_program(Debugger *debugger);
bool debugger_require_frame(Debugger *debugger);
// For expressions in that frame, which may be none.
Scope debugger_scope(Debugger *debugger, Frame frame);
// A folder that only this user can enter, removed at the end. Returns NULL on failure.
const char *debugger_private_folder(Debugger *debugger);
void remove_tree(const char *path);
// Like sources_find, but it also knows where the running program's JDK is.
const SourceFile *debugger_find_source(Debugger *debugger, const char *path);
// The innermost frame of the program's own code, or else frame 0.
Frame debugger_own_frame(Debugger *debugger, uint64_t thread);
// Library and generated code, which backtraces fold.
bool method_is_foreign(Method *method);
// Whether one of `skips` is a pattern such as com.acme.*, and whether any such has the method.
bool skip_is_package(const char *skip);
bool debugger_skips_package_of(const Debugger *debugger, const Method *method);
// Appends "Shop.total (order=Order{id=7})".
void describe_call(Target *target, Frame frame, Buffer *out);
