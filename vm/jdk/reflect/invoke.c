// Method.invoke and Constructor.newInstance, until the library generates an accessor of its own.
#include "vm/classes/dispatch.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/convert.h"
#include "vm/jdk/reflect/members.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"

// Wraps the pending exception, which the called method threw.
static Object *throw_invocation_target(Thread *t) {
  Handle cause = handle_new(t, exception_take(t));
  Class *wrapper = BOOT_CLASS(t, "java/lang/reflect/InvocationTargetException");
  Object *wrapped = wrapper ? call_new(t, wrapper, "(Ljava/lang/Throwable;)V", cause) : NULL;
  if (wrapped) t->exception = wrapped;
  return NULL;
}

// Safepoints only when it throws, so the slots may hold raw references.
static bool convert_arguments(Thread *t, const Object *types, const Object *arguments, Value *slot) {
  int32_t count = array_length(types);
  if (count != (arguments ? array_length(arguments) : 0))
    return throw_illegal_argument(t, "wrong number of arguments");
  for (int32_t i = 0; arguments && i < count; i++) {
    const Class *type = class_of_mirror(array_ref(types, i));
    Object *argument = array_ref(arguments, i);
    if (class_is_primitive(type)) {
      if (!value_unbox(t, argument, type->element_type, slot)) return false;
      if (type_is_wide(type->element_type)) *++slot = NO_VALUE;
      slot++;
    } else if (argument && !object_is_a(argument, type)) {
      return throw_illegal_argument(t, "argument type mismatch");
    } else {
      *slot++ = ref_value(argument);
    }
  }
  return true;
}

static Object *invoke(Thread *t, Method *method, const Object *types, Object *receiver,
                      const Object *arguments) {
  Value slots[MAX_ARGUMENT_SLOTS];
  slots[0] = ref_value(receiver);
  if (!convert_arguments(t, types, arguments, slots + !method_is_static(method))) return NULL;
  Value result = method_run(t, method, slots);
  return t->exception ? throw_invocation_target(t) : value_box(t, method->return_type, result);
}

static Method *select_method(Thread *t, Method *method, const Object *receiver) {
  if (method_is_static(method)) return method;
  if (!receiver)
    throw_null_pointer(t);
  else if (!object_is_a(receiver, method->holder))
    throw_illegal_argument(t, "object is not an instance of declaring class");
  else if (!(method = method_select(t, object_class(receiver), method)))
    throw_invocation_target(t);
  return t->exception ? NULL : method;
}

JVM_EXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject reflected, jobject receiver,
                                    jobjectArray arguments) {
  ENTER_VM(env);
  Method *method = reflect_to_method(object_of(reflected));
  if (!class_initialize(t, method->holder)) return NULL;
  method = select_method(t, method, object_of(receiver));
  if (!method) return NULL;
  const Object *types = GET_REF(object_of(reflected), parameterTypes);
  return local_ref(t, invoke(t, method, types, object_of(receiver), object_of(arguments)));
}

JVM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject reflected, jobjectArray arguments) {
  ENTER_VM(env);
  Method *constructor = reflect_to_method(object_of(reflected));
  Handle instance = handle_new(t, instance_new(t, constructor->holder, JAVA_LANG "InstantiationException"));
  if (!*instance) return NULL;
  invoke(t, constructor, GET_REF(object_of(reflected), parameterTypes), *instance, object_of(arguments));
  return t->exception ? NULL : (jobject)instance;
}
