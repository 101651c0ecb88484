#include "vm/debug/core/report.h"

#include "vm/debug/core/invocation.h"

const DebugClient *debug_client;
const Event blank_event;

static Mutex hold_lock;
static Condition hold_ended;
static bool holding;

void events_hold(bool held) {
  LOCK_SCOPE(&hold_lock);
  store_relaxed(&holding, held);
  condition_broadcast(&hold_ended);
}

static void await_end_of_hold(Thread *t) {
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&hold_lock);
  while (holding) condition_wait(&hold_ended, &hold_lock);
}

void event_set_add(EventSet *set, Request *request, const Event *event) {
  if (!set->matches.count) requests_pin();
  vec_push(&set->matches, (Match){request, event, NULL});
}

static Collected *collect(Thread *t, const Filter *filter, const Event *event) {
  Collected *results = xcalloc(filter->programs.count + 1, sizeof *results), *result = results;
  vec_each (program, &filter->programs) {
    result->failure = program_run(t, event->thread, program, &result->value);
    result++;
  }
  return results;
}

void event_set_offer(Thread *t, EventSet *set, Request *request, const Event *event) {
  if (load_relaxed(&request->spent)) return;
  bool spent = false, passed = filters_pass(t, &request->filters, event, &spent);
  if (spent) store_relaxed(&request->spent, set->needs_sweep = true);
  if (!passed) return;
  event_set_add(set, request, event);
  const Filter *collector = filters_find(&request->filters, JDWP_MODIFIER_COLLECT);
  if (collector) vec_last(&set->matches).collected = collect(t, collector, event);
}

void event_set_offer_all(Thread *t, EventSet *set, const Event *event) {
  each_request_for (request, event) event_set_offer(t, set, request, event);
}

// The debugger may have cleared requests while this thread was waiting.
static void drop_cleared(EventSet *set) {
  size_t kept = 0;
  vec_each (match, &set->matches) {
    if (match->request->cleared)
      free(match->collected);
    else
      set->matches.items[kept++] = *match;
  }
  set->matches.count = kept;
}

static JdwpSuspendPolicy policy_of(const EventSet *set) {
  JdwpSuspendPolicy policy = set->suspends_all ? JDWP_SUSPEND_ALL : JDWP_SUSPEND_NONE;
  vec_each (match, &set->matches) {
    if (match->event->kind == JDWP_EVENT_CLASS_UNLOAD) continue; // As on HotSpot: it is long past.
    bool lacks_thread = match->request->policy == JDWP_SUSPEND_EVENT_THREAD && !match->event->thread;
    policy = MAX(policy, lacks_thread ? JDWP_SUSPEND_ALL : match->request->policy);
  }
  return policy;
}

static JdwpSuspendPolicy suspend_and_queue(EventSet *set) {
  drop_cleared(set);
  JdwpSuspendPolicy policy = policy_of(set);
  if (policy == JDWP_SUSPEND_ALL) debug_suspend_all();
  if (policy == JDWP_SUSPEND_EVENT_THREAD) debug_suspend(set->matches.items[0].event->thread);
  if (set->matches.count) debug_client->queue_events(set, policy);
  vec_each (match, &set->matches) free(match->collected);
  vec_destroy(&set->matches);
  return policy;
}

void event_await_resumption(Thread *t) {
  DebugThread *self = t->debug;
  for (;;) {
    self->at_event = true;
    debug_client->flush(t);
    safepoint_poll(t);
    self->at_event = false;
    if (!invocation_run_requested(t)) return;
  }
}

void event_set_report(Thread *t, EventSet *set) {
  bool matched = set->matches.count;
  if (!matched && !set->needs_sweep) return;
  if (load_relaxed(&holding) && debug_thread(t)) await_end_of_hold(t);
  bool stops = set->needs_sweep || policy_of(set) != JDWP_SUSPEND_NONE;
  if (stops) debug_stop_world(t);
  JdwpSuspendPolicy policy = suspend_and_queue(set);
  if (matched) requests_unpin();
  if (set->needs_sweep) requests_sweep(t);
  set->needs_sweep = false;
  if (stops) world_resume(t);

  if (policy != JDWP_SUSPEND_NONE && debug_thread(t))
    event_await_resumption(t);
  else if (!world_is_stopped_by(t))
    debug_client->flush(t);
}

void event_report(Thread *t, const Event *event) {
  if (!first_request[event->kind]) return;
  EventSet set = {0};
  event_set_offer_all(t, &set, event);
  event_set_report(t, &set);
}
