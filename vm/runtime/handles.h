// Short-lived handles, on a stack of the thread's own. JNI's local references are these too.
#pragma once

#include "vm/os/fatal.h"
#include "vm/runtime/thread.h"

// Leaf. Never NULL, even for a null object.
static inline Handle handle_new(Thread *t, Object *object) {
  if (UNLIKELY(t->handles_top == t->handles_end)) fatal("a thread has too many local references");
  *t->handles_top = object;
  return t->handles_top++;
}

typedef struct HandleScope {
  Thread *thread;
  Object **top;
} HandleScope;

static inline void handle_scope_end(HandleScope *scope) { scope->thread->handles_top = scope->top; }
// Releases the handles made from here to the end of the block. The block may return a raw pointer.
#define HANDLE_SCOPE(t) \
  HandleScope handle_scope_ __attribute__((cleanup(handle_scope_end), unused)) = {t, (t)->handles_top}
