#include "vm/debug/core/instruction.h"

#include "vm/classes/pool.h"
#include "vm/debug/core/departure.h"
#include "vm/debug/core/report.h"
#include "vm/debug/core/sites.h"
#include "vm/interp/interp.h"

typedef struct NoticedWrite {
  HeldValue array, old_value; // Kept.
  int32_t index;
} NoticedWrite;

static bool is_method_entry(const DebugThread *self, Location location) {
  Bytecode previous;
  return location.bci == 0 && !(self->visited.method == location.method &&
                                instruction_decode(location.method, self->visited.bci, &previous) &&
                                site_loops_to_start(location.method, &previous));
}

// Returns whether any step ends here.
static bool offer_steps(Thread *t, EventSet *set, const Event *event) {
  bool ended = false;
  each_request (request, JDWP_EVENT_SINGLE_STEP) {
    if (request->spent || request->step.thread != event->thread ||
        !step_ends_at(t, &request->step, event->location))
      continue;
    ended = true;
    event_set_offer(t, set, request, event);
  }
  return ended;
}

static void hasten_steps(Thread *t, const DebugThread *self) {
  bool is_slow = false;
  each_step (step, self) is_slow |= step_is_slow(step);
  if (!is_slow) return;
  STOPPED_WORLD_SCOPE(t);
  each_step (step, self)
    if (step_is_slow(step)) step_trap_entries(t, step);
}

static void report_arrival(Thread *t, DebugThread *self, Location location) {
  EventSet set = {0};
  Event entry, step;
  if (first_request[JDWP_EVENT_METHOD_ENTRY] && is_method_entry(self, location)) {
    entry = event_at(JDWP_EVENT_METHOD_ENTRY, self, location);
    event_set_offer_all(t, &set, &entry);
  }
  bool step_ended = false;
  if (first_request[JDWP_EVENT_SINGLE_STEP]) {
    step = event_at(JDWP_EVENT_SINGLE_STEP, self, location);
    step_ended = offer_steps(t, &set, &step);
    if (!step_ended) hasten_steps(t, self);
  }
  Event breakpoint = event_at(JDWP_EVENT_BREAKPOINT, self, location);
  event_set_offer_all(t, &set, &breakpoint);
  if (step_ended) {
    STOPPED_WORLD_SCOPE(t);
    requests_restart_steps(t, self);
  }
  event_set_report(t, &set);
}

// Just beyond the top frame's operands.
static const Value *operands_end(const Thread *t) {
  StackFrame frame;
  frames_first(t, &frame);
  uint32_t depth;
  const Value *slots = interp_frame_slots(&frame, &depth);
  return slots + frame_stack_base(frame.method) + depth;
}

static HeldValue take_operand(Thread *t, const Value **operands, BasicType type) {
  *operands -= type_slots(type);
  return value_hold(t, type, type == TYPE_VOID ? NO_VALUE : value_truncate(type, **operands));
}

// These two return false if the instruction is going to throw instead.
static bool describe_field_access(Thread *t, const Bytecode *instruction, Event *event) {
  event->field = resolve_field(t, event->location.method, instruction);
  t->exception = NULL;
  if (!event->field) return false;
  const Value *operands = operands_end(t);
  if (event->kind == JDWP_EVENT_FIELD_MODIFICATION)
    event->value = take_operand(t, &operands, event->field->type);
  if (field_is_static(event->field)) return true;
  event->object = take_operand(t, &operands, TYPE_REF).object;
  return *event->object;
}

static bool describe_element_access(Thread *t, const Bytecode *instruction, Event *event) {
  bool writes = event->kind == JDWP_EVENT_ELEMENT_MODIFICATION;
  uint32_t value_slots = writes ? 1 + (instruction->op == OP_LASTORE || instruction->op == OP_DASTORE) : 0;
  const Value *operands = operands_end(t), *array_and_index = operands - value_slots - 2;
  if (!array_and_index[0].ref) return false;
  event->object = handle_new(t, array_and_index[0].ref);
  event->index = array_and_index[1].i;
  if (writes) event->value = take_operand(t, &operands, object_class(*event->object)->element_type);
  return true;
}

static void report_effect(Thread *t, DebugThread *self, Location location, uint8_t kind) {
  Event event = event_at(kind, self, location);
  Bytecode instruction = instruction_at(location.method, location.bci);
  if (kind == JDWP_EVENT_METHOD_EXIT) {
    const Value *operands = operands_end(t);
    event.value = take_operand(t, &operands, location.method->return_type);
  } else if (kind == JDWP_EVENT_FIELD_ACCESS || kind == JDWP_EVENT_FIELD_MODIFICATION) {
    if (!describe_field_access(t, &instruction, &event)) return;
  } else if (!describe_element_access(t, &instruction, &event)) {
    return;
  }
  event_report(t, &event);
}

void instruction_notice_write(Object *object, size_t offset, size_t size_bytes) {
  Thread *t = current_thread;
  DebugThread *self = t ? debug_thread(t) : NULL;
  if (!self || self->muted || self->noticed_write) return;
  each_request (request, JDWP_EVENT_ELEMENT_MODIFICATION) {
    const Filter *element = filters_find(&request->filters, JDWP_MODIFIER_ELEMENT_ONLY);
    const Class *cls = object_class(object);
    if (*element->object != object || !element_overlaps(object, element->index, offset, size_bytes)) continue;
    HANDLE_SCOPE(t);
    self->noticed_write = xmalloc(sizeof *self->noticed_write);
    *self->noticed_write = (NoticedWrite){
        .array = value_keep(value_hold(t, TYPE_REF, ref_value(object))),
        .old_value = value_keep(value_hold(t, cls->element_type, element_get(object, element->index))),
        .index = element->index};
    debug_demand_stepping(t, self, true);
    return;
  }
}

static void report_noticed_write(Thread *t, DebugThread *self, Location location) {
  NoticedWrite write = *self->noticed_write;
  free(self->noticed_write);
  self->noticed_write = NULL;
  debug_demand_stepping(t, self, false);
  event_report(t, &(Event){.kind = JDWP_EVENT_ELEMENT_MODIFICATION,
                           .thread = self,
                           .location = location,
                           .object = write.array.object,
                           .index = write.index,
                           .value = write.old_value,
                           .is_past = true});
  value_release(write.array);
  value_release(write.old_value);
}

// Each report may suspend the thread, and the debugger may then tell it to leave the frame.
static bool is_leaving(Thread *t, const DebugThread *self) {
  return UNLIKELY(self->departure) && departure_advance(t) == DEPARTURE_LEAVING;
}

void instruction_observe(Thread *t, Method *method, uint32_t bci) {
  DebugThread *self = debug_thread(t);
  if (!self || self->muted) return;
  HANDLE_SCOPE(t);
  Location location = {method, bci};
  DepartureProgress progress = UNLIKELY(self->departure) ? departure_advance(t) : DEPARTURE_NONE;
  if (progress == DEPARTURE_LEAVING) return;
  if (UNLIKELY(self->noticed_write)) {
    report_noticed_write(t, self, location);
    if (is_leaving(t, self)) return;
  }
  Opcode op = method->code[bci];
  if (progress != DEPARTURE_ARRIVED) report_arrival(t, self, location);
  if (is_leaving(t, self)) return;

  uint8_t kind = site_event_kind(op);
  if (kind && first_request[kind]) {
    report_effect(t, self, debug_thread_location(self), kind);
    if (is_leaving(t, self)) return;
  }
  if (opcode_is_return(op))
    each_step (step, self) step_notice_return(t, step, debug_thread_location(self).method);
  self->visited = location;
}
