#include "vm/debug/core/calls.h"

#include "vm/classes/dispatch.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"

uint32_t call_argument_count(const Method *method) {
  uint32_t count = !method_is_static(method);
  for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type)) count++;
  return count;
}

bool call_suits_method(CallKind kind, const Method *method) {
  if (method->linker || method_is_static(method) != (kind == CALL_STATIC)) return false;
  return kind != CALL_CONSTRUCTOR || method->name == SYM("<init>");
}

static bool receiver_fits(CallKind kind, const Method *method, HeldValue receiver) {
  const Object *object = receiver.type == TYPE_REF ? handle_get(receiver.object) : NULL;
  if (kind != CALL_CONSTRUCTOR) return object_is_a(object, method->holder);
  return object && class_of_mirror(object) == method->holder && method->holder != known.Class;
}

bool call_arguments_fit(CallKind kind, const Method *method, const HeldValue *arguments, uint32_t count) {
  if (count != call_argument_count(method)) return false;
  if (kind != CALL_STATIC && !receiver_fits(kind, method, *arguments++)) return false;
  for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type))
    if (!value_fits(*arguments++, type)) return false;
  return true;
}

static Value run(Thread *t, Method *method, Handle receiver, const HeldValue *arguments) {
  Value slots[MAX_ARGUMENT_SLOTS] = {0};
  uint32_t slot = 0;
  if (receiver) slots[slot++] = ref_value(*receiver);
  for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_next(at)) {
    BasicType type = type_of_descriptor(at);
    slots[slot] = value_truncate(type, value_of(*arguments++));
    slot += type_slots(type);
  }
  return method_run(t, method, slots);
}

static Value construct(Thread *t, Method *constructor, const HeldValue *arguments) {
  Handle instance = handle_new(t, instance_new(t, constructor->holder, JAVA_LANG "InstantiationException"));
  if (*instance) run(t, constructor, instance, arguments);
  return ref_value(*instance);
}

static Value call(Thread *t, CallKind kind, Method *method, const HeldValue *arguments) {
  if (kind == CALL_CONSTRUCTOR) return construct(t, method, arguments + 1);
  if (kind == CALL_STATIC)
    return class_initialize(t, method->holder) ? run(t, method, NULL, arguments) : NO_VALUE;
  Handle receiver = arguments[0].object;
  if (kind == CALL_VIRTUAL) method = method_select(t, object_class(*receiver), method);
  return method ? run(t, method, receiver, arguments + 1) : NO_VALUE;
}

HeldValue call_for_debugger(Thread *t, CallKind kind, Method *method, const HeldValue *arguments) {
  Value result = call(t, kind, method, arguments);
  return value_hold(t, kind == CALL_CONSTRUCTOR ? TYPE_REF : method->return_type,
                    t->exception ? NO_VALUE : result);
}
