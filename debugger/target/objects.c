#include "debugger/target/objects.h"

#include "common/text.h"

// A new object can be collected before our request to pin it arrives.
enum { CREATION_ATTEMPTS = 5 };

// JDWP sends a string only whole, and measuring it first takes two more requests. So of many strings, the
// rest are measured only if one of the first few is huge.
enum { HUGE_STRING_BYTES = 256 * KIB, STRINGS_SAMPLED = 8 };

typedef struct Snapshot {
  Value object;
  Ticket ticket;
  Type *type;
  FieldValues fields;
  const char *text;
  uint32_t length;
  bool is_huge; // A string whose text is read only on demand.
} Snapshot;

typedef VEC(Snapshot *) Snapshots;

static size_t list_instance_fields(Type *type, FieldValue *out) {
  size_t count = 0;
  for (Type *holder = type; holder; holder = type_super(holder))
    vec_each (field, type_fields(holder)) count += !field_is_static(field);
  size_t at = count;
  for (Type *holder = type; holder && out; holder = type_super(holder))
    for (size_t i = holder->fields.count; i--;)
      if (!field_is_static(&holder->fields.items[i])) out[--at].field = &holder->fields.items[i];
  return count;
}

static void ask_for_types(Target *target, const Snapshots *snapshots) {
  Link *link = &target->link;
  vec_each (it, snapshots) {
    if ((*it)->object.tag == JDWP_TAG_STRING) continue;
    (*it)->ticket = link_begin_about(link, JDWP_OBJECT_REFERENCE_TYPE, (*it)->object.object);
  }
  vec_each (it, snapshots) {
    if ((*it)->object.tag == JDWP_TAG_STRING) continue;
    Reply reply = link_await(link, (*it)->ticket);
    uint8_t tag = reply_u8(&reply);
    uint64_t id = reply_id(&reply, ID_TYPE);
    if (reply.ok) (*it)->type = type_by_id(target, tag, id);
  }
}

static bool holds_text(const Snapshot *snapshot) {
  return snapshot->type ? text_equals(snapshot->type->signature, SIGNATURE_STRING)
                        : snapshot->object.tag == JDWP_TAG_STRING;
}

static Ticket ask_for_contents(Target *target, Snapshot *snapshot) {
  Link *link = &target->link;
  uint64_t id = snapshot->object.object;
  if (holds_text(snapshot))
    return snapshot->is_huge ? (Ticket){0} : link_begin_about(link, JDWP_STRING_VALUE, id);
  if (!snapshot->type) return (Ticket){0};
  if (type_is_array(snapshot->type)) return link_begin_about(link, JDWP_ARRAY_LENGTH, id);
  snapshot->fields.count = list_instance_fields(snapshot->type, NULL);
  if (!snapshot->fields.count) return (Ticket){0};
  snapshot->fields.items = arena_array(&target->scratch, FieldValue, snapshot->fields.count);
  list_instance_fields(snapshot->type, snapshot->fields.items);
  Ticket ticket = link_begin_about(link, JDWP_OBJECT_GET_VALUES, id);
  link_put_u32(link, snapshot->fields.count);
  vec_each (it, &snapshot->fields) link_put_id(link, ID_FIELD, it->field->id);
  return ticket;
}

static void read_contents(Target *target, Snapshot *snapshot) {
  Reply reply = link_await(&target->link, snapshot->ticket);
  if (!reply.ok) return;
  if (holds_text(snapshot)) {
    snapshot->text = reply_string(&reply, &target->scratch);
  } else if (type_is_array(snapshot->type)) {
    snapshot->length = reply_u32(&reply);
  } else {
    reply_u32(&reply);
    vec_each (it, &snapshot->fields) it->value = reply_value(&reply);
  }
}

static Type *string_type(Target *target) {
  if (!target->string_type) target->string_type = target_find_type(target, SIGNATURE_STRING, NULL);
  return target->string_type;
}

// Returns NULL where strings are laid out otherwise, as before Java 9.
static Field *string_field(Target *target, const char *name, const char *signature) {
  Field *field = string_type(target) ? type_find_field(target->string_type, name) : NULL;
  return field && text_equals(field->signature, signature) ? field : NULL;
}

// Returns whether any is huge.
static bool measure_strings(Target *target, Snapshot *const *strings, size_t count) {
  Field *bytes = count ? string_field(target, "value", "[B") : NULL;
  if (!bytes) return false;
  Value *values = arena_array(&target->scratch, Value, count);
  for (size_t i = 0; i < count; i++) values[i] = strings[i]->object;
  values = objects_read_rows(target, values, count, &bytes, 1);
  for (size_t i = 0; i < count; i++)
    strings[i]->ticket = link_begin_about(&target->link, JDWP_ARRAY_LENGTH, values[i].object);
  bool any = false;
  for (size_t i = 0; i < count; i++) {
    Reply reply = link_await(&target->link, strings[i]->ticket);
    any |= strings[i]->is_huge = reply_u32(&reply) > HUGE_STRING_BYTES;
  }
  return any;
}

