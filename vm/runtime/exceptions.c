#include "vm/runtime/exceptions.h"

#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classes/pool.h"
#include "vm/heap/cells.h"
#include "vm/heap/heap.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/call.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

enum { MAX_THROW_DEPTH = 32, TRACED_ERROR_COUNT = 4 };

static const char *const exhaustions[] = {"Java heap space", "Metaspace", "GC overhead limit exceeded",
                                          "Requested array size exceeds VM limit"};

// OutOfMemoryErrors made in advance. The first few that are thrown get a stack trace; the rest are shared.
static Handle shared_errors[COUNT_OF(exhaustions)], traced_errors[TRACED_ERROR_COUNT];
static uint32_t traced_errors_used;
static Class *stack_overflow_class;

static Object *construct(Thread *t, const char *class_name, const char *message) {
  HANDLE_SCOPE(t);
  Class *cls = class_load_boot(t, class_name);
  if (!cls) return NULL;
  if (!message) return call_new(t, cls, "()V");
  Handle text = handle_new(t, string_new(t, message));
  return *text ? call_new(t, cls, "(Ljava/lang/String;)V", text) : NULL;
}

static void throw_formatted(Thread *t, const char *class_name, const char *format, va_list args) {
  Buffer message = {0};
  if (format) buffer_vprintf(&message, format, args);
  if (++t->throw_depth > MAX_THROW_DEPTH) fatal("cannot construct %s: %s", class_name, buffer_text(&message));
  t->exception = NULL;
  Object *exception = construct(t, class_name, format ? buffer_text(&message) : NULL);
  if (exception) t->exception = exception;
  t->throw_depth--;
  buffer_destroy(&message);
}

bool throw_new(Thread *t, const char *class_name, const char *format, ...) {
  va_list args;
  va_start(args, format);
  throw_formatted(t, class_name, format, args);
  va_end(args);
  return false;
}

bool throw_wrapping(Thread *t, const char *class_name, const char *format, ...) {
  HANDLE_SCOPE(t);
  Handle cause = handle_new(t, t->exception);
  va_list args;
  va_start(args, format);
  throw_formatted(t, class_name, format, args);
  va_end(args);
  if (exception_pending_is(t, class_name)) field_set_ref(t->exception, OFFSET(Throwable, cause), *cause);
  return false;
}

bool throw_null_pointer(Thread *t) { return throw_new(t, JAVA_LANG "NullPointerException", NULL); }
bool throw_divide_by_zero(Thread *t) { return throw_new(t, JAVA_LANG "ArithmeticException", "/ by zero"); }

bool throw_array_index(Thread *t, int32_t index, int32_t length) {
  return throw_new(t, JAVA_LANG "ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d",
                   index, length);
}

bool throw_array_store(Thread *t, const Class *value_class) {
  return throw_new(t, JAVA_LANG "ArrayStoreException", "%s", class_java_name(value_class)->text);
}

bool throw_class_cast(Thread *t, const Class *from, const Class *to) {
  Buffer where = {0};
  class_describe_location(&where, from, to);
  throw_new(t, JAVA_LANG "ClassCastException", "class %s cannot be cast to class %s (%s)",
            class_java_name(from)->text, class_java_name(to)->text, buffer_text(&where));
  buffer_destroy(&where);
  return false;
}

bool throw_illegal_monitor_state(Thread *t) {
  return throw_new(t, JAVA_LANG "IllegalMonitorStateException", "current thread is not owner");
}

bool throw_receiver_bound(Thread *t, const Class *receiver, const Class *bound, bool is_special) {
  const char *receiver_name = class_java_name(receiver)->text, *bound_name = class_java_name(bound)->text;
  if (is_special)
    return throw_new(t, JAVA_LANG "IllegalAccessError",
                     "Receiver class %s must be the current class or a subtype of interface %s",
                     receiver_name, bound_name);
  return throw_new(t, JAVA_LANG "IncompatibleClassChangeError",
                   "Class %s does not implement the requested interface %s", receiver_name, bound_name);
}

