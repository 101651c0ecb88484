// Object, Class, Thread, arrays, and the hints of the method-handle library.
#include "vm/jit/build/intrinsics.h"
#include "vm/jit/code/helpers.h"

// ---- Objects and classes

static Node *get_class(const IntrinsicCall *call) {
  return value_mirror(call->graph, value_class_word(call->graph, call->args[0]));
}

static Node *hash_code(const IntrinsicCall *call) {
  const Object *constant = node_is_constant(call->args[0]) ? call->args[0]->constant.ref : NULL;
  if (constant && object_peek_hash(constant)) return constant_int(call->graph, object_peek_hash(constant));
  return build_leaf_call(call->builder, identity_hash, TYPE_INT, false, INPUTS(call->args[0]));
}

static Node *current_thread_object(const IntrinsicCall *call) {
  Node *thread = value_intern(call->graph, &(Node){.op = NODE_LOAD,
                                                   .type = TYPE_REF,
                                                   .access = TYPE_LONG,
                                                   .flags = IMMUTABLE | RAW,
                                                   .offset = offsetof(Thread, object),
                                                   .input_count = 2,
                                                   .inputs = (Node *[]){value_thread(call->graph), NULL}});
  node_set_type(thread, (ObjectType){known.Thread, false, true});
  return thread;
}

static Node *receiver_class(const IntrinsicCall *call) {
  return value_class_of_mirror(call->graph, call->args[0]);
}

static Node *is_instance(const IntrinsicCall *call) {
  return value_of_test(call->graph, (Test){IF_INSTANCE, call->args[1], receiver_class(call)});
}

static Node *cast(const IntrinsicCall *call) {
  if (intrinsic_has_failed(call)) return NULL;
  intrinsic_guard(call, IF_CASTABLE, call->args[1], receiver_class(call));
  return call->args[1];
}

static Node *is_assignable(const IntrinsicCall *call) {
  Builder *b = call->builder;
  if (intrinsic_has_failed(call)) return NULL;
  intrinsic_guard(call, IF_NE, call->args[1], null_constant(b));
  Node *target = receiver_class(call), *cls = value_class_of_mirror(call->graph, call->args[1]);
  if (!node_is_constant(target) || !node_is_constant(cls))
    return build_leaf_call(b, is_assignable_from, TYPE_BOOLEAN, false, INPUTS(target, cls));
  return constant_int(call->graph, is_assignable_from(node_as_class(target), node_as_class(cls)));
}

static Node *class_shape(const IntrinsicCall *call) {
  Node *cls = receiver_class(call);
  if (node_is_constant(cls)) return constant_int(call->graph, node_as_class(cls)->shape);
  return value_immutable(call->graph, cls, offsetof(Class, shape), TYPE_BYTE);
}

static Node *is_primitive(const IntrinsicCall *call) {
  return value_of_test(call->graph,
                       (Test){IF_EQ, class_shape(call), constant_int(call->graph, SHAPE_PRIMITIVE)});
}

static Node *is_array(const IntrinsicCall *call) {
  Graph *g = call->graph;
  Node *rank = value_binary(g, NODE_SUB, class_shape(call), constant_int(g, SHAPE_OBJECT_ARRAY));
  return value_of_test(
      g, (Test){IF_BELOW_EQ, rank, constant_int(g, SHAPE_PRIMITIVE_ARRAY - SHAPE_OBJECT_ARRAY)});
}

static Node *class_access(const IntrinsicCall *call) {
  Node *cls = receiver_class(call);
  if (node_is_constant(cls)) return constant_int(call->graph, node_as_class(cls)->access);
  return value_immutable(call->graph, cls, offsetof(Class, access), TYPE_CHAR);
}

static Node *is_interface(const IntrinsicCall *call) {
  Graph *g = call->graph;
  Node *access = class_access(call);
  return value_of_test(g, (Test){IF_NE, value_binary(g, NODE_AND, access, constant_int(g, ACC_INTERFACE)),
                                 constant_int(g, 0)});
}

static Node *get_modifiers(const IntrinsicCall *call) {
  Node *cls = receiver_class(call);
  if (node_is_constant(cls)) return constant_int(call->graph, (int32_t)class_modifiers(node_as_class(cls)));
  return build_leaf_call(call->builder, class_modifiers, TYPE_INT, false, INPUTS(cls));
}

