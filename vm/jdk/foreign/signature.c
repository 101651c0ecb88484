#include "vm/jdk/foreign/signature.h"

#include "vm/jdk/library.h"

static BasicType type_of_mirror(const Object *mirror) {
  const Class *cls = class_of_mirror(mirror);
  return class_is_primitive(cls) ? cls->element_type : TYPE_REF;
}

static Move read_move(const Object *storage, BasicType type) {
  enum { INTEGER, VECTOR, X87, STACK, PLACEHOLDER }; // The library's StorageType.
  if (!storage) return (Move){type, 0};
  uint32_t index = GET_INT(storage, indexOrOffset);
  switch (field_byte(storage, OFFSET_IN(storage, type))) {
  case INTEGER: return (Move){type, WORD_INTEGERS + index};
  case VECTOR: return (Move){type, WORD_VECTORS + index};
  case STACK: return (Move){type, WORD_STACK + index / sizeof(uint64_t)};
  default: return (Move){type, WORD_TARGET + index};
  }
}

ForeignSignature *foreign_signature_new(const Object *type, const Object *arguments, const Object *results) {
  uint32_t count = array_length(arguments);
  ForeignSignature *signature = xcalloc(1, sizeof *signature + count * sizeof(Move));
  signature->argument_count = count;
  const Object *parameters = GET_REF(type, ptypes);
  for (uint32_t i = 0; i < count; i++) {
    Move move = read_move(array_ref(arguments, i), type_of_mirror(array_ref(parameters, i)));
    if (move.word >= WORD_STACK)
      signature->stack_words = MAX(signature->stack_words, move.word - WORD_STACK + 1U);
    signature->arguments[i] = move;
  }
  signature->return_type = type_of_mirror(GET_REF(type, rtype));
  signature->result_count = array_length(results);
  assert(signature->result_count <= COUNT_OF(signature->results));
  for (uint32_t i = 0; i < signature->result_count; i++)
    signature->results[i] = read_move(array_ref(results, i), signature->return_type);
  return signature;
}
