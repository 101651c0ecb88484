// The commands that call a method or a constructor.
#include "vm/debug/core/invocation.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/runtime/call.h"

// Reads on from the method. `receiver` is NULL for a static one.
static void request_invocation(Call *call, Object *thread, const Class *cls, CallKind kind,
                               Object *receiver) {
  Invocation invocation = {.packet_id = call->packet_id, .method = read_method(call, cls)};
  // JDI lets a static method be called on an instance.
  if (kind == CALL_VIRTUAL && invocation.method && method_is_static(invocation.method)) kind = CALL_STATIC;
  if (kind != CALL_STATIC)
    vec_push(&invocation.arguments, value_hold(call->t, TYPE_REF, ref_value(receiver)));
  int32_t count = read_count(call);
  require(call, count < MAX_ARGUMENT_SLOTS, JDWP_ERROR_ILLEGAL_ARGUMENT);
  while (count-- && !failed(call)) vec_push(&invocation.arguments, read_value(call));
  int32_t options = read_int(call);
  invocation.kind = kind == CALL_VIRTUAL && (options & JDWP_INVOKE_NONVIRTUAL) ? CALL_EXACT : kind;
  invocation.single_threaded = options & JDWP_INVOKE_SINGLE_THREADED;

  const Method *method = invocation.method;
  DebugThread *record = failed(call) ? NULL : debug_thread_find(thread);
  if (require(call, record, JDWP_ERROR_INVALID_THREAD) &&
      require(call, call_suits_method(kind, method), JDWP_ERROR_INVALID_METHODID) &&
      require(call, invocation.arguments.count == call_argument_count(method), JDWP_ERROR_ILLEGAL_ARGUMENT) &&
      require(call, call_arguments_fit(kind, method, invocation.arguments.items, invocation.arguments.count),
              JDWP_ERROR_TYPE_MISMATCH)) {
    call->error = invocation_request(record, &invocation);
    call->replies_later = !call->error;
  }
  vec_destroy(&invocation.arguments);
}

static void invoke_static(Call *call, Class *cls) {
  request_invocation(call, read_thread(call), cls, CALL_STATIC, NULL);
}

static void new_instance(Call *call, Class *cls) {
  request_invocation(call, read_thread(call), cls, CALL_CONSTRUCTOR, class_mirror(cls));
}

static void invoke_on_object(Call *call, Object *object) {
  Object *thread = read_thread(call);
  const Class *cls = read_class(call);
  // The method may also be one that the object's class inherits from elsewhere.
  request_invocation(call, thread, cls && object_is_a(object, cls) ? object_class(object) : cls, CALL_VIRTUAL,
                     object);
}

const Command invoke_commands[] = {
    {JDWP_CLASS_INVOKE_METHOD, STOPS_WORLD | NEEDS_PRESENT, .on_class = invoke_static},
    {JDWP_INTERFACE_INVOKE_METHOD, STOPS_WORLD | NEEDS_PRESENT, .on_class = invoke_static},
    {JDWP_CLASS_NEW_INSTANCE, STOPS_WORLD | NEEDS_PRESENT, .on_class = new_instance},
    {JDWP_OBJECT_INVOKE_METHOD, STOPS_WORLD | NEEDS_PRESENT, .on_object = invoke_on_object},
    {0},
};
