// The table of JDWP commands. Each file of handlers contributes a part.
#pragma once

#include "vm/debug/jdwp/wire.h"

enum {
  STOPS_WORLD = 1,   // The handler runs, and its reply is queued, with the world stopped.
  NEEDS_PRESENT = 2, // It changes the program, runs its code, or asks what the history does not hold.
  // It only reads its thread, so the world is stopped only if that may be running. Else listing the stacks of
  // thousands of threads would take time in proportion to the square of their number.
  READS_THREAD = 4,
};

// A command has one handler. All but the first are given the command's first argument, read and checked.
typedef struct Command {
  uint16_t code;
  uint8_t flags;
  void (*handle)(Call *call);
  void (*on_class)(Call *call, Class *cls);
  void (*on_method)(Call *call, const Method *method);
  void (*on_object)(Call *call, Object *object);
  void (*on_array)(Call *call, Object *array);
  void (*on_thread)(Call *call, Object *thread);
} Command;

// Each ends with a zeroed entry.
extern const Command vm_commands[], type_commands[], method_commands[], object_commands[], array_commands[],
    invoke_commands[], thread_commands[], frame_commands[], request_commands[], heap_commands[],
    allocation_commands[], record_commands[];

// Runs the call's command and queues its reply.
void commands_run(Call *call);
// From now on every command fails.
void commands_refuse_all(void);
