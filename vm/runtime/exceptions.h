// Throwing. Every throw_ function leaves an exception pending, replacing any other, and returns false. If
// making the exception fails, that failure is what is pending.
#pragma once

#include "vm/runtime/object.h"
#include "vm/runtime/thread.h"

#define JAVA_LANG "java/lang/"

// By a boot class's constructor (String), or () for a NULL format. Text is modified or standard UTF-8.
bool throw_new(Thread *t, const char *class_name, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));
// The same, with the pending exception as its cause.
bool throw_wrapping(Thread *t, const char *class_name, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));

bool throw_null_pointer(Thread *t) __attribute__((cold));
bool throw_divide_by_zero(Thread *t) __attribute__((cold));
bool throw_array_index(Thread *t, int32_t index, int32_t length) __attribute__((cold));
bool throw_array_store(Thread *t, const Class *value_class) __attribute__((cold));
bool throw_class_cast(Thread *t, const Class *from, const Class *to) __attribute__((cold));
bool throw_illegal_monitor_state(Thread *t) __attribute__((cold));
// For a receiver that is not a subtype of CallTarget.receiver_bound.
bool throw_receiver_bound(Thread *t, const Class *receiver, const Class *bound, bool is_special)
    __attribute__((cold));
// These two run no Java code. The second works in a full heap, and calls hooks.out_of_memory first; its
// message is "Java heap space", "Metaspace", "GC overhead limit exceeded" or "Requested array size exceeds VM
// limit".
bool throw_stack_overflow(Thread *t) __attribute__((cold));
bool throw_out_of_memory(Thread *t, const char *message) __attribute__((cold));

// Makes the errors that a full heap throws. Call it once Throwable can be initialised.
bool exceptions_init(Thread *t);

// Leaf.
static inline Object *exception_take(Thread *t) {
  Object *exception = t->exception;
  t->exception = NULL;
  return exception;
}
// Leaf. Whether the pending exception is an instance of the boot class.
bool exception_pending_is(const Thread *t, const char *class_name);

// The bci of the handler for the pending exception, or -1. Resolving a catch type may fail, and the search
// then goes on with that error pending instead.
int32_t exception_find_handler(Thread *t, Method *method, uint32_t bci);
