#include "vm/debug/core/requests.h"

#include "common/map.h"
#include "vm/debug/core/sites.h"

Request *first_request[EVENT_KIND_LIMIT];

static VEC(Request *) removed; // Out of their lists, but perhaps still being read.
static Map by_id, breakpoints_by_location;
static uint32_t pin_count;
static int32_t last_id;

#define each_request_of_any_kind(request)                \
  for (int kind_ = 0; kind_ < EVENT_KIND_LIMIT; kind_++) \
    each_request (request, kind_)

// There may be thousands of the other two kinds, which neither span classes nor follow a thread.
#define each_roving_request(request)                                         \
  for (int kind_ = 0; kind_ < EVENT_KIND_LIMIT; kind_++)                     \
    if (kind_ != JDWP_EVENT_BREAKPOINT && kind_ != JDWP_EVENT_CLASS_PREPARE) \
      each_request (request, kind_)

void requests_pin(void) { fetch_add(&pin_count, 1); }
void requests_unpin(void) { fetch_add(&pin_count, -1); }

static uint8_t list_of(uint8_t kind) {
  return kind == JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE ? JDWP_EVENT_METHOD_EXIT : kind;
}

bool request_kind_is_known(uint8_t kind) {
  return (kind >= JDWP_EVENT_SINGLE_STEP && kind <= JDWP_EVENT_CLASS_LOAD &&
          kind != JDWP_EVENT_USER_DEFINED) ||
         (kind >= JDWP_EVENT_METHOD_ENTRY && kind <= JDWP_EVENT_MONITOR_WAITED) ||
         kind == JDWP_EVENT_FIELD_ACCESS || kind == JDWP_EVENT_FIELD_MODIFICATION ||
         kind == JDWP_EVENT_EXCEPTION_CATCH || kind == JDWP_EVENT_VM_START || kind == JDWP_EVENT_VM_DEATH ||
         kind == JDWP_EVENT_ELEMENT_ACCESS || kind == JDWP_EVENT_ELEMENT_MODIFICATION;
}

bool request_is_complete(const Request *request) {
  switch (request->kind) {
  case JDWP_EVENT_SINGLE_STEP: return request->step.thread;
  case JDWP_EVENT_BREAKPOINT: return filters_find(&request->filters, JDWP_MODIFIER_LOCATION_ONLY);
  case JDWP_EVENT_FIELD_ACCESS:
  case JDWP_EVENT_FIELD_MODIFICATION: return filters_find(&request->filters, JDWP_MODIFIER_FIELD_ONLY);
  case JDWP_EVENT_ELEMENT_ACCESS:
  case JDWP_EVENT_ELEMENT_MODIFICATION: return filters_find(&request->filters, JDWP_MODIFIER_ELEMENT_ONLY);
  default: return true;
  }
}

void request_free(Request *request) {
  filters_destroy(&request->filters);
  free(request);
}

static bool is_about_methods(const Request *request) {
  return request->kind == JDWP_EVENT_METHOD_ENTRY || list_of(request->kind) == JDWP_EVENT_METHOD_EXIT;
}

// Method events in every class are cheaper to see in stepping mode than through traps everywhere.
static bool needs_stepping(const Request *request) {
  return is_about_methods(request) && !filters_test_class(&request->filters);
}

static bool spans_classes(const Request *request) {
  if (request->spent) return false;
  if (is_about_methods(request)) return !needs_stepping(request);
  return filters_find(&request->filters, JDWP_MODIFIER_FIELD_ONLY) ||
         filters_find(&request->filters, JDWP_MODIFIER_ELEMENT_ONLY);
}

static void trap_class(Thread *t, Request *request, Class *cls) {
  if (!cls->method_count || !class_is_prepared(cls) || !filters_admit_class(&request->filters, cls)) return;
  each_method (method, cls) sites_trap(t, &request->traps, list_of(request->kind), &request->filters, method);
}

static void trap_all_classes(Thread *t, Request *request) {
  ClassList classes = classes_list();
  vec_each (cls, &classes) trap_class(t, request, *cls);
  vec_destroy(&classes);
}

static void demand_stepping(Thread *t, Request *request) {
  const Filter *only = filters_find(&request->filters, JDWP_MODIFIER_THREAD_ONLY);
  DebugThread *thread = only ? debug_thread_find(*only->object) : NULL;
  if (thread && thread->thread) {
    request->stepping_thread = thread;
    debug_demand_stepping(t, thread, true);
  } else {
    request->steps_all_threads = true;
    debug_demand_stepping_of_all(t, true);
  }
}

static Location breakpoint_location(const Request *request) {
  return filters_find(&request->filters, JDWP_MODIFIER_LOCATION_ONLY)->location;
}

