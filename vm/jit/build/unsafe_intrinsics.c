// Unsafe's accessors, fences and atomic updates, on which VarHandles and java.util.concurrent rest. There are
// hundreds, so they are known by the parts of their names: operation, type, ordering.
#include "common/text.h"
#include "vm/jit/build/intrinsics.h"

typedef enum Operation {
  GET,
  PUT,
  COMPARE_AND_SET,
  COMPARE_AND_EXCHANGE,
  GET_AND_ADD,
  GET_AND_SET
} Operation;

typedef struct Word {
  const char *text;
  int meaning;
} Word;

static const Word operations[] = {{"getAndAdd", GET_AND_ADD},
                                  {"getAndSet", GET_AND_SET},
                                  {"get", GET},
                                  {"put", PUT},
                                  {"compareAndSet", COMPARE_AND_SET},
                                  {"weakCompareAndSet", COMPARE_AND_SET},
                                  {"compareAndExchange", COMPARE_AND_EXCHANGE},
                                  {0}};
static const Word types[] = {{"Boolean", TYPE_BOOLEAN}, {"Byte", TYPE_BYTE},
                             {"Char", TYPE_CHAR},       {"Short", TYPE_SHORT},
                             {"Int", TYPE_INT},         {"Long", TYPE_LONG},
                             {"Float", TYPE_FLOAT},     {"Double", TYPE_DOUBLE},
                             {"Reference", TYPE_REF},   {0}};

// Steps over the word that the text starts with and returns its meaning, or -1.
static int take_word(const char **text, const Word *words) {
  for (; words->text; words++) {
    if (!text_starts_with(*text, words->text)) continue;
    *text += strlen(words->text);
    return words->meaning;
  }
  return -1;
}

static const Field *field_at(const Class *cls, int64_t offset, BasicType type) {
  for (; cls; cls = cls->super)
    each_field (field, cls) {
      if (!field_is_static(field) && field->offset == offset && field->type == type) return field;
    }
  return NULL;
}

// An access that is known to be to a field is optimised like one.
static Place place_of(Node *base, Node *offset, BasicType type) {
  bool fixed = node_is_constant(offset) && (uint64_t)offset->constant.j <= INT32_MAX;
  ObjectType object = type_of(base);
  const Field *field = fixed && object.non_null ? field_at(object.cls, offset->constant.j, type) : NULL;
  if (field) return place_of_field(base, field);
  Place place = place_raw(base, fixed ? (size_t)offset->constant.j : 0, type);
  if (!fixed) place.index = offset;
  if (node_is_zero(base) || (object.cls && object.cls->shape == SHAPE_PRIMITIVE_ARRAY))
    place.flags |= NOT_IN_OBJECTS;
  if (!object.non_null) place.flags |= MAY_FAULT; // A mapped file may have been cut short.
  return place;
}

static Node *update(const IntrinsicCall *call, Operation operation, Place place, Node *const *operands) {
  Builder *b = call->builder;
  BasicType type = place.access;
  if (type != TYPE_INT && type != TYPE_LONG && type != TYPE_REF) return NULL;
  Node *found = operation >= GET_AND_ADD
                    ? build_access(b, operation == GET_AND_ADD ? NODE_FETCH_ADD : NODE_EXCHANGE, type, place,
                                   1, operands)
                    : build_access(b, NODE_COMPARE_EXCHANGE, type, place,
                                   INPUTS(operands[type_slots(type)], operands[0]));
  path_has_effect(b, true);
  return operation == COMPARE_AND_SET ? value_of_test(call->graph, (Test){IF_EQ, found, operands[0]}) : found;
}

// The processor orders everything but a store before a load, so most orderings bind only the compiler.
static Node *access_memory(const IntrinsicCall *call) {
  enum { BASE_SLOT = 1, OFFSET_SLOT = 2, OPERAND_SLOT = 4 };
  const char *name = call->method->name->text;
  int operation = take_word(&name, operations), type = operation < 0 ? -1 : take_word(&name, types);
  if (type < 0 || !text_starts_with(call->method->descriptor->text, "(Ljava/lang/Object;J")) return NULL;
  uint32_t operands =
      (operation != GET) + (operation == COMPARE_AND_SET || operation == COMPARE_AND_EXCHANGE);
  if (call->method->argument_slots != OPERAND_SLOT + operands * type_slots((BasicType)type)) return NULL;
  if (operation != GET && hooks.heap_write) return NULL;

  Builder *b = call->builder;
  Place place = place_of(call->args[BASE_SLOT], call->args[OFFSET_SLOT], (BasicType)type);
  if ((place.flags & MAY_FAULT) && intrinsic_has_failed(call)) return NULL;
  if (*name && !text_equals(name, "Unaligned")) place.flags |= ORDERED;
  if (operation > PUT) return update(call, (Operation)operation, place, call->args + OPERAND_SLOT);
  if (operation == GET && type != TYPE_BOOLEAN) return build_load(b, place);
  if (operation == GET) {
    Node *stored = build_load(b, place);
    if (place.flags & RAW) stored->range = range_of_type(TYPE_CHAR); // Memory may hold any byte.
    return value_of_test(call->graph, (Test){IF_NE, stored, constant_int(call->graph, 0)});
  }
  build_store(b, place, call->args[OPERAND_SLOT]);
  if (text_equals(name, "Volatile")) build_fence(b, place.flags & MAY_FAULT ? FENCE_ALL : FENCE_HEAP);
  return call->args[0];
}

static Node *fence(const IntrinsicCall *call) {
  build_fence(call->builder, (Fence)call->detail);
  return null_constant(call->builder);
}

static Node *allocate_instance(const IntrinsicCall *call) {
  Node *mirror = call->args[1];
  if (!node_is_constant(mirror) || mirror->cls != known.Class) return NULL;
  Class *cls = class_of_mirror(mirror->constant.ref);
  bool is_plain = cls->shape == SHAPE_INSTANCE && !(cls->access & (ACC_ABSTRACT | ACC_INTERFACE));
  return is_plain && class_is_initialized(cls) ? build_new(call->builder, cls) : NULL;
}

#define UNSAFE "jdk/internal/misc/Unsafe"

const JitIntrinsic jit_unsafe_intrinsics[] = {
    {UNSAFE, "fullFence", NULL, fence, FENCE_ALL, true},
    {UNSAFE, "loadFence", NULL, fence, FENCE_ONLY_COMPILER, true},
    {UNSAFE, "storeFence", NULL, fence, FENCE_ONLY_COMPILER, true},
    {"java/lang/Thread", "onSpinWait", NULL, fence, FENCE_SPIN, true},
    {UNSAFE, "allocateInstance", NULL, allocate_instance, 0, false},
    {UNSAFE, NULL, NULL, access_memory, 0, false},
    {0},
};
