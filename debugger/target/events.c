#include "debugger/target/events.h"

// Starts a modifier and counts it.
static void add_modifier(Link *link, size_t count_offset, uint8_t modifier) {
  store_be32(link->out.data + count_offset, load_be32(link->out.data + count_offset) + 1);
  link_put_u8(link, modifier);
}

static void put_name_modifiers(Link *link, size_t count_offset, const Filter *filter) {
  if (filter->class_pattern) {
    add_modifier(link, count_offset, JDWP_MODIFIER_CLASS_MATCH);
    link_put_string(link, filter->class_pattern);
  }
  if (filter->source_file) {
    add_modifier(link, count_offset, JDWP_MODIFIER_SOURCE_NAME_MATCH);
    link_put_string(link, filter->source_file);
  }
  for (const char *const *pattern = filter->excluded_classes; pattern && *pattern; pattern++) {
    add_modifier(link, count_offset, JDWP_MODIFIER_CLASS_EXCLUDE);
    link_put_string(link, *pattern);
  }
}

static void put_vendor_modifiers(Link *link, size_t count_offset, const Filter *filter) {
  if (filter->array) {
    add_modifier(link, count_offset, JDWP_MODIFIER_ELEMENT_ONLY);
    link_put_id(link, ID_OBJECT, filter->array);
    link_put_u32(link, filter->index);
  }
  if (filter->condition) {
    add_modifier(link, count_offset, JDWP_MODIFIER_CONDITION);
    buffer_append(&link->out, filter->condition->data, filter->condition->length);
  }
  if (filter->collect) {
    add_modifier(link, count_offset, JDWP_MODIFIER_COLLECT);
    buffer_append(&link->out, filter->collect->data, filter->collect->length);
  }
}

static void put_modifiers(Link *link, uint8_t kind, const Filter *filter) {
  size_t count_offset = link->out.length;
  link_put_u32(link, 0);
  if (filter->location.method) {
    add_modifier(link, count_offset, JDWP_MODIFIER_LOCATION_ONLY);
    link_put_location(link, filter->location);
  }
  if (filter->field) {
    add_modifier(link, count_offset, JDWP_MODIFIER_FIELD_ONLY);
    link_put_id(link, ID_TYPE, filter->field->holder->id);
    link_put_id(link, ID_FIELD, filter->field->id);
  }
  if (filter->instance) {
    add_modifier(link, count_offset, JDWP_MODIFIER_INSTANCE_ONLY);
    link_put_id(link, ID_OBJECT, filter->instance);
  }
  if (kind == JDWP_EVENT_EXCEPTION) {
    add_modifier(link, count_offset, JDWP_MODIFIER_EXCEPTION_ONLY);
    link_put_id(link, ID_TYPE, filter->exception_class ? filter->exception_class->id : 0);
    link_put_u8(link, filter->caught);
    link_put_u8(link, filter->uncaught);
  }
  if (kind == JDWP_EVENT_SINGLE_STEP) {
    add_modifier(link, count_offset, JDWP_MODIFIER_STEP);
    link_put_id(link, ID_OBJECT, filter->thread);
    link_put_u32(link, filter->step_size);
    link_put_u32(link, filter->step_depth);
  } else if (filter->thread) {
    add_modifier(link, count_offset, JDWP_MODIFIER_THREAD_ONLY);
    link_put_id(link, ID_OBJECT, filter->thread);
  }
  put_name_modifiers(link, count_offset, filter);
  put_vendor_modifiers(link, count_offset, filter);
}

Request request_set(Target *target, uint8_t kind, const Filter *filter) {
  Link *link = &target->link;
  Ticket ticket = link_begin(link, JDWP_REQUEST_SET);
  link_put_u8(link, kind);
  link_put_u8(link, filter->collect                ? JDWP_SUSPEND_NONE
                    : filter->suspends_only_thread ? JDWP_SUSPEND_EVENT_THREAD
                                                   : JDWP_SUSPEND_ALL);
  put_modifiers(link, kind, filter);
  Reply reply = link_await(link, ticket);
  return (Request){kind, reply_u32(&reply)};
}

void request_clear(Target *target, Request *request) {
  if (!request->id) return;
  Ticket ticket = link_begin(&target->link, JDWP_REQUEST_CLEAR);
  link_put_u8(&target->link, request->kind);
  link_put_u32(&target->link, request->id);
  link_await(&target->link, ticket);
  request->id = 0;
}

void requests_clear(Target *target, Requests *requests) {
  vec_each (request, requests) request_clear(target, request);
  vec_destroy(requests);
}

