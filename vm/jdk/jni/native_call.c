// Calling a native method's C function.
#include "vm/jdk/foreign/downcalls.h"
#include "vm/jdk/jni/functions.h"
#include "vm/os/c_call.h"
#include "vm/runtime/call.h"

const BasicType *jni_find_parameter_types(Method *method) {
  char types[MAX_ARGUMENT_SLOTS];
  size_t count = 0;
  for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type))
    types[count++] = type_of_descriptor(type);
  const BasicType *shared = (const BasicType *)symbol_intern(types, count)->text;
  store_release(&method->parameter_types, shared);
  return shared;
}

// References are passed as the addresses of the frame's own slots, which the collector keeps up to date.
static void gather_arguments(CArguments *out, Thread *t, Method *method, Value *slot) {
  c_arguments_init(out);
  c_push_word(out, (uintptr_t)env_of_thread(t));
  c_push_word(out, method_is_static(method) ? (uintptr_t)method->holder->mirror : (uintptr_t)&slot++->ref);
  for (const BasicType *type = jni_parameter_types(method); *type; slot += type_slots(*type++)) {
    if (*type == TYPE_REF)
      c_push_word(out, slot->ref ? (uintptr_t)&slot->ref : 0);
    else if (*type == TYPE_LONG)
      c_push_word(out, slot->j);
    else if (*type == TYPE_FLOAT || *type == TYPE_DOUBLE)
      c_push_real(out, slot->bits);
    else
      c_push_word(out, (int64_t)slot->i);
  }
}

Value native_call(Thread *t, Value *args, Method *method) {
  if (UNLIKELY(method->linker)) return foreign_downcall(t, args, method);
  void *function;
  // UnregisterNatives may undo the binding at any time.
  while (UNLIKELY(!(function = load_acquire(&method->native_function))))
    if (!native_bind(t, method)) return NO_VALUE;

  HANDLE_SCOPE(t);
  CArguments arguments;
  gather_arguments(&arguments, t, method, args);
  BasicType type = method->return_type;
  uint64_t result;
  {
    NATIVE_SCOPE(t);
    result = c_call(function, &arguments, type == TYPE_FLOAT || type == TYPE_DOUBLE);
  }
  if (UNLIKELY(t->exception) || type == TYPE_VOID) return NO_VALUE;
  return type == TYPE_REF ? ref_value(handle_get((Handle)result)) : value_from_native(type, result);
}
