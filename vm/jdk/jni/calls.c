// Calling methods and constructors. JNI spells one operation 93 ways: by result type, by how the method is
// selected, and by how the arguments are passed.
#include "vm/classes/dispatch.h"
#include "vm/jdk/jni/functions.h"
#include "vm/runtime/call.h"

typedef enum CallKind { CALL_VIRTUAL, CALL_NONVIRTUAL, CALL_STATIC } CallKind;

// The array is used if there is no list.
typedef struct Arguments {
  va_list *list;
  const jvalue *array;
} Arguments;

static jvalue next_in_list(va_list *list, BasicType type) {
  // NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the callers start it.
  switch (type) {
  case TYPE_REF: return (jvalue){.l = va_arg(*list, jobject)};
  case TYPE_FLOAT: return (jvalue){.f = (float)va_arg(*list, double)};
  case TYPE_DOUBLE: return (jvalue){.d = va_arg(*list, double)};
  case TYPE_LONG: return (jvalue){.j = va_arg(*list, jlong)};
  default: return (jvalue){.j = va_arg(*list, int)};
  }
  // NOLINTEND(clang-analyzer-valist.Uninitialized)
}

static Value run(Thread *t, Method *method, Object *receiver, Arguments arguments) {
  Value slots[MAX_ARGUMENT_SLOTS], *slot = slots;
  if (receiver) *slot++ = ref_value(receiver);
  for (const BasicType *type = jni_parameter_types(method); *type; type++) {
    jvalue given = arguments.list ? next_in_list(arguments.list, *type) : *arguments.array++;
    *slot++ = *type == TYPE_REF ? ref_value(object_of(given.l)) : value_from_native(*type, given.j);
    if (type_is_wide(*type)) *slot++ = NO_VALUE;
  }
  return method_run(t, method, slots);
}

static Method *select_target(Thread *t, CallKind kind, jobject receiver, Method *method) {
  if (kind == CALL_STATIC) return class_initialize(t, method->holder) ? method : NULL;
  if (!object_of(receiver)) {
    throw_null_pointer(t);
    return NULL;
  }
  if (kind == CALL_VIRTUAL && !method_binds_statically(method))
    return method_select(t, object_class(object_of(receiver)), method);
  if (!(method->access & ACC_ABSTRACT)) return method;
  throw_new(t, JAVA_LANG "AbstractMethodError", "%s.%s%s", class_java_name(method->holder)->text,
            method->name->text, method->descriptor->text);
  return NULL;
}

// Returns a reference as a jobject.
static Value call(JNIEnv *env, CallKind kind, jobject receiver, jmethodID id, Arguments arguments) {
  ENTER_JNI(env);
  Method *method = select_target(t, kind, receiver, (Method *)id);
  if (!method) return NO_VALUE;
  Value result = run(t, method, kind == CALL_STATIC ? NULL : object_of(receiver), arguments);
  if (t->exception) return NO_VALUE;
  return method->return_type == TYPE_REF ? ref_value((Object *)JNI_RESULT(result.ref)) : result;
}

static Value construct(JNIEnv *env, CallKind kind UNUSED, jclass cls, jmethodID id, Arguments arguments) {
  ENTER_JNI(env);
  Handle object = handle_new(t, instance_new(t, class_of_jclass(cls), JAVA_LANG "InstantiationException"));
  if (*object) run(t, (Method *)id, *object, arguments);
  return t->exception ? NO_VALUE : ref_value((Object *)JNI_RESULT(*object));
}

// Defines NAME, NAMEV and NAMEA. `finish` returns `result`; the last arguments are the parameters between the
// JNIEnv and the method, of which the first is `target`.
#define THREE_FORMS(NAME, Type, finish, invoke, kind, ...)                          \
  static Type NAME(JNIEnv *env, __VA_ARGS__, jmethodID id, ...) {                   \
    va_list list;                                                                   \
    va_start(list, id);                                                             \
    Value result = invoke(env, kind, target, id, (Arguments){.list = &list});       \
    va_end(list);                                                                   \
    finish;                                                                         \
  }                                                                                 \
  static Type NAME##V(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list given) {      \
    va_list list;                                                                   \
    va_copy(list, given);                                                           \
    Value result = invoke(env, kind, target, id, (Arguments){.list = &list});       \
    va_end(list);                                                                   \
    finish;                                                                         \
  }                                                                                 \
  static Type NAME##A(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *args) { \
    Value result = invoke(env, kind, target, id, (Arguments){.array = args});       \
    finish;                                                                         \
  }

#define CALLS(Name, Type, finish)                                                                \
  THREE_FORMS(Call##Name##Method, Type, finish, call, CALL_VIRTUAL, jobject target)              \
  THREE_FORMS(CallNonvirtual##Name##Method, Type, finish, call, CALL_NONVIRTUAL, jobject target, \
              jclass cls UNUSED)                                                                 \
  THREE_FORMS(CallStatic##Name##Method, Type, finish, call, CALL_STATIC, jclass target)

#define X(Name, Type, type, member) CALLS(Name, Type, return result.member)
JNI_PRIMITIVES(X)
#undef X
CALLS(Object, jobject, return (jobject)result.ref)
CALLS(Void, void, (void)result)
THREE_FORMS(NewObject, jobject, return (jobject)result.ref, construct, CALL_NONVIRTUAL, jclass target)

#define ADD_THREE_FORMS(NAME) \
  table->NAME = NAME;         \
  table->NAME##V = NAME##V;   \
  table->NAME##A = NAME##A;
#define ADD_CALLS(Name, ...)                    \
  ADD_THREE_FORMS(Call##Name##Method)           \
  ADD_THREE_FORMS(CallNonvirtual##Name##Method) \
  ADD_THREE_FORMS(CallStatic##Name##Method)

void jni_add_calls(JniFunctions *table) {
  JNI_PRIMITIVES(ADD_CALLS)
  ADD_CALLS(Object)
  ADD_CALLS(Void)
  ADD_THREE_FORMS(NewObject)
}
