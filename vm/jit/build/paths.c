// Forking and joining paths, which is where blocks, phis and loops come from.
#include "vm/jit/build/builder.h"

static uint32_t slot_capacity(const Scope *scope) { return scope->frame_slots + scope->flow->max_locks; }

Node **slots_copy(const Builder *b, Node *const *slots) {
  return arena_copy(b->graph->arena, slots, slot_capacity(b->scope) * sizeof(Node *));
}

static Path *path_copy(const Builder *b, const Path *path) {
  Path *copy = arena_copy(b->graph->arena, path, sizeof *path);
  copy->slots = slots_copy(b, path->slots);
  return copy;
}

void path_resume(Builder *b, Path *path) {
  path->next = NULL;
  b->path = path;
  graph_move_to(b->graph, path->block);
}

void path_set_aside(Builder *b, Path **list) {
  for (Path *path = b->path, *next; path; path = next) {
    next = path->next;
    path->next = *list;
    *list = path;
  }
  b->path = NULL;
}

static void enter_successor(Builder *b, Path *path, float frequency) {
  path->block = block_new(b->graph, frequency);
  path->checkpoint = NULL;
  block_link(b->graph, b->graph->block, path->block);
}

Path *path_branch(Builder *b, float frequency) {
  Path *path = path_copy(b, b->path);
  enter_successor(b, path, frequency);
  return path;
}

Path *path_fork(Builder *b, Test test, float probability) {
  Graph *g = b->graph;
  float frequency = g->block->frequency;
  g->has_dead_code |= test_decide(g, &test) != TRUTH_UNKNOWN;
  test_apply(graph_end_block(g, NODE_IF, INPUTS(test.left, test.right)), test);
  enter_successor(b, b->path, frequency * probability);
  Path *other = path_branch(b, frequency * (1 - probability));
  test_learn(g, test, NULL, b->path->block);
  test_learn(g, test_negate(test), NULL, other->block);
  path_resume(b, b->path);
  return other;
}

static void jump(Graph *g, Block *to) {
  graph_end_block(g, NODE_JUMP, 0, NULL);
  block_link(g, g->block, to);
}

// ---- Joining

static bool slot_matters(const Builder *b, const Path *path, uint32_t slot, uint32_t bci) {
  const Scope *scope = b->scope;
  if (slot >= scope->frame_slots) return slot - scope->frame_slots < path->lock_count;
  if (slot >= scope->method->max_locals) return slot < path->top;
  return b->keeps_locals || bits_has(flow_live(scope->flow, bci), slot);
}

// Returns the value that all paths have in the slot, or a new phi, or NULL if they have nothing in common.
static Node *merge_slot(Builder *b, Block *merge, uint32_t slot, uint32_t path_count) {
  Node *value = b->path->slots[slot];
  bool same = true;
  for (const Path *path = b->path; path; path = path->next) {
    const Node *other = path->slots[slot];
    if (!other || other->type != value->type) return NULL;
    same &= other == value;
  }
  if (same) return value;
  if (slot >= b->scope->frame_slots) return NULL;
  Node *phi = block_add_phi(b->graph, merge, value->type, path_count);
  phi->offset = (int32_t)slot;
  return phi;
}

// The insertion point is at the predecessor, so its facts count. `use_count` says if a type has been seen.
static void set_phi_input(Node *phi, uint32_t index, Node *input) {
  phi->inputs[index] = input;
  if (phi->type == TYPE_INT) phi->range = index ? range_join(phi->range, range_of(input)) : range_of(input);
  if (phi->type != TYPE_REF) return;
  ObjectType type = {phi->cls, phi->flags & EXACT_CLASS, !index || (phi->flags & NON_NULL)};
  if (node_is_zero(input))
    type.non_null = false;
  else if (phi->use_count++)
    type = type_join(type, type_of(input));
  else {
    ObjectType first = type_of(input);
    type = (ObjectType){first.cls, first.exact, first.non_null && type.non_null};
  }
  node_set_type(phi, type);
}

static Block *new_merge_block(Builder *b, uint32_t *path_count) {
  Block *dominator = b->path->block;
  float frequency = 0;
  for (const Path *path = b->path; path; path = path->next, ++*path_count) {
    if (path->lock_count != b->path->lock_count) graph_abandon(b->graph, "unbalanced monitors");
    dominator = block_common_dominator(dominator, path->block);
    frequency += path->block->frequency;
  }
  graph_move_to(b->graph, dominator);
  return block_new(b->graph, frequency);
}

