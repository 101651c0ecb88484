#include "vm/jdk/lang/stack_trace.h"

#include "vm/classes/module.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/lang/class.h"
#include "vm/jdk/library.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/frames.h"

void stack_capture(Thread *t, const Thread *thread, size_t max_depth, bool with_hidden,
                   CapturedStack *stack) {
  const Class *kept = NULL;
  each_frame (frame, thread) {
    if (stack->count == max_depth) break;
    if (!with_hidden && (frame.method->flags & METHOD_HIDDEN)) continue;
    vec_push(stack, (BacktraceEntry){frame.method, frame.bci});
    const Class *holder = frame.method->holder;
    if (holder == kept || loader_is_permanent(holder->owner)) continue;
    handle_new(t, class_mirror(holder));
    kept = holder;
  }
}

bool stack_trace_element_fill(Thread *t, Handle element, BacktraceEntry frame) {
  const Class *cls = frame.method->holder;
  const Object *loader = loader_object(cls->loader);
  SET_REF(*element, declaringClassObject, class_mirror(cls));
  SET_INT(*element, lineNumber, method_line_at(frame.method, frame.bci));
  if (loader) {
    static const Field *loader_name; // Found in ClassLoader itself: a subclass may have a `name` too.
    if (!load_acquire(&loader_name)) store_release(&loader_name, known_field(known.ClassLoader, "name"));
    SET_REF(*element, classLoaderName, field_ref(loader, loader_name->offset));
  }
  return PUT_REF(t, element, declaringClass, class_name_string(t, cls)) &&
         PUT_REF(t, element, methodName, library_string(t, frame.method->name)) &&
         PUT_REF(t, element, fileName, library_string(t, class_source_file(cls))) &&
         PUT_REF(t, element, moduleName, library_string(t, cls->module->name)) &&
         PUT_REF(t, element, moduleVersion, library_string(t, cls->module->version));
}

Object *stack_trace_new(Thread *t, const CapturedStack *stack) {
  HANDLE_SCOPE(t);
  Class *element_class = BOOT_CLASS(t, "java/lang/StackTraceElement");
  Handle trace = library_new_array(t, element_class, stack->count);
  for (size_t i = 0; trace && i < stack->count; i++) {
    HANDLE_SCOPE(t);
    Handle element = library_new(t, element_class);
    if (!element || !stack_trace_element_fill(t, element, stack->items[i])) return NULL;
    array_set_ref(*trace, i, *element);
  }
  return handle_get(trace);
}

bool stack_trace_fill(Thread *t, Handle elements, Handle backtrace) {
  Handle element = handle_new(t, NULL);
  for (int32_t i = 0; i < array_length(*elements); i++) {
    *element = array_ref(*elements, i);
    if (!stack_trace_element_fill(t, element, backtrace_entry(*backtrace, i))) return false;
  }
  return true;
}

JVM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject throwable) {
  ENTER_VM(env);
  Handle backtrace = handle_new(t, field_ref(object_of(throwable), OFFSET(Throwable, backtrace)));
  stack_trace_fill(t, (Handle)elements, backtrace);
}

static Value fill_in_stack_trace(Thread *t, Value *args) {
  backtrace_fill(t, &args[0].ref);
  return args[0];
}

BUILTINS(throwable, "java/lang/Throwable", {"fillInStackTrace", NULL, fill_in_stack_trace});

JVM_EXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable) {
  ENTER_VM(env);
  backtrace_fill(t, (Handle)throwable);
}
