#include "vm/runtime/call.h"

#include "common/text.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"

#include <stdarg.h>

// `receiver` is ignored for a static method.
static Value call_with_list(Thread *t, Method *method, Handle receiver, va_list list) {
  assert(!t->exception);
  if (method_is_static(method) && !class_initialize(t, method->holder)) return NO_VALUE;
  Value args[MAX_ARGUMENT_SLOTS], *arg = args;
  if (!method_is_static(method)) *arg++ = ref_value(*receiver);
  for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
    BasicType type = type_of_descriptor(p);
    switch (type) {
    case TYPE_REF: *arg = ref_value(handle_get(va_arg(list, Handle))); break;
    case TYPE_LONG: *arg = long_value(va_arg(list, int64_t)); break;
    case TYPE_FLOAT: *arg = float_value((float)va_arg(list, double)); break;
    case TYPE_DOUBLE: *arg = double_value(va_arg(list, double)); break;
    default: *arg = int_value(va_arg(list, int));
    }
    arg += type_slots(type);
  }
  return method_run(t, method, args);
}

static Value select_and_call(Thread *t, Method *method, Handle receiver, va_list list) {
  if (!handle_get(receiver)) {
    throw_null_pointer(t);
    return NO_VALUE;
  }
  Method *selected = method_select(t, object_class(*receiver), method);
  return selected ? call_with_list(t, selected, receiver, list) : NO_VALUE;
}

static Method *find_method(Thread *t, const Class *cls, const char *name, const char *descriptor) {
  Method *method = class_find_method(cls, symbol_of(name), symbol_of(descriptor));
  if (!method)
    throw_new(t, JAVA_LANG "NoSuchMethodError", "%s.%s%s", class_java_name(cls)->text, name, descriptor);
  return method;
}

Value call_exact(Thread *t, Method *method, ...) {
  va_list list;
  va_start(list, method);
  Handle receiver = method_is_static(method) ? NULL : va_arg(list, Handle);
  Value result = call_with_list(t, method, receiver, list);
  va_end(list);
  return result;
}

Value call_virtual(Thread *t, Method *method, Handle receiver, ...) {
  va_list list;
  va_start(list, receiver);
  Value result = select_and_call(t, method, receiver, list);
  va_end(list);
  return result;
}

Value call_static_named(Thread *t, const char *boot_class, const char *name, const char *descriptor, ...) {
  Class *cls = class_load_boot(t, boot_class);
  Method *method = cls ? find_method(t, cls, name, descriptor) : NULL;
  if (!method) return NO_VALUE;
  Object *no_receiver = NULL;
  va_list list;
  va_start(list, descriptor);
  Value result = call_with_list(t, method, &no_receiver, list);
  va_end(list);
  return result;
}

Value call_virtual_named(Thread *t, Handle receiver, const char *name, const char *descriptor, ...) {
  if (!handle_get(receiver)) {
    throw_null_pointer(t);
    return NO_VALUE;
  }
  Method *method = find_method(t, object_class(*receiver), name, descriptor);
  if (!method) return NO_VALUE;
  va_list list;
  va_start(list, descriptor);
  Value result = select_and_call(t, method, receiver, list);
  va_end(list);
  return result;
}

Object *call_new(Thread *t, Class *cls, const char *descriptor, ...) {
  HANDLE_SCOPE(t);
  Method *constructor = find_method(t, cls, "<init>", descriptor);
  if (!constructor) return NULL;
  Handle object = handle_new(t, instance_new(t, cls, JAVA_LANG "InstantiationException"));
  if (!*object) return NULL;
  va_list list;
  va_start(list, descriptor);
  call_with_list(t, constructor, object, list);
  va_end(list);
  return t->exception ? NULL : *object;
}

Object *instance_new(Thread *t, Class *cls, const char *failure) {
  if ((cls->access & (ACC_INTERFACE | ACC_ABSTRACT)) || cls->shape >= SHAPE_OBJECT_ARRAY) {
    throw_new(t, failure, "%s", class_java_name(cls)->text);
    return NULL;
  }
  if (cls == known.Class) {
    throw_new(t,
              text_ends_with(failure, "Error") ? JAVA_LANG "IllegalAccessError"
                                               : JAVA_LANG "IllegalAccessException",
              "java.lang.Class");
    return NULL;
  }
  return class_initialize(t, cls) ? heap_allocate(t, cls) : NULL;
}