Request *first_breakpoint_at(Location location) {
  return map_get(&breakpoints_by_location, location_key(location));
}

static void enlist(Request *request) {
  request->link = &first_request[list_of(request->kind)];
  request->next = *request->link;
  if (request->next) request->next->link = &request->next;
  *request->link = request;
  map_put(&by_id, request->id, request);
  if (request->kind != JDWP_EVENT_BREAKPOINT) return;
  request->next_at_location = first_breakpoint_at(breakpoint_location(request));
  map_put(&breakpoints_by_location, location_key(breakpoint_location(request)), request);
}

// Its own links stay, for any thread that stands on it.
static void delist(Request *request) {
  *request->link = request->next;
  if (request->next) request->next->link = request->link;
  map_remove(&by_id, request->id);
  if (request->kind != JDWP_EVENT_BREAKPOINT) return;
  uint64_t key = location_key(breakpoint_location(request));
  Request *first = map_remove(&breakpoints_by_location, key), **link = &first;
  while (*link != request) link = &(*link)->next_at_location;
  *link = request->next_at_location;
  if (first) map_put(&breakpoints_by_location, key, first);
}

void request_add(Thread *t, Request *request) {
  request->id = ++last_id;
  enlist(request);
  if (request->kind == JDWP_EVENT_SINGLE_STEP) {
    request->step.filters = &request->filters;
    step_begin(t, &request->step);
  } else if (request->kind == JDWP_EVENT_BREAKPOINT) {
    trap_set_add(t, &request->traps, breakpoint_location(request));
  } else if (needs_stepping(request)) {
    demand_stepping(t, request);
  } else if (spans_classes(request)) {
    trap_all_classes(t, request);
  }
}

static void retire(Thread *t, Request *request) {
  delist(request);
  vec_push(&removed, request);
  trap_set_clear(t, &request->traps);
  if (request->step.thread) step_end(t, &request->step);
  if (request->stepping_thread) debug_demand_stepping(t, request->stepping_thread, false);
  if (request->steps_all_threads) debug_demand_stepping_of_all(t, false);
}

static bool may_be_read(void) {
  each_debug_thread (thread)
    if (thread->muted) return true;
  return load_ordered(&pin_count);
}

static void free_removed(void) {
  if (may_be_read()) return;
  vec_each (request, &removed) request_free(*request);
  removed.count = 0;
}

void requests_sweep(Thread *t) {
  each_request_of_any_kind (request)
    if (request->spent) retire(t, request);
  free_removed();
}

static void mark_cleared(Request *request) { request->spent = request->cleared = true; }

void request_clear(Thread *t, uint8_t kind, int32_t id) {
  Request *request = map_get(&by_id, id);
  if (!request || list_of(request->kind) != list_of(kind)) return;
  mark_cleared(request);
  retire(t, request);
  free_removed();
}

void requests_clear_kind(Thread *t, uint8_t kind) {
  each_request (request, kind) mark_cleared(request);
  requests_sweep(t);
}

void requests_clear_all(Thread *t) {
  each_request_of_any_kind (request) mark_cleared(request);
  vec_each (request, &removed) mark_cleared(*request);
  requests_sweep(t);
}

bool requests_span_classes(void) {
  each_roving_request (request)
    if (spans_classes(request) || request->step.traps_entries) return true;
  return false;
}

void requests_add_class(Thread *t, Class *cls) {
  each_roving_request (request) {
    if (spans_classes(request)) trap_class(t, request, cls);
    if (!request->spent) step_add_class(t, &request->step, cls);
  }
}

void requests_remove_class(Thread *t, const Class *cls) {
  each_request_of_any_kind (request) {
    trap_set_remove_class(t, &request->traps, cls);
    trap_set_remove_class(t, &request->step.traps, cls);
    if (request->kind == JDWP_EVENT_BREAKPOINT && !request->traps.count) mark_cleared(request);
  }
  requests_sweep(t);
}

void requests_forget_class(const Class *cls) {
  each_request_of_any_kind (request) {
    trap_set_forget_class(&request->traps, cls);
    trap_set_forget_class(&request->step.traps, cls);
    vec_each (filter, &request->filters)
      if (filter->cls == cls) mark_cleared(request);
  }
}

static bool follows(const Request *request, const DebugThread *thread) {
  return request->step.thread == thread || request->stepping_thread == thread;
}

bool requests_follow_thread(const DebugThread *thread) {
  each_roving_request (request)
    if (follows(request, thread)) return true;
  return false;
}

void requests_forget_thread(Thread *t, const DebugThread *thread) {
  each_roving_request (request)
    if (follows(request, thread)) mark_cleared(request);
  requests_sweep(t);
}

void requests_restart_steps(Thread *t, const DebugThread *thread) {
  each_step (step, thread) step_begin(t, step);
}
