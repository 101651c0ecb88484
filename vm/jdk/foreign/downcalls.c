// Calls from Java to C. What the library takes for the address of a stub is a Downcall.
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/foreign/signature.h"
#include "vm/jdk/library.h"
#include "vm/runtime/call.h"
#include "vm/runtime/frames.h"

#include <errno.h>

typedef struct Downcall {
  ForeignSignature *signature;
  bool captures_errno;
  bool leaves_java; // Otherwise the function is "critical": it is short, and may be given heap addresses.
} Downcall;

static Value make_downcall(Thread *t UNUSED, Value *args) {
  enum { TYPE, ABI, ARGUMENTS, RESULTS, NEEDS_RETURN_BUFFER, CAPTURED_STATE, NEEDS_TRANSITION };
  Downcall *downcall = xmalloc(sizeof *downcall);
  *downcall = (Downcall){foreign_signature_new(args[TYPE].ref, args[ARGUMENTS].ref, args[RESULTS].ref),
                         args[CAPTURED_STATE].i, args[NEEDS_TRANSITION].i};
  return long_value((intptr_t)downcall);
}

static Value free_downcall(Thread *t UNUSED, Value *args) {
  Downcall *downcall = (Downcall *)args[0].j;
  free(downcall->signature);
  free(downcall);
  return int_value(true);
}

static void place_arguments(ForeignFrame *frame, const ForeignSignature *signature, const Value *slot) {
  for (uint32_t i = 0; i < signature->argument_count; i++) {
    Move move = signature->arguments[i];
    if (move.type == TYPE_REF) {
      *foreign_place(frame, move) = slot[0].bits + slot[1].bits;
      slot += 1 + type_slots(signature->arguments[++i].type);
    } else {
      *foreign_place(frame, move) = foreign_bits(move.type, *slot);
      slot += type_slots(move.type);
    }
  }
}

static void call_target(ForeignFrame *frame, const Downcall *downcall) {
  foreign_call(frame->registers, frame->specials[SPECIAL_TARGET], frame->stack,
               downcall->signature->stack_words);
  if (downcall->captures_errno) *(int *)frame->specials[SPECIAL_CAPTURED_STATE] = errno;
}

static Value take_result(ForeignFrame *frame, const ForeignSignature *signature) {
  if (signature->result_count == 1)
    return value_from_native(signature->return_type, *foreign_place(frame, signature->results[0]));
  uint64_t *buffer = (uint64_t *)frame->specials[SPECIAL_RETURN_BUFFER];
  for (uint32_t i = 0; i < signature->result_count; i++)
    buffer[foreign_result_word(signature, i)] = *foreign_place(frame, signature->results[i]);
  return NO_VALUE;
}

// The last argument is the NativeEntryPoint.
static Value link_to_native(Thread *t, Value *args) {
  StackFrame own;
  frames_first(t, &own);
  const Object *entry = args[own.method->argument_slots - 1].ref;
  const Downcall *downcall = (Downcall *)field_long(entry, OFFSET_IN(entry, downcallStubAddress));
  ForeignRegisters registers;
  uint64_t stack[MAX_ARGUMENT_SLOTS];
  ForeignFrame frame = {.registers = &registers, .stack = stack};
  place_arguments(&frame, downcall->signature, args);
  if (downcall->leaves_java) {
    NATIVE_SCOPE(t);
    call_target(&frame, downcall);
  } else {
    call_target(&frame, downcall);
  }
  return take_result(&frame, downcall->signature);
}

BUILTINS(entry_point, "jdk/internal/foreign/abi/NativeEntryPoint", {"registerNatives", NULL, builtin_nothing},
         {"makeDowncallStub", NULL, make_downcall}, {"freeDowncallStub0", NULL, free_downcall});
BUILTINS(method_handle, "java/lang/invoke/MethodHandle", {"linkToNative", NULL, link_to_native});
