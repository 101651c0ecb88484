// Calls from Java to C. What the library takes for the address of a stub is a Downcall.
#include "vm/jdk/foreign/downcalls.h"

#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/foreign/signature.h"
#include "vm/jdk/library.h"
#include "vm/runtime/call.h"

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

static void place_arguments(uint64_t *words, const ForeignSignature *signature, const Value *slot) {
  for (uint32_t i = 0; i < signature->argument_count; i++) {
    Move move = signature->arguments[i];
    if (move.type == TYPE_REF) {
      words[move.word] = slot[0].bits + slot[1].bits;
      slot += 1 + type_slots(signature->arguments[++i].type);
    } else {
      words[move.word] = foreign_bits(move.type, *slot);
      slot += type_slots(move.type);
    }
  }
}

static void call_target(uint64_t *words, const Downcall *downcall) {
  foreign_call(words, downcall->signature->stack_words);
  if (downcall->captures_errno) *(int *)words[WORD_CAPTURED_STATE] = errno;
}

static Value take_result(const uint64_t *words, const ForeignSignature *signature) {
  if (signature->result_count == 1)
    return value_from_native(signature->return_type, words[signature->results[0].word]);
  uint64_t *buffer = (uint64_t *)words[WORD_RETURN_BUFFER];
  for (uint32_t i = 0; i < signature->result_count; i++)
    buffer[foreign_result_word(signature, i)] = words[signature->results[i].word];
  return NO_VALUE;
}

Value foreign_downcall(Thread *t, Value *args, const Method *linker) {
  const Object *entry = args[linker->argument_slots - 1].ref;
  const Downcall *downcall = (Downcall *)field_long(entry, OFFSET_IN(entry, downcallStubAddress));
  uint64_t words[WORD_STACK + MAX_ARGUMENT_SLOTS];
  place_arguments(words, downcall->signature, args);
  if (downcall->leaves_java) {
    NATIVE_SCOPE(t);
    call_target(words, downcall);
  } else {
    call_target(words, downcall);
  }
  return take_result(words, downcall->signature);
}

BUILTINS(entry_point, "jdk/internal/foreign/abi/NativeEntryPoint", {"registerNatives", NULL, builtin_nothing},
         {"makeDowncallStub", NULL, make_downcall}, {"freeDowncallStub0", NULL, free_downcall});
