#include "vm/debug/record/past_events.h"

#include "vm/classes/pool.h"
#include "vm/interp/interp.h"
#include "vm/runtime/access.h"

void encounter_offer(Thread *t, Encounter *encounter, Request *request, const Event *event) {
  if (!encounter->is_trial)
    event_set_offer(t, &encounter->set, request, arena_copy(&encounter->events, event, sizeof *event));
  else if (request->policy != JDWP_SUSPEND_NONE && !request->spent)
    encounter->would_stop |= filters_pass(t, &request->filters, event, NULL);
}

static void offer_all(Thread *t, Encounter *encounter, uint8_t kind, Event event) {
  event.kind = kind;
  each_request_for (request, &event) encounter_offer(t, encounter, request, &event);
}

static HeldValue value_after(Thread *t, const JournalEntry *write, size_t offset, BasicType type) {
  journal_swap(write);
  HeldValue value = value_hold(t, type, access_load(*write->object, offset, type));
  journal_swap(write);
  return value;
}

static bool writes_field(const JournalEntry *write, const Field *field) {
  const Object *object = *write->object;
  return field->offset - write->offset < write->size_bytes &&
         (field_is_static(field) ? object == class_mirror(field->holder)
                                 : object_is_a(object, field->holder));
}

static void offer_write(Thread *t, Encounter *encounter, const JournalEntry *write, Event event) {
  each_request (request, JDWP_EVENT_FIELD_MODIFICATION) {
    Field *field = filters_find(&request->filters, JDWP_MODIFIER_FIELD_ONLY)->field;
    if (request->spent || !writes_field(write, field)) continue;
    event.kind = request->kind;
    event.field = field;
    event.object = field_is_static(field) ? NULL : write->object;
    event.value = value_after(t, write, field->offset, field->type);
    encounter_offer(t, encounter, request, &event);
  }
  each_request (request, JDWP_EVENT_ELEMENT_MODIFICATION) {
    const Filter *element = filters_find(&request->filters, JDWP_MODIFIER_ELEMENT_ONLY);
    const Object *array = *element->object;
    if (!array || array != *write->object ||
        !element_overlaps(array, element->index, write->offset, write->size_bytes))
      continue;
    const Class *cls = object_class(array);
    event.kind = request->kind;
    event.field = NULL;
    event.object = write->object;
    event.index = element->index;
    event.value = value_after(t, write, array_offset(cls->element_shift, element->index), cls->element_type);
    encounter_offer(t, encounter, request, &event);
  }
}

// No class may be loaded now, but the search that really happened has resolved those that matter.
static Location find_catch(const PastStack *stack, const Object *exception) {
  for (size_t depth = stack->frames.count; depth--;) {
    const PastFrame *frame = &stack->frames.items[depth];
    for (uint32_t i = 0; i < frame->method->handler_count; i++) {
      const ExceptionHandler *handler = &frame->method->handlers[i];
      if (frame->bci < handler->start_bci || frame->bci >= handler->end_bci) continue;
      const Class *caught =
          handler->catch_type ? peek_class(frame->method->pool, handler->catch_type) : known.Throwable;
      if (caught && object_is_a(exception, caught)) return (Location){frame->method, handler->handler_bci};
    }
  }
  return (Location){0};
}

void encounter_moment(Thread *t, Encounter *encounter, const Moment *moment) {
  const PastFrame *top = past_stack_top(&moment->track->shown);
  Method *method = top->method;
  if (moment->kind == MOMENT_ARRIVAL && moment->from_bci >= 0 && !interp_has_trap(method, top->bci)) return;
  Event event = {.thread = moment->track->record, .location = {method, top->bci}};
  switch (moment->kind) {
  case MOMENT_ARRIVAL:
    if (moment->from_bci < 0) offer_all(t, encounter, JDWP_EVENT_METHOD_ENTRY, event);
    if (interp_has_trap(method, top->bci)) offer_all(t, encounter, JDWP_EVENT_BREAKPOINT, event);
    break;
  case MOMENT_WRITE: offer_write(t, encounter, moment->entry, event); break;
  case MOMENT_RETURN:
    event.value =
        value_hold(t, method->return_type, value_truncate(method->return_type, journal_value(moment->entry)));
    offer_all(t, encounter, JDWP_EVENT_METHOD_EXIT, event);
    break;
  case MOMENT_THROW:
    event.object = moment->entry->data;
    event.catch_location = find_catch(&moment->track->shown, *event.object);
    offer_all(t, encounter, JDWP_EVENT_EXCEPTION, event);
    break;
  }
}
