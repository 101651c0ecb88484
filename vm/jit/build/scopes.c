// Running whole methods: the one being compiled, from its entry or from a loop, and those that are inlined.
#include "vm/jit/build/build.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/build/intrinsics.h"
#include "vm/jit/code/helpers.h"
#include "vm/runtime/options.h"

enum {
  MOST_NODES = 60000,
  // Each loop around the one that the code starts in, and each entry to a loop from the side, takes a sweep.
  MOST_SWEEPS = 10,
  MOST_GUESSING_COMPILATIONS = 12,
};

const Flow *builder_flow(Builder *b, Method *method) {
  vec_each (flow, &b->flows) {
    if ((*flow)->method == method) return *flow;
  }
  const Flow *flow = flow_analyse(b->graph->arena, method);
  if (!flow) return NULL;
  list_push(b->graph->arena, &b->flows, flow);
  list_push(b->graph->arena, &b->graph->inlined, method);
  return flow;
}

// Gives the current path an empty frame.
static void scope_enter(Builder *b, Scope *scope, const Flow *flow) {
  Arena *arena = b->graph->arena;
  Method *method = flow->method;
  Scope *caller = b->scope;
  // The spare slot is for an appendix, or for swapping.
  *scope = (Scope){.caller = caller,
                   .method = method,
                   .flow = flow,
                   .depth = caller ? caller->depth + 1 : 0,
                   .frame_slots = frame_stack_base(method) + method->max_stack + 1,
                   .waiting = arena_array(arena, Path *, flow->block_count),
                   .at_loop = flow->has_loops ? arena_array(arena, Path *, flow->block_count) : NULL,
                   .has_traps = interp_has_traps(method),
                   .callers_catch = caller && scope_catches(caller)};
  b->scope = scope;
  b->path->slots = arena_array(arena, Node *, scope->frame_slots + flow->max_locks);
  b->path->top = frame_stack_base(method);
  b->path->lock_count = 0;
}

static void start_with_arguments(Builder *b, Node *const *args) {
  Method *method = b->scope->method;
  Node **slots = b->path->slots;
  for (uint32_t i = 0; i < method->argument_slots; i++) slots[i] = args[i];
  if (method_is_synchronized(method)) {
    slots[frame_lock_slot(method)] =
        method_is_static(method) ? constant_object(b->graph, class_mirror(method->holder)) : args[0];
    build_lock(b, slots[frame_lock_slot(method)], 0);
  }
  path_set_aside(b, &b->scope->waiting[0]);
}

void scope_leave(Builder *b, Node *result, Path **list) {
  Method *method = b->scope->method;
  if (method_is_synchronized(method)) build_unlock(b, b->path->slots[frame_lock_slot(method)]);
  if (b->path->lock_count) graph_abandon(b->graph, "unbalanced monitors");
  b->path->result = result;
  path_set_aside(b, list);
}

// Whether to run the instruction on each path apart. A method that returns constants to a branch then jumps
// straight to the branch's targets.
static bool is_worth_repeating(const Builder *b) {
  Opcode op = b->scope->instruction.op;
  if (opcode_is_return(op)) return !method_is_synchronized(b->scope->method);
  if (!(op >= OP_IFEQ && op <= OP_IFLE) && op != OP_IFNULL && op != OP_IFNONNULL) return false;
  uint32_t undecided = 0;
  for (const Path *path = b->path; path; path = path->next)
    undecided += !node_is_constant(path->slots[path->top - 1]);
  return undecided <= 1;
}

// Code that starts at a loop may go on to others that have never run. They are better compiled once they
// have.
static bool is_loop_for_later(Builder *b, const FlowBlock *header) {
  Scope *scope = b->scope;
  if (scope->caller || b->graph->loop_bci < 0 || header->has_turned ||
      header->start_bci == (uint32_t)b->graph->loop_bci)
    return false;
  scope->instruction = method_decode(scope->method, header->start_bci);
  scope->top_before = b->path->top;
  return may_guess(b);
}

static void run_block(Builder *b, FlowBlock *block) {
  Scope *scope = b->scope;
  scope->block = block;
  b->path = scope->waiting[block->order];
  scope->waiting[block->order] = NULL;
  if (flow_is_header(block)) {
    paths_merge(b, block->start_bci);
    if (is_loop_for_later(b, block))
      build_trap(b, FAILED_GUESS);
    else
      loop_open(b, block);
  }
  for (uint32_t bci = block->start_bci; b->path && bci < block->end_bci; bci += scope->instruction.length) {
    bytecode_decode(scope->method->code, scope->method->code_length, bci, &scope->instruction);
    if (b->path->next && !is_worth_repeating(b)) paths_merge(b, bci);
    for (Path *path = b->path, *next; path; path = next) {
      next = path->next;
      path_resume(b, path);
      if (UNLIKELY(scope->has_traps) && interp_has_trap(scope->method, bci))
        build_breakpoint(b);
      else
        build_instruction(b);
    }
  }
  if (b->path) paths_go_to(b, block->end_bci);
  if (b->graph->node_count > MOST_NODES) graph_abandon(b->graph, "too large");
}

// Each sweep starts at the innermost loop that a path waits for, so that the loop is built whole.
static void run_blocks(Builder *b) {
  const Flow *flow = b->scope->flow;
  Path **waiting = b->scope->waiting;
  for (uint32_t sweep = 0;; sweep++) {
    uint32_t order = flow->block_count;
    while (order && !waiting[order - 1]) order--;
    if (!order--) return;
    if (sweep == MOST_SWEEPS) graph_abandon(b->graph, "tangled loops");
    for (; order < flow->block_count; order++)
      if (waiting[order]) run_block(b, flow->blocks[order]);
  }
}

