#include "vm/debug/jdwp/commands.h"

#include "vm/debug/jdwp/connection.h"
#include "vm/debug/record/recording.h"

static const Command *const tables[] = {
    vm_commands,     type_commands,  method_commands,  object_commands, array_commands,      invoke_commands,
    thread_commands, frame_commands, request_commands, heap_commands,   allocation_commands, record_commands};

static bool vm_is_dead;

void commands_refuse_all(void) { store_release(&vm_is_dead, true); }

static const Command *find_command(uint16_t code) {
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const Command *command = tables[i]; command->code; command++)
      if (command->code == code) return command;
  return NULL;
}

static void handle(Call *call, const Command *command) {
  if (command->handle) {
    command->handle(call);
  } else if (command->on_class) {
    Class *cls = read_class(call);
    if (cls) command->on_class(call, cls);
  } else if (command->on_method) {
    const Method *method = read_method(call, read_class(call));
    if (method) command->on_method(call, method);
  } else if (command->on_object) {
    Object *object = read_object(call);
    if (object) command->on_object(call, object);
  } else if (command->on_array) {
    Object *array = read_array(call);
    if (array) command->on_array(call, array);
  } else {
    Object *thread = read_thread(call);
    if (thread) command->on_thread(call, thread);
  }
}

static void reply(Call *call) {
  require(call, call->out->length < MAX_PACKET_BYTES, JDWP_ERROR_OUT_OF_MEMORY);
  if (call->error && !call->explains_error) call->out->length = 0;
  if (!call->replies_later) connection_queue(call->packet_id, true, call->error, call->out);
}

static bool needs_stopped_world(Call call, const Command *command) {
  if (!(command->flags & READS_THREAD)) return command->flags & STOPS_WORLD;
  const Object *thread = read_thread(&call);
  return thread && !debug_thread_find_parked(thread);
}

void commands_run(Call *call) {
  Thread *t = call->t;
  HANDLE_SCOPE(t);
  const Command *command = find_command(call->code);
  require(call, !load_acquire(&vm_is_dead), JDWP_ERROR_VM_DEAD);
  if (!require(call, command, JDWP_ERROR_NOT_IMPLEMENTED) ||
      !require(call, !(command->flags & NEEDS_PRESENT) || !recording_is_in_past(),
               JDWP_ERROR_ACCESS_DENIED)) {
    reply(call);
    return;
  }
  bool stops_world = needs_stopped_world(*call, command);
  if (stops_world) debug_stop_world(t);
  handle(call, command);
  t->exception = NULL;
  reply(call);
  if (call->travels) recording_travel(t);
  if (stops_world) world_resume(t);
}