static void read_class_prepare(Target *target, Reply *packet) {
  Type *type = reply_declared_type(target, packet);
  const char *signature = reply_string(packet, &target->permanent);
  reply_u32(packet); // The status.
  if (!packet->ok) return;
  type_set_signature(type, &target->permanent, signature);
  if (target->on_class_prepare) target->on_class_prepare(target->context, type);
}

static void read_field_event(Target *target, Reply *packet, Event *event) {
  Type *type = reply_declared_type(target, packet);
  uint64_t field_id = reply_id(packet, ID_FIELD);
  types_load(target, &type, 1, TYPE_NAME | TYPE_FIELDS);
  vec_each (field, &type->fields)
    if (field->id == field_id) event->field = field;
  event->object = reply_value(packet);
  if (event->kind == JDWP_EVENT_FIELD_MODIFICATION) event->value = reply_value(packet);
}

static void read_element_event(Reply *packet, Event *event) {
  event->object = reply_value(packet);
  reply_u32(packet); // The index, which the request has fixed.
  if (event->kind != JDWP_EVENT_ELEMENT_ACCESS) event->value = reply_value(packet);
}

static void read_collected(Target *target, Reply *packet, const Event *event) {
  size_t count = reply_count(packet);
  Value *values = arena_array(&target->scratch, Value, count);
  const char *failure = NULL;
  for (size_t i = 0; i < count; i++) {
    uint8_t tag = reply_u8(packet);
    if (tag == JDWP_TAG_FAILED)
      failure = reply_string(packet, &target->scratch);
    else
      values[i] = tag == JDWP_TAG_STRING ? value_text(reply_string(packet, &target->scratch))
                                         : reply_untagged_value(packet, tag);
  }
  if (packet->ok && target->on_collected)
    target->on_collected(target->context, event, values, count, failure);
}

// Returns whether the event is one to queue.
static bool read_event(Target *target, Reply *packet, Event *event) {
  event->kind = reply_u8(packet);
  event->request = reply_u32(packet);
  if (event->kind == JDWP_EVENT_VM_DEATH) {
    target->dead = true;
    return false;
  }
  event->thread = reply_id(packet, ID_OBJECT);
  if (event->kind == JDWP_EVENT_VM_START) return true;
  if (event->kind == JDWP_EVENT_CLASS_PREPARE) {
    read_class_prepare(target, packet);
    return false;
  }
  event->location = reply_location(target, packet);
  switch (event->kind) {
  case JDWP_EVENT_SINGLE_STEP:
  case JDWP_EVENT_BREAKPOINT: break;
  case JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE: event->value = reply_value(packet); break;
  case JDWP_EVENT_EXCEPTION:
    event->object = reply_value(packet);
    event->catch_location = reply_location(target, packet);
    break;
  case JDWP_EVENT_FIELD_ACCESS:
  case JDWP_EVENT_FIELD_MODIFICATION: read_field_event(target, packet, event); break;
  case JDWP_EVENT_ELEMENT_ACCESS:
  case JDWP_EVENT_ELEMENT_MODIFICATION:
  case JDWP_EVENT_ELEMENT_MODIFIED: read_element_event(packet, event); break;
  case JDWP_EVENT_COLLECTED: read_collected(target, packet, event); return false;
  case JDWP_EVENT_HISTORY_END: event->history_end = reply_u8(packet); return true;
  default: reply_reject(packet);
  }
  return event->location.method;
}

bool target_receive_events(Target *target, uint64_t calling_thread) {
  bool thread_suspended = false;
  for (Reply packet; link_take_event(&target->link, &packet);) {
    uint8_t policy = reply_u8(&packet);
    size_t queued_before = target->events.count;
    for (uint32_t left = reply_count(&packet); left && packet.ok; left--) {
      Event event = {0};
      if (read_event(target, &packet, &event) && packet.ok && event.thread != calling_thread)
        vec_push(&target->events, event);
    }
    if (target->events.count > queued_before) vec_last(&target->events).ends_packet = true;
    thread_suspended |= policy == JDWP_SUSPEND_EVENT_THREAD;
    if (policy != JDWP_SUSPEND_ALL) continue;
    if (target->suspended) link_call(&target->link, JDWP_VM_RESUME);
    target->suspended = true;
    target_forget_state(target);
  }
  return thread_suspended;
}

Events target_take_events(Target *target) {
  if (!target->events.count) return (Events){0};
  size_t count = 1;
  while (!target->events.items[count - 1].ends_packet) count++;
  Events taken = {arena_copy(&target->scratch, target->events.items, count * sizeof(Event)), count};
  target->events.count -= count;
  memmove(target->events.items, target->events.items + count, target->events.count * sizeof(Event));
  return taken;
}