static Node *get_access_flags(const IntrinsicCall *call) {
  if (intrinsic_has_failed(call)) return NULL;
  intrinsic_guard(call, IF_NE, call->args[0], null_constant(call->builder));
  intrinsic_guard(call, IF_NE, class_shape(call), constant_int(call->graph, SHAPE_PRIMITIVE));
  return class_access(call);
}

// The caller is known when the method that asks has been inlined into it.
static Node *get_caller_class(const IntrinsicCall *call) {
  const Scope *scope = call->builder->scope;
  if (!(scope->method->flags & METHOD_CALLER_SENSITIVE)) return NULL;
  do scope = scope->caller;
  while (scope && method_only_forwards(scope->method));
  return scope ? constant_object(call->graph, class_mirror(scope->method->holder)) : NULL;
}

static Node *keep_alive(const IntrinsicCall *call) {
  if (node_is_zero(call->args[0])) return call->args[0];
  return graph_add(call->graph, NODE_KEEP_ALIVE, TYPE_VOID, INPUTS(call->args[0]));
}

static Node *refers_to(const IntrinsicCall *call) {
  Node *referent = build_load(call->builder, place_raw(call->args[0], OFFSET(Reference, referent), TYPE_REF));
  return value_of_test(call->graph, (Test){IF_EQ, referent, call->args[1]});
}

// ---- Arrays

// Returns the address of the first of `length` elements, which is not negative, having checked their bounds.
static Place check_elements(const IntrinsicCall *call, Node *array, Node *index, Node *length,
                            BasicType element) {
  Graph *g = call->graph;
  intrinsic_guard(call, IF_NE, array, null_constant(call->builder));
  intrinsic_guard(call, IF_GE, index, constant_int(g, 0));
  intrinsic_guard(call, IF_BELOW_EQ, value_binary(g, NODE_ADD, index, length), value_array_length(g, array));
  return place_of_element(array, index, NULL, element);
}

static Node *copy_elements(const IntrinsicCall *call, Place from, Place to, Node *length) {
  Builder *b = call->builder;
  Graph *g = call->graph;
  Node *size = value_binary(g, NODE_SHL, value_convert(g, TYPE_LONG, length), constant_int(g, from.shift));
  Node *source = build_access(b, NODE_ADDRESS, TYPE_LONG, from, 0, NULL),
       *target = build_access(b, NODE_ADDRESS, TYPE_LONG, to, 0, NULL);
  return build_leaf_call(b, memmove, TYPE_VOID, true, INPUTS(target, source, size));
}

static Node *copy_primitives(const IntrinsicCall *call, BasicType element) {
  Graph *g = call->graph;
  Node *const *args = call->args, *length = args[4];
  intrinsic_guard(call, IF_GE, length, constant_int(g, 0));
  Place from = check_elements(call, args[0], args[1], length, element),
        to = check_elements(call, args[2], args[3], length, element);
  return copy_elements(call, from, to, length);
}

static Node *array_copy(const IntrinsicCall *call) {
  Builder *b = call->builder;
  if (intrinsic_has_failed(call) || hooks.heap_write) return NULL;
  const Class *cls = type_of(call->args[0]).cls;
  if (cls && cls->shape == SHAPE_PRIMITIVE_ARRAY && cls == type_of(call->args[2]).cls)
    return copy_primitives(call, cls->element_type);
  FrameState *before = state_checkpoint(b);
  Node *copied = build_leaf_call(b, try_array_copy, TYPE_BOOLEAN, true, 5, call->args);
  b->path->checkpoint = before;
  intrinsic_guard(call, IF_NE, copied, constant_int(call->graph, 0));
  path_has_effect(b, true);
  return copied;
}

// Object.clone, for arrays. Cards need no marks before the next safepoint.
static Node *clone_array(const IntrinsicCall *call) {
  Builder *b = call->builder;
  Graph *g = call->graph;
  Node *original = call->args[0];
  const Class *cls = type_of(original).cls;
  if (!cls || !class_is_array(cls) || hooks.heap_write) return NULL;
  Node *length = value_array_length(g, original),
       *copy = build_new_array(b, value_class_word(g, original), length);
  Node *zero = constant_int(g, 0);
  copy_elements(call, place_of_element(original, zero, NULL, cls->element_type),
                place_of_element(copy, zero, NULL, cls->element_type), length);
  return copy;
}

