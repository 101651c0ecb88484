#include "debugger/control/breakpoints.h"

#include "common/text.h"
#include "debugger/control/resolve.h"
#include "debugger/control/trace.h"
#include "debugger/expr/check.h"
#include "debugger/target/flow.h"

#include <inttypes.h>

Breakpoint *breakpoint_new(BreakKind kind) {
  Breakpoint *breakpoint = xmalloc(sizeof *breakpoint);
  *breakpoint = (Breakpoint){.kind = kind, .enabled = true};
  return breakpoint;
}

void breakpoint_free(Breakpoint *breakpoint) {
  vec_destroy(&breakpoint->commands);
  vec_destroy(&breakpoint->sites);
  arena_destroy(&breakpoint->arena);
  free(breakpoint);
}

static bool add_site(Target *target, Breakpoint *breakpoint, uint8_t kind, Filter filter) {
  vec_each (site, &breakpoint->sites) {
    if (site->request.kind == kind && location_equals(site->filter.location, filter.location) &&
        site->filter.field == filter.field && site->filter.exception_class == filter.exception_class)
      return true;
  }
  filter.thread = breakpoint->thread;
  Request request = request_set(target, kind, &filter);
  if (!request.id) return false;
  vec_push(&breakpoint->sites, (Site){request, .filter = filter});
  return breakpoint->ever_bound = true;
}

static bool add_watch_sites(Target *target, Breakpoint *breakpoint, Filter filter) {
  uint8_t read = filter.array ? JDWP_EVENT_ELEMENT_ACCESS : JDWP_EVENT_FIELD_ACCESS;
  uint8_t write = filter.array ? JDWP_EVENT_ELEMENT_MODIFICATION : JDWP_EVENT_FIELD_MODIFICATION;
  return (breakpoint->kind == BREAK_WATCH || add_site(target, breakpoint, read, filter)) &&
         (breakpoint->kind == BREAK_READ || add_site(target, breakpoint, write, filter));
}

static bool add_code_sites(Target *target, Breakpoint *breakpoint, Location location) {
  Bcis bcis = {0};
  vec_push(&bcis, location.bci);
  if (breakpoint->kind == BREAK_TRACE) flow_returns(location.method, &bcis);
  bool ok = true;
  vec_each (bci, &bcis)
    ok = ok &&
         add_site(target, breakpoint, JDWP_EVENT_BREAKPOINT, (Filter){.location = {location.method, *bci}});
  vec_destroy(&bcis);
  return ok;
}

static bool bind_in_class(Target *target, Breakpoint *breakpoint, Type *type) {
  if (breakpoint->kind == BREAK_CATCH) {
    return !type_extends(type, SIGNATURE_THROWABLE) ||
           add_site(target, breakpoint, JDWP_EVENT_EXCEPTION,
                    (Filter){.exception_class = type, .caught = true, .uncaught = true});
  }
  if (breakpoint_is_watch(breakpoint)) {
    Field *field = spec_field(&breakpoint->spec, type);
    return !field || add_watch_sites(target, breakpoint, (Filter){.field = field});
  }
  Locations locations = {0};
  spec_locations(&breakpoint->spec, type, &locations);
  bool ok = true;
  vec_each (location, &locations) ok = ok && add_code_sites(target, breakpoint, *location);
  vec_destroy(&locations);
  return ok;
}

static bool bind(Debugger *debugger, Breakpoint *breakpoint) {
  Target *target = debugger->target;
  if (breakpoint_is_on_object(breakpoint)) return add_watch_sites(target, breakpoint, breakpoint->fixed);
  if (breakpoint->kind == BREAK_CATCH && !breakpoint->spec.class_name)
    return add_site(target, breakpoint, JDWP_EVENT_EXCEPTION, (Filter){.caught = true, .uncaught = true});
  breakpoint->class_watch = class_watch_join(&debugger->class_watches, target, &breakpoint->spec);
  if (!breakpoint->class_watch) return false;
  Types types = {0};
  spec_loaded_types(&breakpoint->spec, target, &types);
  bool ok = true;
  vec_each (type, &types) ok = ok && bind_in_class(target, breakpoint, *type);
  vec_destroy(&types);
  return ok;
}

static void unbind(Debugger *debugger, Breakpoint *breakpoint) {
  Target *target = debugger->target;
  if (target) {
    vec_each (site, &breakpoint->sites) {
      request_clear(target, &site->request);
      if (breakpoint->kind == BREAK_TRACE) trace_drop_calls(debugger, site->filter.location.method);
    }
  }
  if (breakpoint->class_watch) class_watch_leave(&debugger->class_watches, target, breakpoint->class_watch);
  breakpoint->class_watch = NULL;
  breakpoint->sites.count = 0;
}

bool breakpoint_rebind(Debugger *debugger, Breakpoint *breakpoint) {
  unbind(debugger, breakpoint);
  return !debugger->target || !breakpoint->enabled || bind(debugger, breakpoint);
}

