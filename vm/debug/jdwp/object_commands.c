// The commands for objects, strings and static fields.
#include "vm/debug/core/ids.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/runtime/access.h"
#include "vm/runtime/monitor.h"

static void reference_type(Call *call, Object *object) { put_tagged_class(call->out, object_class(object)); }

// Without an instance, only static fields will do.
static const Field *read_usable_field(Call *call, const Class *cls, const Object *instance) {
  const Field *field = read_field(call, cls);
  return field && require(call, instance || field_is_static(field), JDWP_ERROR_INVALID_FIELDID) ? field
                                                                                                : NULL;
}

static void get_fields(Call *call, const Class *cls, const Object *instance) {
  int32_t count = read_count(call);
  put_int(call->out, count);
  for (const Field *field; count-- && (field = read_usable_field(call, cls, instance));)
    put_value(call->out, field->type, field_get(field, instance));
}

static void set_fields(Call *call, const Class *cls, Object *instance) {
  int32_t count = read_count(call);
  for (const Field *field; count-- && (field = read_usable_field(call, cls, instance));) {
    HANDLE_SCOPE(call->t);
    HeldValue value = read_untagged_value(call, field->type);
    if (require(call, value_fits(value, field->descriptor->text), JDWP_ERROR_TYPE_MISMATCH))
      field_set(field, instance, value_of(value));
  }
}

static void get_static_values(Call *call, Class *cls) { get_fields(call, cls, NULL); }
static void set_static_values(Call *call, Class *cls) { set_fields(call, cls, NULL); }
static void get_values(Call *call, Object *object) { get_fields(call, object_class(object), object); }
static void set_values(Call *call, Object *object) { set_fields(call, object_class(object), object); }

static void monitor_info(Call *call, Object *object) {
  const Thread *owner = monitor_owner(object);
  put_object(call->out, owner ? owner->object : NULL);
  put_int(call->out, owner ? (int32_t)monitor_hold_count(owner, object) : 0);
  List waiters = list_begin(call->out);
  each_debug_thread (record) {
    if (record->thread->contended != object && record->thread->awaited != object) continue;
    list_add(&waiters);
    put_object(call->out, record->thread->object);
  }
}

static void disable_collection(Call *call) {
  uint64_t id = read_long(call);
  if (require(call, id_object(id), JDWP_ERROR_INVALID_OBJECT)) id_set_pinned(id, true);
}

static void enable_collection(Call *call) { id_set_pinned(read_long(call), false); }

static void is_collected(Call *call) {
  uint64_t id = read_long(call);
  if (require(call, id, JDWP_ERROR_INVALID_OBJECT)) put_byte(call->out, !id_object(id));
}

static void string_text(Call *call) {
  put_string_text(call->out, read_instance(call, known.String, JDWP_ERROR_INVALID_STRING));
}

const Command object_commands[] = {
    {JDWP_TYPE_GET_VALUES, .on_class = get_static_values},
    {JDWP_CLASS_SET_VALUES, NEEDS_PRESENT, .on_class = set_static_values},
    {JDWP_OBJECT_REFERENCE_TYPE, .on_object = reference_type},
    {JDWP_OBJECT_GET_VALUES, .on_object = get_values},
    {JDWP_OBJECT_SET_VALUES, NEEDS_PRESENT, .on_object = set_values},
    {JDWP_OBJECT_MONITOR_INFO, STOPS_WORLD | NEEDS_PRESENT, .on_object = monitor_info},
    {JDWP_OBJECT_DISABLE_COLLECTION, .handle = disable_collection},
    {JDWP_OBJECT_ENABLE_COLLECTION, .handle = enable_collection},
    {JDWP_OBJECT_IS_COLLECTED, .handle = is_collected},
    {JDWP_STRING_VALUE, .handle = string_text},
    {0},
};