void paths_merge(Builder *b, uint32_t bci) {
  Graph *g = b->graph;
  Path *first = b->path;
  if (!first->next) {
    path_resume(b, first);
    return;
  }
  uint32_t count = 0;
  Block *merge = new_merge_block(b, &count);
  Node **slots = arena_array(g->arena, Node *, slot_capacity(b->scope));
  for (uint32_t slot = 0; slot < slot_capacity(b->scope); slot++)
    if (slot_matters(b, first, slot, bci)) slots[slot] = merge_slot(b, merge, slot, count);
  for (const Path *path = first; path; path = path->next) {
    graph_move_to(g, path->block);
    each_node (phi, merge->phis) set_phi_input(phi, merge->predecessors.count, path->slots[phi->offset]);
    jump(g, merge);
    if (path != first) memory_keep_common(&first->memory, &path->memory);
  }
  first->block = merge;
  first->slots = slots;
  first->checkpoint = NULL;
  path_resume(b, first);
}

// ---- Loops

void loop_open(Builder *b, const FlowBlock *header) {
  Graph *g = b->graph;
  Scope *scope = b->scope;
  Path *path = b->path;
  Block *block = block_new(g, g->block->frequency * header->trips);
  block->is_header = true;
  jump(g, block);
  for (uint32_t slot = 0; slot < slot_capacity(scope); slot++) {
    Node **value = &path->slots[slot];
    if (!slot_matters(b, path, slot, header->start_bci)) *value = NULL;
    bool changes = slot < scope->method->max_locals
                       ? bits_has(header->assigned, slot)
                       : slot >= frame_stack_base(scope->method) && slot < path->top;
    if (!*value || !changes) continue;
    Node *phi = block_add_phi(g, block, (*value)->type, 1);
    phi->offset = (int32_t)slot;
    phi->inputs[0] = *value;
    *value = phi;
  }
  path->block = block;
  path_resume(b, path);
  memory_forget(&path->memory);
  Node *poll = graph_add(g, NODE_POLL, TYPE_VOID, 0, NULL);
  poll->origin = (Origin){scope->method, (uint16_t)header->start_bci, FAILED_HOISTING};
  path->checkpoint = poll->state = state_at(b, header->start_bci, path->top);
  scope->at_loop[header->order] = path_copy(b, path);
}

// A path that re-enters a loop from the side does not fit its header, and gets a copy of the loop instead.
static bool can_close_loop(const Builder *b, const Path *at_header) {
  if (!at_header || !at_header->block->dominates || at_header->lock_count != b->path->lock_count)
    return false;
  for (uint32_t slot = 0; slot < b->scope->method->max_locals; slot++) {
    const Node *value = at_header->slots[slot];
    bool is_phi = value && value->op == NODE_PHI && value->block == at_header->block;
    if (value && !is_phi && value != b->path->slots[slot]) return false;
  }
  return true;
}

static void close_loop(Builder *b, Block *header) {
  Graph *g = b->graph;
  each_node (phi, header->phis) {
    uint32_t count = phi->input_count;
    if (!(count & (count - 1))) phi->inputs = list_grow(g->arena, phi->inputs, &count, sizeof(Node *));
    // Only a dead local, kept for a debugger, can come back without a value of its type.
    Node *value = b->path->slots[phi->offset];
    phi->inputs[phi->input_count++] =
        value && value->type == phi->type ? value : constant_value(g, phi->type, NO_VALUE);
  }
  jump(g, header);
  b->path = NULL;
}

void paths_go_to(Builder *b, uint32_t bci) {
  Scope *scope = b->scope;
  uint32_t order = scope->flow->starting_at[bci]->order;
  if (order > scope->block->order) {
    path_set_aside(b, &scope->waiting[order]);
    return;
  }
  for (Path *path = b->path, *next; path; path = next) {
    next = path->next;
    path_resume(b, path);
    if (can_close_loop(b, scope->at_loop[order]))
      close_loop(b, scope->at_loop[order]->block);
    else
      path_set_aside(b, &scope->waiting[order]);
  }
}
