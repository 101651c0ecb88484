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

static bool is_real(BasicType type) { return type == TYPE_FLOAT || type == TYPE_DOUBLE; }

// References are passed as the addresses of the frame's own slots, which the collector keeps up to date.
static inline uint64_t word_of(BasicType type, Value *slot) {
  if (type == TYPE_REF) return slot->ref ? (uintptr_t)&slot->ref : 0;
  return type == TYPE_LONG ? slot->j : slot->i;
}

static __attribute__((noinline)) uint64_t call_any(Thread *t, void *function, uint64_t self, Method *method,
                                                   Value *slot) {
  CArguments arguments;
  c_arguments_init(&arguments);
  c_push_word(&arguments, (uintptr_t)env_of_thread(t));
  c_push_word(&arguments, self);
  for (const BasicType *type = jni_parameter_types(method); *type; slot += type_slots(*type++)) {
    if (is_real(*type))
      c_push_real(&arguments, slot->bits);
    else
      c_push_word(&arguments, word_of(*type, slot));
  }
  NATIVE_SCOPE(t);
  return c_call(function, &arguments, is_real(method->return_type));
}

// Most native methods have a few arguments and no floating-point numbers, and so need no CArguments.
static uint64_t call_function(Thread *t, void *function, Method *method, Value *args) {
  uint64_t self = method_is_static(method) ? (uintptr_t)method->holder->mirror : (uintptr_t)&args++->ref,
           words[4] = {0};
  const BasicType *type = jni_parameter_types(method);
  Value *slot = args;
#pragma GCC unroll 4
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (!*type || is_real(*type)) break;
    words[i] = word_of(*type, slot);
    slot += type_slots(*type++);
  }
  if (UNLIKELY(*type || is_real(method->return_type))) return call_any(t, function, self, method, args);
  NATIVE_SCOPE(t);
  return ((WordFunction)function)((uintptr_t)env_of_thread(t), self, words[0], words[1], words[2], words[3]);
}

Value native_call(Thread *t, Value *args, Method *method) {
  if (UNLIKELY(method->linker)) return foreign_downcall(t, args, method);
  void *function;
  // UnregisterNatives may undo the binding at any time.
  while (UNLIKELY(!(function = load_acquire(&method->native_function))))
    if (!native_bind(t, method)) return NO_VALUE;

  HANDLE_SCOPE(t);
  uint64_t result = call_function(t, function, method, args);
  BasicType type = method->return_type;
  if (UNLIKELY(t->exception) || type == TYPE_VOID) return NO_VALUE;
  return type == TYPE_REF ? ref_value(handle_get((Handle)result)) : value_from_native(type, result);
}
