#include "vm/debug/jdwp/event_writer.h"

#include "vm/debug/jdwp/connection.h"
#include "vm/debug/jdwp/wire.h"

static void put_held(Buffer *out, HeldValue value) { put_value(out, value.type, value_of(value)); }

static void put_collected(Buffer *out, const Match *match) {
  size_t count = filters_find(&match->request->filters, JDWP_MODIFIER_COLLECT)->programs.count;
  put_int(out, (int32_t)count);
  for (const Collected *result = match->collected; result < match->collected + count; result++) {
    if (result->failure) {
      put_byte(out, JDWP_TAG_FAILED);
      put_text(out, result->failure);
    } else if (result->value.type == TYPE_REF &&
               object_is_a(handle_get(result->value.object), known.String)) {
      put_byte(out, JDWP_TAG_STRING);
      put_string_text(out, *result->value.object);
    } else {
      put_held(out, result->value);
    }
  }
}

static void put_field_access(Buffer *out, const Event *event) {
  put_tagged_class(out, event->field->holder);
  put_field(out, event->field);
  put_tagged_object(out, handle_get(event->object));
  if (event->kind == JDWP_EVENT_FIELD_MODIFICATION) put_held(out, event->value);
}

// What follows the location.
static void put_details(Buffer *out, uint8_t kind, const Match *match) {
  const Event *event = match->event;
  switch (kind) {
  case JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE: put_held(out, event->value); break;
  case JDWP_EVENT_MONITOR_WAIT: put_long(out, event->timeout_millis); break;
  case JDWP_EVENT_MONITOR_WAITED: put_byte(out, event->timed_out); break;
  case JDWP_EVENT_EXCEPTION:
    put_tagged_object(out, *event->object);
    put_location(out, event->catch_location);
    break;
  case JDWP_EVENT_FIELD_ACCESS:
  case JDWP_EVENT_FIELD_MODIFICATION: put_field_access(out, event); break;
  case JDWP_EVENT_ELEMENT_ACCESS:
  case JDWP_EVENT_ELEMENT_MODIFICATION:
  case JDWP_EVENT_ELEMENT_MODIFIED:
    put_tagged_object(out, *event->object);
    put_int(out, event->index);
    if (kind != JDWP_EVENT_ELEMENT_ACCESS) put_held(out, event->value);
    break;
  case JDWP_EVENT_COLLECTED: put_collected(out, match); break;
  case JDWP_EVENT_HISTORY_END: put_byte(out, event->history_end); break;
  default: break;
  }
}

static uint8_t kind_on_wire(const Match *match) {
  if (match->collected) return JDWP_EVENT_COLLECTED;
  return match->event->is_past ? JDWP_EVENT_ELEMENT_MODIFIED : match->request->kind;
}

static void put_event(Buffer *out, const Match *match) {
  const Event *event = match->event;
  uint8_t kind = kind_on_wire(match);
  put_byte(out, kind);
  put_int(out, match->request->id);
  if (kind == JDWP_EVENT_CLASS_UNLOAD) put_name_as_signature(out, event->unloaded_name);
  if (kind == JDWP_EVENT_CLASS_UNLOAD || kind == JDWP_EVENT_VM_DEATH) return;
  put_object(out, event->thread ? event->thread->thread->object : NULL);
  if (kind == JDWP_EVENT_VM_START || kind == JDWP_EVENT_THREAD_START || kind == JDWP_EVENT_THREAD_DEATH)
    return;
  if (kind == JDWP_EVENT_CLASS_PREPARE) {
    put_tagged_class(out, event->cls);
    put_class_signature(out, event->cls);
    put_class_status(out, event->cls);
    return;
  }
  if (kind >= JDWP_EVENT_MONITOR_CONTENDED_ENTER && kind <= JDWP_EVENT_MONITOR_WAITED)
    put_tagged_object(out, *event->object);
  put_location(out, event->location);
  put_details(out, kind, match);
}

static void queue_events(const EventSet *set, JdwpSuspendPolicy policy) {
  static uint32_t next_packet_id;
  Buffer body = {0};
  put_byte(&body, policy);
  put_int(&body, (int32_t)set->matches.count);
  vec_each (match, &set->matches) put_event(&body, match);
  connection_queue(fetch_add(&next_packet_id, 1), false, JDWP_EVENT_COMPOSITE, &body);
  buffer_destroy(&body);
}

static void queue_reply(uint32_t packet_id, const HeldValue *result, Handle exception) {
  Buffer body = {0};
  if (result) {
    put_held(&body, *result);
    put_tagged_object(&body, handle_get(exception));
  }
  connection_queue(packet_id, true, JDWP_ERROR_NONE, &body);
  buffer_destroy(&body);
}

const DebugClient jdwp_client = {queue_events, queue_reply, connection_flush, connection_wake};
