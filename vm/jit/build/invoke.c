// Calls: finding the method from types, the class hierarchy, the profile or a constant method handle.
#include "vm/classes/dispatch.h"
#include "vm/classes/polymorphic.h"
#include "vm/classes/pool.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/build/intrinsics.h"
#include "vm/jit/code/assumptions.h"
#include "vm/runtime/upcalls.h"

// The arguments lie on the operand stack, from `base` on, and have been popped.
typedef struct Call {
  uint32_t base, slot_count;
  BasicType return_type;
  const Method *named; // Whose descriptor says what comes back.
} Call;

static Node **call_arguments(const Builder *b, const Call *call) { return b->path->slots + call->base; }

static void finish_call(Builder *b, Node *result) {
  path_has_effect(b, true);
  build_exception_edge(b);
  if (result->type != TYPE_VOID) push(b, result);
}

// `method` is a node for the address of the Method.
static void call_through(Builder *b, const Call *call, Node *method) {
  Node *node = graph_add(b->graph, NODE_CALL, type_widened(call->return_type), 1 + call->slot_count, NULL);
  node->inputs[0] = method;
  memcpy(node->inputs + 1, call_arguments(b, call), call->slot_count * sizeof(Node *));
  node->state = state_during_call(b);
  node->origin.method = (Method *)call->named;
  node_declare_result(node, call->named);
  finish_call(b, node);
}

Node *build_builtin_call(Builder *b, Method *method, Node *const *args, FrameState *caller) {
  Node *node =
      graph_add(b->graph, NODE_CALL_BUILTIN, type_widened(method->return_type), method->argument_slots, args);
  node->function = method->builtin ? (void *)method->builtin : (void *)native_call;
  node->state = state_new(b->graph, &(FrameState){.caller = caller, .method = method});
  node_declare_result(node, method);
  return node;
}

Node *build_leaf_call(Builder *b, void *function, BasicType type, bool writes, uint32_t count,
                      Node *const *args) {
  Node *node = graph_add(b->graph, NODE_CALL_LEAF, type_widened(type), count, args);
  node->function = function;
  node->access = type;
  if (node->type == TYPE_INT) node->range = range_of_type(type);
  if (writes) {
    node->flags |= ORDERED;
    path_has_effect(b, true);
  }
  return node;
}

// Object's constructor does nothing but register an object that has a finalizer.
static bool skip_object_constructor(Builder *b, Method *constructor, Node *object) {
  Graph *g = b->graph;
  if (interp_has_traps(constructor) || !builder_flow(b, constructor)) return false;
  Node *word = value_class_word(g, object);
  if (node_is_constant(word)) return !(node_as_class(word)->flags & CLASS_FINALIZABLE);
  if (!may_guess(b)) return false;
  Node *class_flags = value_immutable(g, word, offsetof(Class, flags), TYPE_CHAR);
  build_guard(b,
              (Test){IF_EQ, value_binary(g, NODE_AND, class_flags, constant_int(g, CLASS_FINALIZABLE)),
                     constant_int(g, 0)},
              FAILED_GUESS);
  return true;
}

static void call_exactly(Builder *b, const Call *call, Method *method) {
  Node **args = call_arguments(b, call);
  if (method->holder == known.Object && method->name == SYM("<init>")) {
    if (!skip_object_constructor(b, method, args[0]))
      call_through(b, call, constant_address(b->graph, method));
    return;
  }
  Node *result = build_intrinsic(b, method, args);
  if (result) {
    if (method->return_type != TYPE_VOID) push(b, result);
    return;
  }
  const Flow *flow = inlining_choose(b, method, args);
  if (flow)
    build_inlined(b, flow, args);
  else if ((method->builtin || method->native_function) && !method_is_synchronized(method))
    finish_call(b, build_builtin_call(b, method, args, state_during_call(b)));
  else
    call_through(b, call, constant_address(b->graph, method));
}

// ---- Virtual and interface calls