bool throw_stack_overflow(Thread *t) {
  if (!stack_overflow_class) cannot_continue("the stack is too small for the VM to start");
  HANDLE_SCOPE(t);
  t->exception = NULL;
  Handle error = handle_new(t, heap_allocate(t, stack_overflow_class));
  if (!*error) return false;
  backtrace_fill(t, error);
  t->exception = *error;
  return false;
}

bool throw_out_of_memory(Thread *t, const char *message) {
  size_t kind = COUNT_OF(exhaustions) - 1;
  while (kind && !text_equals(exhaustions[kind], message)) kind--;
  if (!shared_errors[kind]) cannot_continue("the heap is too small for the VM to start (%s)", message);
  t->exception = NULL;
  if (hooks.out_of_memory) hooks.out_of_memory(t, message);
  t->exception = *shared_errors[kind];
  if (t->internal || load_relaxed(&traced_errors_used) >= TRACED_ERROR_COUNT) return false;
  uint32_t index = fetch_add(&traced_errors_used, 1);
  if (index >= TRACED_ERROR_COUNT) return false;
  Object *error = *traced_errors[index];
  cell_free(traced_errors[index]);
  field_set_ref(error, OFFSET(Throwable, detailMessage),
                field_ref(t->exception, OFFSET(Throwable, detailMessage)));
  backtrace_fill_reserved(t, error);
  t->exception = error;
  return false;
}

bool exceptions_init(Thread *t) {
  stack_overflow_class = class_load_boot(t, JAVA_LANG "StackOverflowError");
  Class *cls = stack_overflow_class ? class_load_boot(t, JAVA_LANG "OutOfMemoryError") : NULL;
  if (!cls) return false;
  for (size_t i = 0; i < TRACED_ERROR_COUNT; i++) {
    traced_errors[i] = cell_new_strong(heap_allocate(t, cls));
    if (t->exception || !backtrace_reserve(t, traced_errors[i])) return false;
  }
  for (size_t i = 0; i < COUNT_OF(exhaustions); i++) {
    Handle error = cell_new_strong(heap_allocate(t, cls));
    Object *message = *error ? string_new(t, exhaustions[i]) : NULL;
    if (!message) return false;
    field_set_ref(*error, OFFSET(Throwable, detailMessage), message);
    shared_errors[i] = error;
  }
  return true;
}

bool exception_pending_is(const Thread *t, const char *class_name) {
  for (const Class *cls = t->exception ? object_class(t->exception) : NULL; cls; cls = cls->super)
    if (cls->loader == boot_loader && text_equals(cls->name->text, class_name)) return true;
  return false;
}

// Returns NULL if a failure to resolve has replaced the pending exception.
static Class *resolve_catch_type(Thread *t, Method *method, uint32_t index) {
  HANDLE_SCOPE(t);
  Handle exception = handle_new(t, exception_take(t));
  Class *cls = resolve_class(t, method->pool, index);
  // Loading needs the very stack or heap that may have run out. A class never loaded has no instances to
  // catch.
  if (!cls && exception_pending_is(t, JAVA_LANG "VirtualMachineError")) {
    t->exception = *exception;
    return NULL;
  }
  if (cls) t->exception = *exception;
  return cls;
}

int32_t exception_find_handler(Thread *t, Method *method, uint32_t bci) {
  for (uint32_t i = 0; i < method->handler_count; i++) {
    const ExceptionHandler *handler = &method->handlers[i];
    if (bci < handler->start_bci || bci >= handler->end_bci) continue;
    if (!handler->catch_type) return handler->handler_bci;
    Class *caught = peek_class(method->pool, handler->catch_type);
    if (!caught) caught = resolve_catch_type(t, method, handler->catch_type);
    if (caught && object_is_a(t->exception, caught)) return handler->handler_bci;
  }
  return -1;
}