static void return_to_caller(Builder *b, Path *path) {
  const Path *at_call = &b->scope->at_call;
  path->slots = slots_copy(b, at_call->slots);
  path->top = at_call->top;
  path->lock_count = at_call->lock_count;
}

void build_inlined(Builder *b, const Flow *flow, Node *const *args) {
  Scope *caller = b->scope, scope;
  caller->at_call = (Path){.slots = b->path->slots, .top = b->path->top, .lock_count = b->path->lock_count};
  caller->call_state = NULL;
  scope_enter(b, &scope, flow);
  b->graph->culprit = flow->method;
  start_with_arguments(b, args);
  run_blocks(b);
  b->graph->culprit = caller->caller ? caller->method : NULL;
  b->scope = caller;

  for (Path *path = scope.throws, *next; path; path = next) {
    next = path->next;
    return_to_caller(b, path);
    path_resume(b, path);
    build_catch(b, path->result);
  }
  for (b->path = scope.returns; b->path; b->path = b->path->next) {
    return_to_caller(b, b->path);
    if (b->path->result) push(b, b->path->result);
  }
  b->path = scope.returns;
}

// ---- The method being compiled

static Node *add_parameter(Graph *g, BasicType type, uint32_t slot) {
  Node *parameter = graph_add(g, NODE_PARAMETER, type_widened(type), 0, NULL);
  parameter->offset = (int32_t)slot;
  return parameter;
}

// Gives those of the arguments that are there their declared types, after making them if `create` is set.
static void declare_arguments(Graph *g, Node **args, bool create) {
  Method *method = g->method;
  uint32_t slot = 0;
  if (!method_is_static(method)) {
    if (create) args[0] = add_parameter(g, TYPE_REF, 0);
    if (args[slot++]) node_set_type(args[0], (ObjectType){method->holder, false, true});
  }
  for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
    if (create) args[slot] = add_parameter(g, type_of_descriptor(p), slot);
    if (args[slot]) node_declare(args[slot], p, method->holder);
    slot += type_slots(type_of_descriptor(p));
  }
}

static Node *load_slot(Builder *b, Node *frame, uint32_t slot, BasicType type) {
  size_t offset = slot * sizeof(Value);
  return type == TYPE_REF ? build_load_pointer(b, frame, offset)
                          : build_load(b, place_raw(frame, offset, type));
}

static void start_at_loop(Builder *b, const LoopEntry *loop) {
  Graph *g = b->graph;
  Method *method = g->method;
  const Flow *flow = b->scope->flow;
  FlowBlock *header = flow->starting_at[loop->bci];
  if (!header || loop->lock_count > flow->max_locks) graph_abandon(g, "unbalanced monitors");
  Node *frame = add_parameter(g, TYPE_LONG, 0), *position = add_parameter(g, TYPE_LONG, 1);
  Node **slots = b->path->slots, **unchanged = arena_array(g->arena, Node *, method->max_locals);
  for (uint32_t slot = 0; slot < method->max_locals; slot++) {
    BasicType type = flow_local_type(g->arena, flow, header, slot)
                         ?: loop->local_types ? loop->local_types[slot]
                                              : 0;
    if (type) slots[slot] = load_slot(b, frame, slot, type);
    if (!bits_has(flow->assigned, slot)) unchanged[slot] = slots[slot];
  }
  declare_arguments(g, unchanged, false);
  if (method_is_synchronized(method))
    slots[frame_lock_slot(method)] = load_slot(b, frame, frame_lock_slot(method), TYPE_REF);
  b->path->lock_count = loop->lock_count;
  if (loop->lock_count)
    build_leaf_call(b, adopt_locks, TYPE_VOID, true,
                    INPUTS(value_thread(g), position, graph_add(g, NODE_FRAME, TYPE_LONG, 0, NULL)));
  path_set_aside(b, &b->scope->waiting[header->order]);
}

static Node **make_arguments(Graph *g) {
  Node **args = arena_array(g->arena, Node *, g->method->argument_slots);
  declare_arguments(g, args, true);
  return args;
}

static void end_with_return(Graph *g, Node *result) {
  graph_end_block(g, NODE_RETURN, result != NULL, &result);
}

// Lets compiled code reach a native method through a virtual call without passing through the interpreter.
static void build_native(Builder *b) {
  Method *method = b->graph->method;
  Node **args = make_arguments(b->graph);
  Node *result = intrinsic_is_total(method) ? build_intrinsic(b, method, args)
                                            : build_builtin_call(b, method, args, NULL);
  end_with_return(b->graph, method->return_type == TYPE_VOID ? NULL : result);
}

void graph_build(Graph *g, const LoopEntry *loop) {
  graph_move_to(g, block_new(g, 1));
  Builder b = {.graph = g,
               .path = arena_new(g->arena, Path),
               .keeps_locals = debugger_is_present(),
               .is_generous = loop || method_history(g->method)->is_busy || !flags.BackgroundCompilation,
               .guesses = method_history(g->method)->compilations < MOST_GUESSING_COMPILATIONS};
  b.path->block = g->block;
  if (method_is_native(g->method)) {
    list_push(g->arena, &g->inlined, g->method);
    build_native(&b);
    return;
  }
  const Flow *flow = builder_flow(&b, g->method);
  if (!flow) graph_abandon(g, "subroutines");
  Scope scope;
  scope_enter(&b, &scope, flow);
  if (loop)
    start_at_loop(&b, loop);
  else
    start_with_arguments(&b, make_arguments(g));
  run_blocks(&b);
  for (const Path *path = scope.returns; path; path = path->next) {
    graph_move_to(g, path->block);
    end_with_return(g, path->result);
  }
}