static void call_virtually(Builder *b, const Call *call, Method *resolved) {
  Graph *g = b->graph;
  Node *word = value_class_word(g, call_arguments(b, call)[0]);
  if (resolved->vtable_index >= 0) {
    size_t offset = offsetof(Class, vtable) + (size_t)resolved->vtable_index * sizeof(Method *);
    call_through(b, call, build_load(b, place_raw(word, offset, TYPE_INT)));
    return;
  }
  Node *selected = graph_add(g, NODE_SELECT_METHOD, TYPE_INT, INPUTS(word, constant_address(g, resolved)));
  selected->state = state_checkpoint(b);
  call_through(b, call, selected);
}

// The method that any receiver selects as long as no more classes are loaded, or NULL.
static Method *select_by_hierarchy(Builder *b, Class *bound, Method *resolved) {
  if (!bound || class_is_interface(bound) || !class_is_subtype(bound, resolved->holder))
    bound = resolved->holder;
  if (class_is_interface(bound) || bound->state == CLASS_LOADED) return NULL;
  Method *selected = method_try_select(bound, resolved);
  if (!selected || method_binds_statically(selected)) return selected;
  return !class_is_interface(selected->holder) && assume_not_overridden(b->graph, selected) ? selected : NULL;
}

typedef struct Guess {
  Class *cls;
  Method *method;
  float count;
} Guess;

// Fills in the profile's classes that can occur here, the likelier first. Returns how many.
static uint32_t find_guesses(Builder *b, const ReceiverProfile *profile, Node *receiver, Method *resolved,
                             Guess *guesses) {
  Class *bound = type_of(receiver).cls;
  uint32_t count = 0;
  for (uint32_t i = 0; i < COUNT_OF(profile->classes); i++) {
    Class *cls = profile->classes[i];
    if (!cls || (bound && !class_is_subtype(cls, bound)) || !class_is_subtype(cls, resolved->holder))
      continue;
    guesses[count] = (Guess){cls, method_try_select(cls, resolved), (float)profile->counts[i] + 1};
    if (guesses[count].method) list_push(b->graph->arena, &b->graph->guessed, guesses[count++].cls);
  }
  if (count == 2 && guesses[1].count > guesses[0].count) {
    Guess first = guesses[0];
    guesses[0] = guesses[1];
    guesses[1] = first;
  }
  return count;
}

// Tests for the classes of the profile in turn. If it has seen no others, the last test is a guard.
static void call_by_profile(Builder *b, const Call *call, Method *resolved) {
  Graph *g = b->graph;
  Node *receiver = call_arguments(b, call)[0];
  ReceiverProfile profile = profile_receivers(b->scope->method, b->scope->instruction.bci);
  Guess guesses[COUNT_OF(profile.classes)];
  uint32_t count = find_guesses(b, &profile, receiver, resolved, guesses);
  bool complete = !profile.others && may_guess(b);
  float remaining = complete ? 0 : (float)profile.others + 0.1F;
  for (uint32_t i = 0; i < count; i++) remaining += guesses[i].count;

  Path *returned = NULL;
  for (uint32_t i = 0; i < count; i++) {
    float share = guesses[i].count / remaining;
    if (!complete && share < 0.5F) break;
    Test test = {IF_EQ, value_class_word(g, receiver), constant_address(g, guesses[i].cls)};
    Path *other = NULL;
    if (complete && i == count - 1)
      build_guard(b, test, FAILED_GUESS);
    else
      other = path_fork(b, test, share);
    call_exactly(b, call, guesses[i].method);
    path_set_aside(b, &returned);
    if (other) path_resume(b, other);
    remaining -= guesses[i].count;
  }
  if (b->path) call_virtually(b, call, resolved);
  path_set_aside(b, &returned);
  b->path = returned;
}

