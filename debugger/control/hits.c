#include "debugger/control/hits.h"

#include "common/text.h"
#include "debugger/control/trace.h"
#include "debugger/expr/check.h"
#include "debugger/expr/compile.h"
#include "debugger/expr/evaluate.h"
#include "debugger/expr/overloads.h"
#include "debugger/expr/printf.h"
#include "debugger/target/flow.h"

// The trees that were evaluated at a hit.
typedef struct Evaluated {
  Node *condition;
  PrintfCall printf;
} Evaluated;

// An object would be read only after the program had gone on, so the VM collects just what it can send whole.
static bool compile_arguments(const Scope *scope, const Nodes *arguments, Buffer *programs) {
  buffer_u32(programs, arguments->count);
  vec_each (argument, arguments) {
    const char *signature = (*argument)->signature;
    if (!signature || (signature_is_reference(signature) && !text_equals(signature, SIGNATURE_STRING)) ||
        !compile_expression(scope, *argument, programs))
      return false;
  }
  return true;
}

// Later hits may reach parts of a condition, and so types, that the first did not. Each doubling tries again.
static void move_into_vm(const Scope *scope, const Breakpoint *breakpoint, Site *site,
                         const Evaluated *evaluated) {
  site->evaluations++;
  if (!scope->target->is_cjvm || (site->evaluations & (site->evaluations - 1))) return;
  Buffer condition = {0}, collect = {0};
  bool has_condition = evaluated->condition && compile_condition(scope, evaluated->condition, &condition);
  // A collecting request cannot stop when its condition fails, nor count hits to ignore.
  bool collects = evaluated->printf.format && !breakpoint->condition && !breakpoint->ignore_count &&
                  compile_arguments(scope, &evaluated->printf.arguments, &collect);
  if (has_condition || collects)
    site_run_in_vm(scope->target, site, has_condition ? &condition : NULL, collects ? &collect : NULL);
  buffer_destroy(&condition);
  buffer_destroy(&collect);
}

static bool print_dprintf(Debugger *debugger, const Scope *scope, const Breakpoint *breakpoint,
                          PrintfCall *call) {
  Buffer text = {0};
  bool ok = printf_parse(breakpoint->format, scope->arena, call, scope->error) &&
            printf_evaluate(scope, call, &text);
  if (ok) debugger->observer.output(buffer_text(&text));
  buffer_destroy(&text);
  return ok;
}

void hits_print_collected(void *context, const Event *event, const Value *values, size_t count,
                          const char *failure) {
  Debugger *debugger = context;
  Breakpoint *breakpoint;
  if (!breakpoint_site(debugger, event, &breakpoint) || !breakpoint->format) return;
  Scope scope = debugger_scope(debugger, (Frame){0});
  PrintfCall call;
  Buffer text = {0};
  breakpoint->hit_count++;
  if (!failure && printf_parse(breakpoint->format, scope.arena, &call, scope.error) &&
      call.arguments.count == count && printf_format(&scope, call.format, values, &text))
    debugger->observer.output(buffer_text(&text));
  else
    debugger_notify(debugger, "Dprintf %d: %s.", breakpoint->number,
                    failure ? failure : debugger->error.message);
  buffer_destroy(&text);
}

// On a line with a lambda, a condition on the lambda's parameter means nothing in the code around it.
static bool applies_only_elsewhere(const Scope *scope, const Breakpoint *breakpoint, const char *text) {
  Error ignored;
  Scope other = *scope;
  other.error = &ignored;
  bool valid_here = false, valid_anywhere = false;
  vec_each (site, &breakpoint->sites) {
    other.location = site->filter.location;
    other.frame = location_equals(other.location, scope->location) ? scope->frame : (Frame){0};
    Nodes nodes;
    bool valid = other.location.method && parse_expressions(text, scope->arena, &nodes, &ignored);
    for (size_t i = 0; valid && i < nodes.count; i++) valid = check_tree(&other, nodes.items[i]);
    valid_anywhere |= valid;
    valid_here |= valid && other.frame.thread;
  }
  return valid_anywhere && !valid_here;
}

// Returns whether the hit counts. If its condition fails it does, with the reason noted.
static bool passes_condition(const Scope *scope, Hit *hit, Evaluated *evaluated) {
  const char *condition = hit->breakpoint->condition;
  bool holds = true;
  if (!condition) return true;
  Node *root = parse_expression(condition, scope->arena, scope->error);
  if (root && evaluate_condition(scope, root, &holds)) {
    evaluated->condition = root;
    return holds;
  }
  hit->failure = arena_strdup(scope->arena, scope->error->message);
  return !applies_only_elsewhere(scope, hit->breakpoint, condition);
}