static void find_huge_strings(Target *target, const Snapshots *snapshots) {
  Snapshots strings = {0};
  vec_each (it, snapshots)
    if (holds_text(*it)) vec_push(&strings, *it);
  size_t sampled = MIN(strings.count, STRINGS_SAMPLED);
  if (measure_strings(target, strings.items, sampled))
    measure_strings(target, strings.items + sampled, strings.count - sampled);
  vec_destroy(&strings);
}

void objects_prefetch(Target *target, const Value *values, size_t count) {
  Snapshots fresh = {0};
  for (size_t i = 0; i < count; i++) {
    if (!value_is_object(values[i]) || map_get(&target->objects, values[i].object)) continue;
    Snapshot *snapshot = arena_new(&target->scratch, Snapshot);
    snapshot->object = values[i];
    map_put(&target->objects, values[i].object, snapshot);
    vec_push(&fresh, snapshot);
  }
  ask_for_types(target, &fresh);
  find_huge_strings(target, &fresh);
  vec_each (it, &fresh) (*it)->ticket = ask_for_contents(target, *it);
  vec_each (it, &fresh)
    if ((*it)->ticket.id) read_contents(target, *it);
  vec_destroy(&fresh);
}

static const Snapshot *snapshot_of(Target *target, Value object) {
  static const Snapshot NOTHING;
  if (!value_is_object(object)) return &NOTHING;
  objects_prefetch(target, &object, 1);
  return map_get(&target->objects, object.object);
}

Type *object_type(Target *target, Value object) {
  return value_is_string(object) ? string_type(target) : snapshot_of(target, object)->type;
}

FieldValues object_fields(Target *target, Value object) { return snapshot_of(target, object)->fields; }

Value object_get(Target *target, Value object, const char *name) {
  FieldValues fields = object_fields(target, object);
  for (size_t i = fields.count; i--;)
    if (text_equals(fields.items[i].field->name, name)) return fields.items[i].value;
  return (Value){0};
}

Value object_get_path(Target *target, Value object, const char *path) {
  for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
    object = object_get(target, object, arena_strndup(&target->scratch, path, dot - path));
  return object_get(target, object, path);
}

const char *object_text(Target *target, Value string) {
  if (string.text) return string.text;
  Snapshot *snapshot = string_is_huge(target, string) ? map_get(&target->objects, string.object) : NULL;
  if (snapshot && !snapshot->text) {
    snapshot->ticket = link_begin_about(&target->link, JDWP_STRING_VALUE, string.object);
    read_contents(target, snapshot);
  }
  return snapshot_of(target, string)->text;
}

bool string_is_huge(Target *target, Value string) { return snapshot_of(target, string)->is_huge; }

static Value string_part(Target *target, Value string, const char *name, const char *signature) {
  Field *field = string_is_huge(target, string) ? string_field(target, name, signature) : NULL;
  return field ? field_read(field, string) : object_get(target, string, name);
}

size_t string_append_start(Target *target, Value string, size_t limit, Buffer *out) {
  Value array = string_part(target, string, "value", "[B"), used = object_get(target, string, "count");
  size_t stride = string_part(target, string, "coder", "B").integer ? 2 : 1;
  size_t length = used.tag ? (uint32_t)used.integer : array_length(target, array) / stride;
  ValueList bytes = array_read(target, array, 0, MIN(length, limit) * stride);
  size_t count = bytes.count / stride;
  uint16_t *units = arena_array(&target->scratch, uint16_t, count);
  for (size_t i = 0; i < count; i++)
    units[i] =
        value_bits(bytes.items[i * stride]) | (stride == 2 ? value_bits(bytes.items[2 * i + 1]) << 8 : 0);
  text_append_utf16(out, units, count, UTF8_MODIFIED);
  return length;
}

Type *object_reflected_type(Target *target, Value class_object) {
  if (!value_is_object(class_object)) return NULL;
  Reply reply = link_ask(&target->link, JDWP_CLASS_OBJECT_REFLECTED_TYPE, class_object.object);
  uint8_t tag = reply_u8(&reply);
  uint64_t id = reply_id(&reply, ID_TYPE);
  return reply.ok ? type_by_id(target, tag, id) : NULL;
}

Value type_class_object(Type *type) {
  Reply reply = link_ask(&type->target->link, JDWP_TYPE_CLASS_OBJECT, type->id);
  return reply_untagged_value(&reply, JDWP_TAG_CLASS_OBJECT);
}

// Starts a request about one field, of its class or of an object.
static Ticket begin_about_field(Field *field, Value object, JdwpCommand if_static, JdwpCommand otherwise) {
  Link *link = &field->holder->target->link;
  Ticket ticket = field_is_static(field) ? link_begin_about(link, if_static, field->holder->id)
                                         : link_begin_about(link, otherwise, object.object);
  link_put_u32(link, 1);
  link_put_id(link, ID_FIELD, field->id);
  return ticket;
}

Value field_read(Field *field, Value object) {
  Ticket ticket = begin_about_field(field, object, JDWP_TYPE_GET_VALUES, JDWP_OBJECT_GET_VALUES);
  Reply reply = link_await(&field->holder->target->link, ticket);
  reply_u32(&reply);
  return reply_value(&reply);
}

