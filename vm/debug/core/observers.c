#include "vm/debug/core/observers.h"

#include "vm/debug/core/departure.h"
#include "vm/debug/core/ids.h"
#include "vm/debug/core/instruction.h"
#include "vm/debug/core/invocation.h"
#include "vm/debug/core/locals.h"
#include "vm/debug/core/report.h"
#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/hooks.h"

static bool connected, watches_elements;
static WriteObserver write_recorder;
static VEC(const Symbol *) unloaded_names; // Changes with the world stopped.

// The current thread, if what it does causes events.
static DebugThread *observed(const Thread *t) {
  DebugThread *self = debug_thread(t);
  return self && !self->muted ? self : NULL;
}

static void report_here(Thread *t, Event event) {
  event.thread = observed(t);
  if (!event.thread || !first_request[event.kind]) return;
  event.location = debug_thread_location(event.thread);
  HANDLE_SCOPE(t);
  event_report(t, &event);
}

static void on_thread_started(Thread *t) {
  debug_thread_begin(t);
  safepoint_poll(t);
  if (debug_thread(t)) event_report(t, &(Event){.kind = JDWP_EVENT_THREAD_START, .thread = t->debug});
}

static void on_thread_ending(Thread *t) {
  if (!debug_thread(t)) return;
  event_report(t, &(Event){.kind = JDWP_EVENT_THREAD_DEATH, .thread = t->debug});
  if (requests_follow_thread(t->debug)) {
    STOPPED_WORLD_SCOPE(t);
    requests_forget_thread(t, t->debug);
  }
  debug_thread_end(t);
}

static void on_class_prepared(Thread *t, Class *cls) {
  if (requests_span_classes()) {
    STOPPED_WORLD_SCOPE(t);
    requests_add_class(t, cls);
  }
  event_report(t, &(Event){.kind = JDWP_EVENT_CLASS_PREPARE, .thread = observed(t), .cls = cls});
}

static void on_class_unloading(Class *cls) {
  requests_forget_class(cls);
  if (!class_is_array(cls)) vec_push(&unloaded_names, class_java_name(cls));
  debug_client->wake();
}

void observers_report_unloading(Thread *t) {
  STOPPED_WORLD_SCOPE(t);
  requests_sweep(t);
  vec_each (name, &unloaded_names)
    event_report(t, &(Event){.kind = JDWP_EVENT_CLASS_UNLOAD, .unloaded_name = (*name)->text});
  vec_destroy(&unloaded_names);
}

typedef struct Fate {
  Location handler;        // Nowhere if no Java frame would catch the exception.
  uint32_t frames_unwound; // To get there.
} Fate;

static Fate fate_of(Thread *t, Handle exception) {
  Fate fate = {0};
  t->debug->muted++;
  each_frame (frame, t) {
    t->exception = *exception;
    int32_t handler_bci = exception_find_handler(t, frame.method, frame.bci);
    if (handler_bci >= 0) {
      fate.handler = (Location){frame.method, handler_bci};
      break;
    }
    fate.frames_unwound++;
  }
  t->debug->muted--;
  t->exception = NULL;
  return fate;
}

static void on_exception_thrown(Thread *t, Handle exception) {
  DebugThread *self = observed(t);
  if (!self ||
      !(first_request[JDWP_EVENT_EXCEPTION] || first_request[JDWP_EVENT_SINGLE_STEP] || self->departure))
    return;
  Fate fate = fate_of(t, exception);
  report_here(t, (Event){.kind = JDWP_EVENT_EXCEPTION, .object = exception, .catch_location = fate.handler});
  if (self->departure && !t->activation->kind->compiled && departure_advance(t) == DEPARTURE_LEAVING) return;
  each_step (step, self) step_notice_unwinding(t, step, frames_count(t) - fate.frames_unwound);
}

static bool ignores_if_caught(const Thread *t, const Object *exception) {
  const DebugThread *self = observed(t);
  if (!self) return true;
  if (first_request[JDWP_EVENT_SINGLE_STEP] || self->departure) return false;
  each_request (request, JDWP_EVENT_EXCEPTION) {
    // Only the first filter can be judged alone, since a later one may follow a count.
    const Filter *first = request->filters.count ? request->filters.items : NULL;
    if (!first || first->kind != JDWP_MODIFIER_EXCEPTION_ONLY) return false;
    if (first->caught && (!first->cls || object_is_a(exception, first->cls))) return false;
  }
  return true;
}

// A compiled frame that was told to leave while it was throwing can only do so now.
static void on_frames_resumed(Thread *t) {
  locals_make_waiting_writes(t);
  if (departure_is_due(t)) t->exception = NULL;
}

