// Run-time checks, and the ways of exceptions to their handlers. Handlers are compiled only in methods that
// have caught something; for the others the unwinder goes back to the interpreter.
#include "vm/classes/loader.h"
#include "vm/classes/pool.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/code/helpers.h"

static const float THROW_PROBABILITY = 0.02F;

// ---- Handlers

static bool has_compiled_handler(const Scope *scope) {
  if (!scope->method->has_caught) return false;
  each_handler (handler, scope->method) {
    if (handler_covers(handler, scope->instruction.bci)) return true;
  }
  return false;
}

bool scope_catches(const Scope *scope) { return scope->callers_catch || has_compiled_handler(scope); }

static Node *throw_to_unwinder(Builder *b, Node *exception) {
  FrameState *state = state_at(b, b->scope->instruction.bci, b->path->top);
  Node *node = graph_end_block(b->graph, NODE_THROW, INPUTS(exception));
  node->state = state;
  b->path = NULL;
  return node;
}

// Leaves the path on which the handler does not apply, if there is one.
static void try_handler(Builder *b, const ExceptionHandler *handler, Node *exception) {
  Class *caught =
      handler->catch_type ? peek_class(b->scope->method->pool, handler->catch_type) : known.Throwable;
  if (!caught) {
    throw_to_unwinder(b, exception);
    return;
  }
  Test test = {IF_INSTANCE, exception, constant_address(b->graph, caught)};
  Truth truth = caught == known.Throwable ? TRUTH_ALWAYS : test_decide(b->graph, &test);
  if (truth == TRUTH_NEVER) return;
  Path *other = truth == TRUTH_UNKNOWN ? path_fork(b, test, 0.5F) : NULL;
  if (has_compiled_handler(b->scope)) {
    push(b, exception);
    paths_go_to(b, handler->handler_bci);
  } else {
    throw_to_unwinder(b, exception);
  }
  if (other) path_resume(b, other);
}

void build_catch(Builder *b, Node *exception) {
  Scope *scope = b->scope;
  b->path->top = frame_stack_base(scope->method);
  b->path->checkpoint = NULL;
  each_handler (handler, scope->method) {
    if (b->path && handler_covers(handler, scope->instruction.bci)) try_handler(b, handler, exception);
  }
  if (b->path && scope->callers_catch)
    scope_leave(b, exception, &scope->throws);
  else if (b->path)
    throw_to_unwinder(b, exception);
}

void build_exception_edge(Builder *b) {
  if (!scope_catches(b->scope)) return;
  Graph *g = b->graph;
  graph_end_block(g, NODE_CATCHING, 0, NULL);
  Path *returned = path_branch(b, g->block->frequency);
  path_resume(b, path_branch(b, g->block->frequency * THROW_PROBABILITY));
  Node *exception = graph_add(g, NODE_CATCH, TYPE_REF, 0, NULL);
  node_set_type(exception, (ObjectType){known.Throwable, false, true});
  build_catch(b, exception);
  path_resume(b, returned);
}

static Node *add_runtime_call(Builder *b, Builtin function, BasicType type, uint32_t count,
                              Node *const *args) {
  Node *call = graph_add(b->graph, NODE_CALL_BUILTIN, type, count, args);
  call->function = function;
  call->flags |= REPEATABLE;
  call->state = state_before(b);
  path_has_effect(b, true);
  return call;
}

Node *build_runtime_call(Builder *b, Builtin function, BasicType type, uint32_t count, Node *const *args) {
  Node *call = add_runtime_call(b, function, type, count, args);
  build_exception_edge(b);
  return call;
}

// The unwinder tells a debugger of the exception, so only without one may it jump straight to its handler.
void build_throw(Builder *b, Node *exception) {
  Graph *g = b->graph;
  if (!scope_catches(b->scope)) {
    throw_to_unwinder(b, exception)->flags |= FIRST_THROW;
  } else if (hooks.exception_thrown) {
    build_runtime_call(b, throw_argument, TYPE_VOID, INPUTS(exception));
    build_trap(b, FAILED_NOTHING);
  } else {
    Node *hook = build_load(b, place_raw(constant_long(g, (intptr_t)&hooks.exception_thrown), 0, TYPE_LONG));
    build_guard(b, (Test){IF_EQ, hook, constant_long(g, 0)}, FAILED_NOTHING);
    build_catch(b, exception);
  }
}

