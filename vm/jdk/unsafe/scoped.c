// Closing a shared memory scope. The library has already marked it as closed, so a new access fails its
// check; the memory may be freed once no thread is between such a check and its access, which is to say in a
// @Scoped method that was given this scope.
#include "vm/interp/interp.h"
#include "vm/jdk/builtins.h"
#include "vm/runtime/safepoint.h"

#include <sched.h>

enum { MAX_ACCESS_DEPTH = 10 }; // A @Scoped method calls no deeper than this.

static bool is_accessing(const Thread *thread, const Object *scope) {
  int depth = 0;
  each_frame (frame, thread) {
    if (depth++ == MAX_ACCESS_DEPTH) break;
    if (!(frame.method->flags & METHOD_SCOPED)) continue;
    Value local;
    for (uint32_t slot = 0; slot < frame.method->max_locals; slot++)
      if (frame_read_local(&frame, slot, TYPE_REF, &local) && local.ref == scope) return true;
  }
  return false;
}

static bool any_thread_is_accessing(Thread *t, Handle scope) {
  bool found = false;
  world_stop(t);
  each_thread (thread) {
    StackFrame top;
    if (thread == t || !frames_first(thread, &top)) continue;
    found |= is_accessing(thread, *scope);
    // Compiled code may have moved the check out of a loop.
    if (top.activation->kind->compiled) compiler.deoptimize_thread(t, thread);
  }
  world_resume(t);
  return found;
}

static Value close_scope(Thread *t, Value *args) {
  while (any_thread_is_accessing(t, &args[1].ref)) {
    BLOCKING_SCOPE(t);
    sched_yield();
  }
  return int_value(true);
}

BUILTINS(scoped, "jdk/internal/misc/ScopedMemoryAccess", {"registerNatives", NULL, builtin_nothing},
         {"closeScope0", NULL, close_scope});
