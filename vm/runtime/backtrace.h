// The stack that a Throwable remembers, as methods and bcis. StackTraceElements are made only when asked for.
#pragma once

#include "vm/runtime/object.h"

typedef struct BacktraceEntry {
  Method *method;
  uint32_t bci;
} BacktraceEntry;

// Throwable.fillInStackTrace: sets `backtrace` and `depth`, leaving out the throwable's own construction and
// hidden frames. In a full heap it leaves the trace empty, and throws nothing.
void backtrace_fill(Thread *t, Handle throwable);
// Leaves. `backtrace` is the value of Throwable.backtrace, and `index` is below Throwable.depth.
BacktraceEntry backtrace_entry(const Object *backtrace, int32_t index);
// Whether the frame that threw was hidden, so that entry 0 is not where it happened.
bool backtrace_top_is_hidden(const Object *backtrace);

// For errors that are made before they are needed: gives the throwable an empty backtrace with room for some
// frames, which the leaf backtrace_fill_reserved later fills.
bool backtrace_reserve(Thread *t, Handle throwable);
void backtrace_fill_reserved(Thread *t, Object *throwable);