static void judge_hit(Debugger *debugger, const Event *event, Hit hit, Stop *stop) {
  Breakpoint *breakpoint = hit.breakpoint;
  if (breakpoint->frame_limit &&
      thread_frame_count(debugger->target, event->thread) > breakpoint->frame_limit)
    return;
  Scope scope = debugger_scope(debugger, (Frame){event->thread, 0});
  Evaluated evaluated = {0};
  bool counts = passes_condition(&scope, &hit, &evaluated);
  breakpoint->hit_count += counts;
  if (counts && !hit.failure && breakpoint->ignore_count) {
    breakpoint->ignore_count--;
  } else if (counts && !hit.failure && breakpoint->kind == BREAK_TRACE) {
    trace_enter(debugger, event);
  } else if (counts && !hit.failure && breakpoint->format) {
    if (!print_dprintf(debugger, &scope, breakpoint, &evaluated.printf)) {
      evaluated.printf.format = NULL;
      if (!applies_only_elsewhere(&scope, breakpoint, breakpoint->format))
        debugger_notify(debugger, "Dprintf %d: %s.", breakpoint->number, debugger->error.message);
    }
  } else if (counts) {
    vec_push(&stop->hits, hit);
  }
  // A call may have loaded classes, which adds sites and so moves them.
  Site *site = event->kind == JDWP_EVENT_BREAKPOINT ? breakpoint_site(debugger, event, &breakpoint) : NULL;
  if (site && !hit.failure) move_into_vm(&scope, breakpoint, site, &evaluated);
}

// The JDK throws and catches exceptions of its own, as when it loads classes.
static bool is_library_business(Target *target, const Event *event) {
  Method *method;
  for (Frame frame = {event->thread, 0};
       (method = frame_location(target, frame).method) && method_is_foreign(method); frame.level++)
    if (method == event->catch_location.method) return true;
  return false;
}

static Value watched_value(Target *target, const Site *site, const Event *event) {
  if (site->filter.field) return field_read(site->filter.field, event->object);
  ValueList element = array_read(target, event->object, site->filter.index, 1);
  return element.count ? *element.items : (Value){0};
}

// A watchpoint on Sub.field means instances of Sub, even if a superclass declares the field.
static bool is_watched_object(Target *target, const Breakpoint *breakpoint, const Event *event) {
  if (breakpoint->fixed.instance) return event->object.object == breakpoint->fixed.instance;
  Type *type = breakpoint->spec.class_name ? object_type(target, event->object) : NULL;
  for (size_t i = 0; type && i < type_lineage(type)->count; i++)
    if (spec_matches_type(&breakpoint->spec, type->lineage.items[i])) return true;
  return !type;
}

static void judge_access(Debugger *debugger, const Event *event, const Site *site, Breakpoint *breakpoint,
                         Stop *stop) {
  Target *target = debugger->target;
  if (!is_watched_object(target, breakpoint, event)) return;
  Value current = watched_value(target, site, event);
  Hit hit = {breakpoint, .new_value = current, .access = event->location};
  bool writes = event->kind != JDWP_EVENT_FIELD_ACCESS && event->kind != JDWP_EVENT_ELEMENT_ACCESS;
  // Backwards, the write has just been undone: as in gdb, the earlier value is the new one.
  bool is_done = debugger->backwards || event->kind == JDWP_EVENT_ELEMENT_MODIFIED;
  if (writes) hit.old_value = is_done ? event->value : current;
  if (writes && !is_done) hit.new_value = event->value;
  if (breakpoint->kind == BREAK_WATCH && value_bits(hit.old_value) == value_bits(hit.new_value)) return;
  Bytecode instruction;
  Request trap = {0};
  if (writes && !is_done && flow_decode(event->location, &instruction)) {
    Filter next = {.thread = event->thread,
                   .location = {event->location.method, instruction.bci + instruction.length}};
    trap = request_set(target, JDWP_EVENT_BREAKPOINT, &next);
  }
  if (!trap.id) return judge_hit(debugger, event, hit, stop);
  // Once overwritten, the old value may have nothing else to keep it alive.
  if (value_is_object(hit.old_value))
    link_ask(&target->link, JDWP_OBJECT_DISABLE_COLLECTION, hit.old_value.object);
  vec_push(&debugger->pending_accesses, (PendingAccess){trap, breakpoint->number, hit});
}

static PendingAccess take_pending(Debugger *debugger, size_t index) {
  PendingAccess pending = debugger->pending_accesses.items[index];
  vec_remove(&debugger->pending_accesses, index);
  request_clear(debugger->target, &pending.trap);
  if (value_is_object(pending.hit.old_value))
    target_release_later(debugger->target, pending.hit.old_value.object);
  return pending;
}

void hits_drop_pending(Debugger *debugger) {
  while (debugger->pending_accesses.count) take_pending(debugger, 0);
}

void hits_judge(Debugger *debugger, const Event *event, Stop *stop) {
  for (size_t i = 0; i < debugger->pending_accesses.count; i++) {
    if (!event_answers(event, debugger->pending_accesses.items[i].trap)) continue;
    PendingAccess pending = take_pending(debugger, i);
    if (breakpoint_find(debugger, pending.breakpoint_number)) judge_hit(debugger, event, pending.hit, stop);
    return;
  }
  Breakpoint *breakpoint;
  const Site *site = breakpoint_site(debugger, event, &breakpoint);
  if (!site) return;
  if (breakpoint_is_watch(breakpoint)) return judge_access(debugger, event, site, breakpoint, stop);
  if (breakpoint->kind == BREAK_CATCH) {
    if (!breakpoint->spec.class_name && is_library_business(debugger->target, event)) return;
    stop->exception = event->object;
    dollars_set(&debugger->dollars, "$exception", event->object, &debugger->error);
  }
  if (breakpoint->kind != BREAK_TRACE)
    return judge_hit(debugger, event, (Hit){.breakpoint = breakpoint}, stop);
  if (debugger->backwards) return;
  if (event->location.bci == 0) judge_hit(debugger, event, (Hit){.breakpoint = breakpoint}, stop);
  trace_reach(debugger, event);
}