bool field_write(Field *field, Value object, Value value) {
  Target *target = field->holder->target;
  if (!value_materialize(target, &value)) return false;
  Ticket ticket = begin_about_field(field, object, JDWP_CLASS_SET_VALUES, JDWP_OBJECT_SET_VALUES);
  link_put_untagged_value(&target->link, value);
  target_forget_state(target);
  return link_await(&target->link, ticket).ok;
}

Value *objects_read_rows(Target *target, const Value *objects, size_t count, Field *const *fields,
                         size_t field_count) {
  Link *link = &target->link;
  Ticket *tickets = arena_array(&target->scratch, Ticket, count);
  for (size_t row = 0; row < count; row++) {
    tickets[row] = link_begin_about(link, JDWP_OBJECT_GET_VALUES, objects[row].object);
    link_put_u32(link, field_count);
    for (size_t i = 0; i < field_count; i++) link_put_id(link, ID_FIELD, fields[i]->id);
  }
  Value *rows = arena_array(&target->scratch, Value, count * field_count);
  for (size_t row = 0; row < count; row++) {
    Reply reply = link_await(link, tickets[row]);
    reply_u32(&reply);
    for (size_t i = 0; i < field_count; i++) rows[row * field_count + i] = reply_value(&reply);
  }
  return rows;
}

uint32_t array_length(Target *target, Value array) { return snapshot_of(target, array)->length; }

ValueList array_read(Target *target, Value array, size_t first, size_t count) {
  size_t length = array_length(target, array);
  if (first >= length || !count) return (ValueList){0};
  Ticket ticket = link_begin_about(&target->link, JDWP_ARRAY_GET_VALUES, array.object);
  link_put_u32(&target->link, first);
  link_put_u32(&target->link, MIN(count, length - first));
  Reply reply = link_await(&target->link, ticket);
  uint8_t tag = reply_u8(&reply);
  ValueList elements = {.count = reply_count(&reply)};
  elements.items = arena_array(&target->scratch, Value, elements.count);
  vec_each (element, &elements) {
    *element = jdwp_tag_is_reference(tag) ? reply_value(&reply) : reply_untagged_value(&reply, tag);
  }
  return elements;
}

bool array_write(Target *target, Value array, uint32_t first, const Value *values, size_t count) {
  if (!count) return true;
  Value *stored = arena_copy(&target->scratch, values, count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    if (!value_materialize(target, &stored[i])) return false;
  Ticket ticket = link_begin_about(&target->link, JDWP_ARRAY_SET_VALUES, array.object);
  link_put_u32(&target->link, first);
  link_put_u32(&target->link, count);
  for (size_t i = 0; i < count; i++) link_put_untagged_value(&target->link, stored[i]);
  return link_await(&target->link, ticket).ok;
}

bool array_create(Type *array_type, uint32_t length, Value *array) {
  Target *target = array_type->target;
  for (int attempt = 0; attempt < CREATION_ATTEMPTS; attempt++) {
    Ticket ticket = link_begin_about(&target->link, JDWP_ARRAY_TYPE_NEW_INSTANCE, array_type->id);
    link_put_u32(&target->link, length);
    Reply reply = link_await(&target->link, ticket);
    *array = reply_value(&reply);
    if (!reply.ok) return false;
    if (target_pin(target, array->object)) return true;
  }
  return false;
}

bool value_materialize(Target *target, Value *value) {
  for (int attempt = 0; value->text && attempt < CREATION_ATTEMPTS; attempt++) {
    Ticket ticket = link_begin(&target->link, JDWP_VM_CREATE_STRING);
    link_put_string(&target->link, value->text);
    Reply reply = link_await(&target->link, ticket);
    Value string = reply_untagged_value(&reply, JDWP_TAG_STRING);
    if (!reply.ok) return false;
    if (target_pin(target, string.object)) *value = string;
  }
  return !value->text;
}

bool type_instances(Type *type, uint32_t limit, ValueList *instances) {
  Link *link = &type->target->link;
  Ticket ticket = link_begin_about(link, JDWP_TYPE_INSTANCES, type->id);
  link_put_u32(link, limit);
  Reply reply = link_await(link, ticket);
  instances->count = reply_count(&reply);
  instances->items = arena_array(&type->target->scratch, Value, instances->count);
  vec_each (instance, instances) *instance = reply_value(&reply);
  return reply.ok;
}

uint64_t *types_count_instances(Target *target, Type *const *types, size_t count) {
  Link *link = &target->link;
  Ticket ticket = link_begin(link, JDWP_VM_INSTANCE_COUNTS);
  link_put_u32(link, count);
  for (size_t i = 0; i < count; i++) link_put_id(link, ID_TYPE, types[i]->id);
  Reply reply = link_await(link, ticket);
  reply_u32(&reply);
  uint64_t *counts = arena_array(&target->scratch, uint64_t, count);
  for (size_t i = 0; i < count; i++) counts[i] = reply_u64(&reply);
  return reply.ok ? counts : NULL;
}
