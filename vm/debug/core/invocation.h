// A method call that a debugger makes on a thread which an event has suspended.
#pragma once

#include "common/jdwp.h"
#include "vm/debug/core/calls.h"
#include "vm/debug/core/threads.h"

typedef struct Invocation {
  uint32_t packet_id;
  CallKind kind;
  Method *method;
  VEC(HeldValue) arguments;
  bool single_threaded; // Other threads stay suspended.

  bool started;
  bool abandoned;       // The debugger has gone.
  uint32_t frame_count; // Of the thread before the call.
} Invocation;

// With the world stopped. Copies the invocation, whose arguments fit, and resumes the thread or all of them.
// The thread replies when the call is over.
JdwpError invocation_request(DebugThread *thread, const Invocation *invocation);
// On the thread itself. Returns whether there was one to run; the thread is then suspended again, unless the
// debugger has gone.
bool invocation_run_requested(Thread *t);