static void on_monitor_contended(Thread *t, Handle object, bool entered) {
  uint8_t kind = entered ? JDWP_EVENT_MONITOR_CONTENDED_ENTERED : JDWP_EVENT_MONITOR_CONTENDED_ENTER;
  report_here(t, (Event){.kind = kind, .object = object});
}

// For waits, class filters test the monitor's class.
static void on_monitor_waiting(Thread *t, Handle object, int64_t timeout_millis) {
  report_here(t, (Event){.kind = JDWP_EVENT_MONITOR_WAIT,
                         .object = object,
                         .cls = object_class(*object),
                         .timeout_millis = timeout_millis});
}

static void on_monitor_waited(Thread *t, Handle object, bool timed_out) {
  report_here(t, (Event){.kind = JDWP_EVENT_MONITOR_WAITED,
                         .object = object,
                         .cls = object_class(*object),
                         .timed_out = timed_out});
}

static void report_with_value(Thread *t, Event event, BasicType type, Value *value) {
  HANDLE_SCOPE(t);
  if (value) event.value = value_hold(t, type, *value);
  report_here(t, event);
  if (value) *value = value_of(event.value);
}

static void on_native_method(Thread *t, const Method *method, Value *result) {
  Event event = {.kind = result ? JDWP_EVENT_METHOD_EXIT : JDWP_EVENT_METHOD_ENTRY};
  report_with_value(t, event, method->return_type, result);
}

static void on_jni_field(Thread *t, Field *field, Handle instance, Value *written) {
  Event event = {.kind = written ? JDWP_EVENT_FIELD_MODIFICATION : JDWP_EVENT_FIELD_ACCESS,
                 .field = field,
                 .object = instance};
  report_with_value(t, event, field->type, written);
}

static void on_heap_write(Object *object, size_t offset, size_t size_bytes) {
  instruction_notice_write(object, offset, size_bytes);
  if (write_recorder) write_recorder(object, offset, size_bytes);
}

void observers_follow_requests(void) {
  bool methods = first_request[JDWP_EVENT_METHOD_ENTRY] || first_request[JDWP_EVENT_METHOD_EXIT];
  bool fields = first_request[JDWP_EVENT_FIELD_ACCESS] || first_request[JDWP_EVENT_FIELD_MODIFICATION];
  hooks.native_method = methods ? on_native_method : NULL;
  hooks.jni_field = fields ? on_jni_field : NULL;
  bool elements = first_request[JDWP_EVENT_ELEMENT_MODIFICATION];
  // Compiled code copies arrays without the hook, unless it was there first. None runs while recording.
  if (elements && !watches_elements && compiler.invalidate) compiler.invalidate(current_thread, NULL);
  watches_elements = elements;
  hooks.heap_write = elements ? on_heap_write : write_recorder;
}

void observers_record_writes(WriteObserver recorder) {
  write_recorder = recorder;
  observers_follow_requests();
}

static void set_connected(Thread *t, bool on) {
  connected = on;
  debug_adopt_threads(t, on);
  hooks.thread_started = on ? on_thread_started : NULL;
  hooks.class_prepared = on ? on_class_prepared : NULL;
  hooks.class_unloading = on ? on_class_unloading : NULL;
  hooks.ignores_if_caught = ignores_if_caught;
  hooks.exception_thrown = on ? on_exception_thrown : NULL;
  hooks.monitor_contended = on ? on_monitor_contended : NULL;
  hooks.monitor_waiting = on ? on_monitor_waiting : NULL;
  hooks.monitor_waited = on ? on_monitor_waited : NULL;
}

void observers_connect(Thread *t, const DebugClient *client) {
  debug_client = client;
  set_connected(t, true);
  // These stay, for what threads have yet to finish when the debugger goes.
  hooks.instruction = instruction_observe;
  hooks.frames_resumed = on_frames_resumed;
  hooks.thread_ending = on_thread_ending;
}

void observers_disconnect(Thread *t) {
  requests_clear_all(t);
  observers_follow_requests();
  set_connected(t, false);
  each_debug_thread (thread) {
    if (thread->invocation) thread->invocation->abandoned = true;
    departure_abandon(thread);
  }
  debug_release_all();
  events_hold(false);
  ids_clear();
  vec_destroy(&unloaded_names);
}

void observers_report_unasked(Thread *t, const Event *event, JdwpSuspendPolicy policy) {
  Request automatic = {.kind = event->kind, .policy = policy};
  EventSet set = {0};
  event_set_offer_all(t, &set, event);
  event_set_add(&set, &automatic, event);
  event_set_report(t, &set);
}

void observers_report_death(Thread *t) {
  if (!connected) return;
  observers_report_unloading(t);
  observers_report_unasked(t, &(Event){.kind = JDWP_EVENT_VM_DEATH, .thread = debug_thread(t)},
                           JDWP_SUSPEND_NONE);
}