static void dispatch(Builder *b, const Call *call, Method *resolved, bool profiled) {
  ObjectType type = type_of(call_arguments(b, call)[0]);
  Method *selected = resolved;
  if (!method_binds_statically(resolved)) {
    bool fits = type.exact && class_is_subtype(type.cls, resolved->holder);
    selected = fits ? method_try_select(type.cls, resolved) : select_by_hierarchy(b, type.cls, resolved);
  }
  if (selected)
    call_exactly(b, call, selected);
  else if (profiled)
    call_by_profile(b, call, resolved);
  else
    call_virtually(b, call, resolved);
}

// ---- Method handles

static Node *load_known_field(Builder *b, Node *object, size_t offset, BasicType access) {
  return build_load(b, place_raw(object, offset, access));
}

static Node *load_member_method(Builder *b, Node *member_name) {
  Node *resolved = load_known_field(b, member_name, OFFSET(MemberName, method), TYPE_REF);
  return load_known_field(b, resolved, OFFSET(ResolvedMethodName, vmtarget), TYPE_INT);
}

static bool is_constant_instance(const Node *node, const Class *cls) {
  return node_is_constant(node) && object_is_a(node->constant.ref, cls);
}

static void call_handle(Builder *b, const Call *call) {
  Node *handle = call_arguments(b, call)[0];
  if (is_constant_instance(handle, known.MethodHandle)) {
    Method *entry = method_handle_entry(handle->constant.ref);
    list_push(b->graph->arena, &b->graph->guessed, entry->holder);
    call_exactly(b, call, entry);
    return;
  }
  Node *form = load_known_field(b, handle, OFFSET(MethodHandle, form), TYPE_REF);
  call_through(b, call,
               load_member_method(b, load_known_field(b, form, OFFSET(LambdaForm, vmentry), TYPE_REF)));
}

static void call_member(Builder *b, Call *call, Linker linker) {
  Graph *g = b->graph;
  Node **args = call_arguments(b, call), *member = args[--call->slot_count];
  bool dispatches = linker == LINKER_TO_VIRTUAL || linker == LINKER_TO_INTERFACE;
  if (linker != LINKER_TO_STATIC) check_non_null(b, args[0]);
  if (is_constant_instance(member, known.MemberName)) {
    Method *method = member_name_method(member->constant.ref);
    list_push(g->arena, &g->guessed, method->holder);
    if (dispatches)
      dispatch(b, call, method, false);
    else
      call_exactly(b, call, method);
    return;
  }
  Node *method = load_member_method(b, member);
  if (dispatches) {
    method =
        build_leaf_call(b, method_try_select, TYPE_INT, false, INPUTS(value_class_word(g, args[0]), method));
    build_guard(b, (Test){IF_NE, method, constant_int(g, 0)}, FAILED_NOTHING);
  }
  call_through(b, call, method);
}

void build_invoke(Builder *b) {
  Graph *g = b->graph;
  CallTarget target;
  if (!peek_call(b->scope->method, &b->scope->instruction, &target)) {
    build_trap(b, FAILED_NOTHING);
    return;
  }
  Method *method = target.method;
  if (method_is_static(method) && !method->linker && !check_initialized(b, method->holder)) return;
  if (target.appendix) push(b, constant_object(g, handle_get(target.appendix)));
  Call call = {b->path->top -= method->argument_slots, method->argument_slots, method->return_type, method};

  Node *first = call_arguments(b, &call)[0];
  // Where the invoker of a signature-polymorphic call is static, it checks the receiver itself.
  if (!method_is_static(method)) check_non_null(b, first);
  // Selecting an interface's own method checks the receiver anyway.
  if (target.receiver_bound && (target.receiver_bound != method->holder || !target.dispatches))
    build_guard(b, (Test){IF_INSTANCE, first, constant_address(g, target.receiver_bound)}, FAILED_NOTHING);

  if (method->linker == LINKER_INVOKE_BASIC)
    call_handle(b, &call);
  else if (method->linker && method->linker != LINKER_TO_NATIVE)
    call_member(b, &call, method->linker);
  else if (target.dispatches)
    dispatch(b, &call, method, true);
  else
    call_exactly(b, &call, method);
}