// A condition may make sense at only some of the locations, as on a line with a lambda.
static bool check_breakpoint_condition(Debugger *debugger, const Breakpoint *breakpoint,
                                       const char *condition) {
  bool ok = parse_expression(condition, &debugger->scratch, &debugger->error);
  if (!ok || breakpoint_is_watch(breakpoint) || breakpoint->kind == BREAK_CATCH) return ok;
  vec_each (site, &breakpoint->sites) {
    Scope scope = debugger_scope(debugger, (Frame){0});
    scope.location = site->filter.location;
    if ((ok = check_condition(&scope, parse_expression(condition, scope.arena, scope.error)))) break;
  }
  return ok;
}

bool breakpoint_add(Debugger *debugger, Breakpoint *breakpoint, bool is_internal) {
  vec_push(&debugger->breakpoints, breakpoint);
  if (!breakpoint_rebind(debugger, breakpoint) ||
      (breakpoint->condition && !check_breakpoint_condition(debugger, breakpoint, breakpoint->condition))) {
    breakpoint_delete(debugger, breakpoint);
    return false;
  }
  if (!is_internal) breakpoint->number = ++debugger->last_breakpoint_number;
  return true;
}

void breakpoint_delete(Debugger *debugger, Breakpoint *breakpoint) {
  unbind(debugger, breakpoint);
  size_t index = debugger->breakpoints.count - 1;
  while (debugger->breakpoints.items[index] != breakpoint) index--;
  vec_remove(&debugger->breakpoints, index);
  breakpoint_free(breakpoint);
}

Breakpoint *breakpoint_find(Debugger *debugger, int64_t number) {
  vec_each (breakpoint, &debugger->breakpoints)
    if ((*breakpoint)->number == number) return *breakpoint;
  error_set(&debugger->error, "No breakpoint number %" PRId64, number);
  return NULL;
}

Site *breakpoint_site(const Debugger *debugger, const Event *event, Breakpoint **breakpoint) {
  vec_each (candidate, &debugger->breakpoints) {
    *breakpoint = *candidate;
    vec_each (site, &(*candidate)->sites) {
      if (event_answers(event, site->request) || event_answers(event, site->replaced)) return site;
    }
  }
  return NULL;
}

bool breakpoint_set_condition(Debugger *debugger, Breakpoint *breakpoint, const char *condition) {
  if (condition && !check_breakpoint_condition(debugger, breakpoint, condition)) return false;
  breakpoint->condition = condition ? arena_strdup(&breakpoint->arena, condition) : NULL;
  return breakpoint_rebind(debugger, breakpoint);
}

bool site_run_in_vm(Target *target, Site *site, const Buffer *condition, const Buffer *collect) {
  Filter filter = site->filter;
  filter.condition = condition;
  filter.collect = collect;
  Request request = request_set(target, site->request.kind, &filter);
  if (!request.id) return false;
  site->replaced = site->request;
  request_clear(target, &site->request);
  site->request = request;
  site->condition_in_vm = condition;
  return true;
}

static void report_failure(Debugger *debugger, const Breakpoint *breakpoint) {
  debugger_notify(debugger, "Breakpoint %d (%s) cannot be set. %s.", breakpoint->number,
                  breakpoint->spec.text, debugger->error.message);
}

void breakpoints_rebind(Debugger *debugger) {
  vec_each (breakpoint, &debugger->breakpoints)
    if (!breakpoint_rebind(debugger, *breakpoint)) report_failure(debugger, *breakpoint);
}

void breakpoints_bind_class(Debugger *debugger, Type *type) {
  const char *file = type_source_path(type) ? file_name(type->source_path) : "";
  vec_each (it, &debugger->breakpoints) {
    Breakpoint *breakpoint = *it;
    const Spec *spec = &breakpoint->spec;
    if (spec->java_file && !text_equals(spec->java_file, file)) continue; // The quick way past thousands.
    if (!breakpoint->class_watch || !spec_matches_type(spec, type)) continue;
    bool should_bind_here = spec->class_name && spec->member;
    if (!bind_in_class(debugger->target, breakpoint, type) ||
        (should_bind_here && !breakpoint->ever_bound &&
         !explain_missing_member(debugger, breakpoint, &(Types){&type, 1, 0})))
      report_failure(debugger, breakpoint);
  }
}

void breakpoints_forget_program(Debugger *debugger) {
  for (size_t i = debugger->breakpoints.count; i--;) {
    Breakpoint *breakpoint = debugger->breakpoints.items[i];
    unbind(debugger, breakpoint);
    if (!breakpoint_is_on_object(breakpoint) && !breakpoint->thread) continue;
    if (breakpoint->number)
      debugger_notify(debugger, "%s %d deleted because its %s is gone.",
                      breakpoint_is_watch(breakpoint) ? "Watchpoint" : "Breakpoint", breakpoint->number,
                      breakpoint->thread ? "thread" : "object");
    if (breakpoint->number) breakpoint_delete(debugger, breakpoint);
  }
}
