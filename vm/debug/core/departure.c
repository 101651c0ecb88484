#include "vm/debug/core/departure.h"

#include "vm/classes/pool.h"
#include "vm/debug/core/invocation.h"
#include "vm/debug/core/report.h"
#include "vm/interp/interp.h"

typedef struct Departure {
  uint32_t frame_count; // When the next frame to go is on top.
  bool pops;
  HeldValue result; // Kept. For an early return.

  uint32_t pops_left;
  uint32_t packet_id;
  bool abandoned;
  VEC(HeldValue) arguments; // Kept, by slot. Those of the frame just popped; TYPE_VOID where unknown.
} Departure;

static void release_arguments(Departure *departure) {
  vec_each (argument, &departure->arguments) value_release(*argument);
  vec_destroy(&departure->arguments);
}

static void end(Thread *t, DebugThread *thread) {
  value_release(thread->departure->result);
  release_arguments(thread->departure);
  free(thread->departure);
  thread->departure = NULL;
  debug_demand_stepping(t, thread, false);
}

static void begin(Thread *t, DebugThread *thread, Departure departure) {
  debug_demand_stepping(t, thread, true);
  if (thread->departure) end(t, thread);
  departure.frame_count = debug_frames_count(thread);
  thread->departure = xmalloc(sizeof departure);
  *thread->departure = departure;
}

static bool calls_by_name(const StackFrame *caller, const Method *callee) {
  Bytecode call;
  return instruction_decode(caller->method, caller->bci, &call) && opcode_is_invoke(call.op) &&
         pool_member_name(caller->method->pool, call.index) == callee->name &&
         pool_member_descriptor(caller->method->pool, call.index) == callee->descriptor;
}

// Whether running the caller's instruction again makes the call again.
static bool can_repeat_call(const StackFrame *callee, const StackFrame *caller) {
  bool interpreted_together = callee->activation == caller->activation && !caller->activation->kind->compiled;
  return callee->method->code && (interpreted_together || calls_by_name(caller, callee->method));
}

static JdwpError check_pop(const DebugThread *thread, uint32_t count) {
  uint32_t frame_count = debug_frames_count(thread);
  if (count >= frame_count) return JDWP_ERROR_NO_MORE_FRAMES;
  if (thread->departure && thread->departure->pops) return JDWP_ERROR_OPAQUE_FRAME;
  if (thread->thread->contended ||
      (thread->invocation && frame_count - count <= thread->invocation->frame_count))
    return JDWP_ERROR_OPAQUE_FRAME;
  StackFrame caller;
  debug_frames_first(thread, &caller);
  while (count--) {
    StackFrame callee = caller;
    frames_next(&caller);
    if (!can_repeat_call(&callee, &caller)) return JDWP_ERROR_OPAQUE_FRAME;
  }
  return JDWP_ERROR_NONE;
}

JdwpError departure_pop(Thread *t, DebugThread *thread, uint32_t count, uint32_t packet_id) {
  JdwpError error = check_pop(thread, count);
  if (error) return error;
  begin(t, thread, (Departure){.pops = true, .pops_left = count, .packet_id = packet_id});
  thread->generation++;
  thread_resume(thread->thread);
  return JDWP_ERROR_NONE;
}

JdwpError departure_return(Thread *t, DebugThread *thread, HeldValue result) {
  const Method *method = debug_thread_location(thread).method;
  if (!method) return JDWP_ERROR_NO_MORE_FRAMES;
  if (!method->code || (thread->departure && thread->departure->pops)) return JDWP_ERROR_OPAQUE_FRAME;
  if (!value_fits(result, strrchr(method->descriptor->text, ')') + 1)) return JDWP_ERROR_TYPE_MISMATCH;
  result.type = method->return_type;
  if (result.type != TYPE_REF) result.primitive = value_truncate(result.type, result.primitive);
  begin(t, thread, (Departure){.result = value_keep(result)});
  return JDWP_ERROR_NONE;
}

void departure_abandon(DebugThread *thread) {
  if (thread->departure) thread->departure->abandoned = true;
}

static void return_early(Thread *t, DebugThread *self) {
  Location location = debug_thread_location(self);
  HeldValue result = value_hold(t, self->departure->result.type, value_of(self->departure->result));
  end(t, self);
  event_report(
      t, &(Event){.kind = JDWP_EVENT_METHOD_EXIT, .thread = self, .location = location, .value = result});
  if (self->departure) {
    departure_advance(t);
    return;
  }
  each_step (step, self) step_notice_return(t, step, location.method);
  interp_force_return(t, t, value_of(result));
}

static void save_argument(Thread *t, Departure *departure, const StackFrame *frame, BasicType type) {
  Value value;
  HeldValue saved = {.type = TYPE_VOID};
  if (frame_read_local(frame, departure->arguments.count, type, &value))
    saved = value_keep(value_hold(t, type, value));
  vec_push(&departure->arguments, saved);
  if (type_is_wide(type)) vec_push(&departure->arguments, (HeldValue){.type = TYPE_VOID});
}

// JDWP wants changes to the arguments to stay, and compiled callers have not kept them at all.
static void pop_one(Thread *t, Departure *departure) {
  StackFrame frame, caller;
  frames_first(t, &frame);
  caller = frame;
  frames_next(&caller);
  if (calls_by_name(&caller, frame.method)) {
    if (!method_is_static(frame.method)) save_argument(t, departure, &frame, TYPE_REF);
    for (const char *type = frame.method->descriptor->text + 1; *type != ')'; type = descriptor_next(type))
      save_argument(t, departure, &frame, type_of_descriptor(type));
  }
  departure->pops_left--;
  departure->frame_count--;
  interp_pop_frame(t, t);
}

static void restore_arguments(Thread *t, Departure *departure) {
  StackFrame frame;
  frames_first(t, &frame);
  uint32_t depth;
  Value *slot = interp_frame_slots(&frame, &depth) + frame_stack_base(frame.method);
  slot += depth - departure->arguments.count;
  vec_each (argument, &departure->arguments) {
    if (argument->type != TYPE_VOID) *slot = value_of(*argument);
    slot++;
  }
  release_arguments(departure);
}

static void arrive(Thread *t, DebugThread *self) {
  STOPPED_WORLD_SCOPE(t);
  if (!self->departure->abandoned) debug_client->queue_reply(self->departure->packet_id, NULL, NULL);
  end(t, self);
  self->generation++;
  requests_restart_steps(t, self);
  if (self->suspend_count) thread_suspend(t);
}

bool departure_is_due(const Thread *t) {
  const DebugThread *self = debug_thread(t);
  return self && self->departure && frames_count(t) <= self->departure->frame_count;
}

DepartureProgress departure_advance(Thread *t) {
  DebugThread *self = t->debug;
  Departure *departure = self->departure;
  if (!departure_is_due(t)) return DEPARTURE_NONE;
  self->visited = (Location){0};
  if (!departure->pops) {
    return_early(t, self);
    return DEPARTURE_LEAVING;
  }
  restore_arguments(t, departure);
  if (departure->pops_left) {
    pop_one(t, departure);
    return DEPARTURE_LEAVING;
  }
  arrive(t, self);
  event_await_resumption(t);
  return self->departure ? departure_advance(t) : DEPARTURE_ARRIVED;
}