// ---- Checks

// An exception that is caught in this code, and never looked at, is not made.
static void check(Builder *b, Test test, const Check *kind) {
  Test given = test;
  if (test_decide(b->graph, &test) == TRUTH_ALWAYS) return;
  const Symbol *name = history_has_failed(origin_here(b, FAILED_CHECK))
                           ? symbol_find(kind->thrown, strlen(kind->thrown))
                           : NULL;
  Class *thrown = name ? class_find_loaded(boot_loader, name) : NULL;
  if (!thrown) {
    build_guard(b, test, FAILED_CHECK);
    return;
  }
  Path *failed = path_fork(b, test, 1 - THROW_PROBABILITY), *passed = b->path;
  path_resume(b, failed);
  Node *exception = add_runtime_call(b, kind->make_exception, TYPE_REF,
                                     INPUTS(given.left, given.right, constant_address(b->graph, thrown)));
  exception->flags |= OPTIONAL;
  node_set_type(exception, (ObjectType){thrown, true, true});
  build_throw(b, exception);
  path_resume(b, passed);
}

void check_non_null(Builder *b, Node *object) {
  check(b, (Test){IF_NE, object, null_constant(b)}, &null_check);
}

Node *check_index(Builder *b, Node *array, Node *index) {
  check_non_null(b, array);
  Node *length = value_array_length(b->graph, array);
  check(b, (Test){IF_BELOW, index, length}, &index_check);
  return length;
}

void check_divisor(Builder *b, Node *divisor) {
  check(b, (Test){IF_NE, divisor, constant_integer(b->graph, divisor->type, 0)}, &divisor_check);
}

void check_cast(Builder *b, Node *object, Node *class_word) {
  Test test = {IF_CASTABLE, object, class_word};
  if (test_decide(b->graph, &test) == TRUTH_ALWAYS) return;
  if (may_guess(b) && profile_cast_saw_no_null(b->scope->method, b->scope->instruction.bci))
    build_guard(b, (Test){IF_INSTANCE, object, class_word}, FAILED_GUESS);
  else
    check(b, (Test){IF_CASTABLE, object, class_word}, &cast_check);
}

void check_array_size(Builder *b, Node *length) {
  check(b, (Test){IF_GE, length, constant_int(b->graph, 0)}, &array_size_check);
}

// Nearly every array has the very class that it is declared with.
void check_array_store(Builder *b, Node *array, Node *value) {
  if (node_is_zero(value)) return;
  Graph *g = b->graph;
  Class *declared = type_of(array).cls;
  if (declared && declared->shape == SHAPE_OBJECT_ARRAY && may_guess(b))
    build_guard(b, (Test){IF_EQ, value_class_word(g, array), constant_address(g, declared)}, FAILED_GUESS);
  Node *array_class = value_class_word(g, array);
  Class *component = node_is_constant(array_class) ? node_as_class(array_class)->component : NULL;
  Node *word = component ? constant_address(g, component)
                         : value_immutable(g, array_class, offsetof(Class, component), TYPE_INT);
  check(b, (Test){IF_CASTABLE, value, word}, &array_store_check);
}

bool check_initialized(Builder *b, Class *cls) {
  ClassState state = load_acquire(&cls->state);
  if (state == CLASS_INITIALIZED) return true;
  if (state != CLASS_INITIALIZING) {
    build_trap(b, FAILED_NOTHING);
    return false;
  }
  Graph *g = b->graph;
  Node *word = constant_address(g, cls), *thread = value_thread(g);
  Test done = {IF_EQ, build_load(b, place_raw(word, offsetof(Class, state), TYPE_BYTE)),
               constant_int(g, CLASS_INITIALIZED)};
  Node *initializer = build_load(b, place_raw(word, offsetof(Class, initializer), TYPE_LONG));
  build_guard(b, (Test){IF_EQ, value_select(g, done, thread, initializer), thread}, FAILED_NOTHING);
  return true;
}
