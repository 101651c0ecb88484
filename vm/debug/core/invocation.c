#include "vm/debug/core/invocation.h"

#include "vm/debug/core/client.h"
#include "vm/runtime/exceptions.h"

JdwpError invocation_request(DebugThread *thread, const Invocation *invocation) {
  if (thread->invocation) return JDWP_ERROR_ALREADY_INVOKING;
  if (!thread->at_event || !thread->suspend_count) return JDWP_ERROR_INVALID_THREAD;
  Invocation *copy = thread->invocation = xmalloc(sizeof *copy);
  *copy = (Invocation){.packet_id = invocation->packet_id,
                       .kind = invocation->kind,
                       .method = invocation->method,
                       .single_threaded = invocation->single_threaded,
                       .frame_count = debug_frames_count(thread)};
  vec_each (argument, &invocation->arguments) vec_push(&copy->arguments, value_keep(*argument));
  if (copy->single_threaded)
    debug_resume(thread);
  else
    debug_resume_all();
  return JDWP_ERROR_NONE;
}

static void finish(Thread *t, Invocation *invocation, HeldValue result) {
  Handle exception = handle_new(t, exception_take(t));
  STOPPED_WORLD_SCOPE(t);
  if (!invocation->abandoned) {
    if (invocation->single_threaded)
      debug_suspend(t->debug);
    else
      debug_suspend_all();
    debug_client->queue_reply(invocation->packet_id, &result, exception);
  }
  t->debug->invocation = NULL;
  vec_each (argument, &invocation->arguments) value_release(*argument);
  vec_destroy(&invocation->arguments);
  free(invocation);
}

bool invocation_run_requested(Thread *t) {
  Invocation *invocation = t->debug->invocation;
  if (!invocation || invocation->started) return false;
  invocation->started = true;
  HANDLE_SCOPE(t);
  Handle pending = handle_new(t, exception_take(t));
  finish(t, invocation,
         call_for_debugger(t, invocation->kind, invocation->method, invocation->arguments.items));
  t->exception = *pending;
  return true;
}