// Array.newArray, for arrays of references whose class exists.
static Node *new_array(const IntrinsicCall *call) {
  Builder *b = call->builder;
  Graph *g = call->graph;
  if (intrinsic_has_failed(call)) return NULL;
  intrinsic_guard(call, IF_NE, call->args[0], null_constant(b));
  intrinsic_guard(call, IF_GE, call->args[1], constant_int(g, 0));
  Node *component = receiver_class(call);
  Class *known_class =
      node_is_constant(component) ? load_acquire(&node_as_class(component)->array_class) : NULL;
  if (known_class) return build_new_array(b, constant_address(g, known_class), call->args[1]);
  intrinsic_guard(call, IF_NE, class_shape(call), constant_int(g, SHAPE_PRIMITIVE));
  Node *cls = build_load(b, place_raw(component, offsetof(Class, array_class), TYPE_INT));
  build_guard(b, (Test){IF_NE, cls, constant_int(g, 0)}, FAILED_NOTHING);
  return build_new_array(b, cls, call->args[1]);
}

static Node *compare_bytes(const IntrinsicCall *call) {
  if (intrinsic_has_failed(call)) return NULL;
  for (int i = 0; i < 2; i++) intrinsic_guard(call, IF_NE, call->args[i], null_constant(call->builder));
  Node *result = graph_add(call->graph, (NodeOp)call->detail, TYPE_INT, 2, call->args);
  node_declare_result(result, call->method);
  return result;
}

// StringUTF16's accessors, whose callers have checked the index.
static Place place_of_char(const IntrinsicCall *call) {
  Place place = place_of_element(call->args[0], call->args[1], NULL, TYPE_CHAR);
  place.flags = RAW | NOT_IN_OBJECTS;
  return place;
}

static Node *get_char(const IntrinsicCall *call) { return build_load(call->builder, place_of_char(call)); }

static Node *put_char(const IntrinsicCall *call) {
  if (hooks.heap_write) return NULL;
  build_store(call->builder, place_of_char(call), call->args[2]);
  return call->args[2];
}

// ---- Method handles

static Node *is_compile_constant(const IntrinsicCall *call) {
  return constant_int(call->graph, node_is_constant(call->args[0]));
}

static Node *first_argument(const IntrinsicCall *call) { return call->args[0]; }

#define CLASS "java/lang/Class"

const JitIntrinsic jit_object_intrinsics[] = {
    {"java/lang/Object", "getClass", NULL, get_class, 0, true},
    {"java/lang/Object", "hashCode", NULL, hash_code, 0, true},
    {"java/lang/Object", "clone", NULL, clone_array, 0, false},
    {"java/lang/System", "identityHashCode", NULL, hash_code, 0, true},
    {"java/lang/System", "arraycopy", NULL, array_copy, 0, false},
    {"java/lang/Thread", "currentThread", NULL, current_thread_object, 0, true},
    {CLASS, "isInstance", NULL, is_instance, 0, true},
    {CLASS, "cast", NULL, cast, 0, false},
    {CLASS, "isAssignableFrom", NULL, is_assignable, 0, false},
    {CLASS, "isPrimitive", NULL, is_primitive, 0, true},
    {CLASS, "isArray", NULL, is_array, 0, true},
    {CLASS, "isInterface", NULL, is_interface, 0, true},
    {CLASS, "getModifiers", NULL, get_modifiers, 0, true},
    {"jdk/internal/reflect/Reflection", "getClassAccessFlags", NULL, get_access_flags, 0, false},
    {"jdk/internal/reflect/Reflection", "getCallerClass", NULL, get_caller_class, 0, false},
    {"java/lang/ref/Reference", "reachabilityFence", NULL, keep_alive, 0, true},
    {"java/lang/ref/Reference", "refersTo0", NULL, refers_to, 0, true},
    {"java/lang/reflect/Array", "newArray", NULL, new_array, 0, false},
    {"java/lang/StringLatin1", "equals", "([B[B)Z", compare_bytes, NODE_BYTES_EQUAL, false},
    {"java/lang/StringLatin1", "compareTo", "([B[B)I", compare_bytes, NODE_BYTES_COMPARE, false},
    {"java/lang/StringUTF16", "getChar", NULL, get_char, 0, true},
    {"java/lang/StringUTF16", "putChar", NULL, put_char, 0, false},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", NULL, is_compile_constant, 0, true},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", NULL, first_argument, 0, true},
    {0},
};
