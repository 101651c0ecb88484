// Breakpoints, watchpoints, catchpoints, dprintfs and traces. Each names its place by a Spec and is bound
// anew in every run, and in every class that comes to match it, to a set of the VM's event requests.
#pragma once

#include "debugger/control/debugger.h"
#include "debugger/control/spec.h"

typedef enum BreakKind {
  BREAK_CODE,
  BREAK_DPRINTF,
  BREAK_TRACE,
  BREAK_WATCH,
  BREAK_READ,
  BREAK_ACCESS,
  BREAK_CATCH
} BreakKind;

// What becomes of a breakpoint when it stops the program.
typedef enum Disposition { DISPOSITION_KEEP, DISPOSITION_DISABLE, DISPOSITION_DELETE } Disposition;

// One event request of a breakpoint.
typedef struct Site {
  Request request;
  Request replaced; // Other threads may still report hits of the request that this one took over from.
  Filter filter;
  uint64_t evaluations; // Hits that the debugger had to judge itself.
  bool condition_in_vm;
} Site;

typedef struct Breakpoint {
  int number; // 0 for one that `until` or `advance` uses.
  BreakKind kind;
  Disposition disposition;
  bool enabled, ever_bound;
  Spec spec;
  // A watchpoint on one object or array element lasts only as long as the program. Its `filter` is complete.
  Filter fixed;
  uint64_t thread;       // Or 0 for any.
  uint32_t frame_limit;  // Hits with more frames than this do not count. 0 for no limit.
  const char *condition; // Or NULL.
  const char *format;    // A dprintf's format and arguments.
  int64_t ignore_count, hit_count;
  Strings commands;
  VEC(Site) sites;
  ClassWatch *class_watch; // Or NULL.
  Arena arena;
} Breakpoint;

static inline bool breakpoint_is_watch(const Breakpoint *breakpoint) {
  return breakpoint->kind >= BREAK_WATCH && breakpoint->kind <= BREAK_ACCESS;
}
static inline bool breakpoint_is_on_object(const Breakpoint *breakpoint) {
  return breakpoint->fixed.instance || breakpoint->fixed.array;
}

// The caller fills it in and then adds it, or frees it.
Breakpoint *breakpoint_new(BreakKind kind);
void breakpoint_free(Breakpoint *breakpoint);
// Binds it and gives it a number unless it is internal. On failure it is freed.
bool breakpoint_add(Debugger *debugger, Breakpoint *breakpoint, bool is_internal);
void breakpoint_delete(Debugger *debugger, Breakpoint *breakpoint);
// Returns NULL with an error if there is none.
Breakpoint *breakpoint_find(Debugger *debugger, int64_t number);
// Finds the site whose request an event answers. Returns NULL if there is none.
Site *breakpoint_site(const Debugger *debugger, const Event *event, Breakpoint **breakpoint);

// NULL removes it. It is checked where the breakpoint is bound already.
bool breakpoint_set_condition(Debugger *debugger, Breakpoint *breakpoint, const char *condition);
// Makes its requests afresh, after it was enabled, disabled or otherwise changed.
bool breakpoint_rebind(Debugger *debugger, Breakpoint *breakpoint);
// Replaces a site's request by one that has programs for cjvm to run. Either may be NULL.
bool site_run_in_vm(Target *target, Site *site, const Buffer *condition, const Buffer *collect);

void breakpoints_rebind(Debugger *debugger);
void breakpoints_bind_class(Debugger *debugger, Type *type);
// For when the connection is gone.
void breakpoints_forget_program(Debugger *debugger);
