// Loop-invariant motion. A guard moves on the hope that what holds in the loop holds before it. A load moves
// only once everything that the loop has established about its operands has moved too, since that is what
// made it safe.
#include "vm/jit/opt/loops.h"

#include "vm/jit/opt/passes.h"

// Of the header's frequency.
static const float WORTH_MOVING = 0.3F;

LoopEffects loop_effects(Graph *g, const Loop *loop) {
  LoopEffects effects = {0};
  for (uint32_t id = loop->header->id; id <= loop->last->id; id++)
    each_node (node, g->blocks.items[id]->first) {
      if (node_traits_of(node) & WRITES_ANY) effects.writes_any = true;
      if (node->op == NODE_STORE) list_push(g->arena, &effects.stores, node);
    }
  return effects;
}

bool fact_holds_in_loop(const LoopPass *pass, const Fact *fact, const Node *node) {
  const Block *block = fact_block(fact);
  return loop_contains(pass->loop, block) && (!fact->guard || pass->is_passed[fact->guard->id]) &&
         block_dominates(block, node->block);
}

bool runs_every_time(const Loop *loop, const Block *block) {
  for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
    if (!block_dominates(block, loop->header->predecessors.items[i])) return false;
  return true;
}

// ---- Guards before the loop

static Node *poll_of(const Loop *loop) { return loop->header->first; }

Origin loop_origin(const LoopPass *pass, Failure failure) {
  Origin origin = poll_of(pass->loop)->origin;
  origin.failure = failure;
  return origin;
}

static Node *value_on_entry(const LoopPass *pass, Node *value) {
  if (!value) return NULL;
  if (value->op == NODE_VIRTUAL) {
    Node *copy = node_new(pass->graph, NODE_VIRTUAL, TYPE_VOID, value->input_count, NULL);
    copy->allocation = value->allocation;
    for (uint32_t i = 0; i < value->input_count; i++)
      copy->inputs[i] = value_on_entry(pass, value->inputs[i]);
    return copy;
  }
  return is_invariant(pass, value) ? value : value->inputs[0];
}

void guard_loop_entry(LoopPass *pass, Node *guard, Failure failure) {
  if (!pass->entry_state) {
    const FrameState *at_header = poll_of(pass->loop)->state;
    pass->entry_state = state_new(pass->graph, at_header);
    for (uint32_t i = 0; i < state_size(at_header); i++)
      pass->entry_state->values[i] = value_on_entry(pass, at_header->values[i]);
  }
  guard->state = pass->entry_state;
  guard->origin = loop_origin(pass, failure);
  guard->flags &= ~LEFT_NON_NULL;
}

// A guard for a branch that had never been taken fails just as well in the loop, so one failure is forgiven.
static Failure next_hoisting_failure(const LoopPass *pass) {
  if (!history_has_failed(loop_origin(pass, FAILED_HOISTING))) return FAILED_HOISTING;
  return history_has_failed(loop_origin(pass, FAILED_HOISTING_AGAIN)) ? FAILED_NOTHING
                                                                      : FAILED_HOISTING_AGAIN;
}

// ---- What may move

static bool rests_on_loop(const LoopPass *pass, const Node *node, Node *operand) {
  for (const Fact *fact = operand ? node_resolve(operand)->facts : NULL; fact; fact = fact->next)
    if (fact_holds_in_loop(pass, fact, node)) return true;
  return false;
}

// An element may move past stores to other arrays of its type, on the hope that they are other arrays.
static bool can_tell_apart(const LoopPass *pass, const Node *store, const Node *load) {
  return load->bound && store->bound && store->inputs[0] != load->inputs[0] &&
         is_invariant(pass, store->inputs[0]) && !history_has_failed(loop_origin(pass, FAILED_ALIASING));
}

static void guard_other_arrays(LoopPass *pass, const Node *load, const LoopEffects *effects) {
  vec_each (store, &effects->stores) {
    if ((load->flags & IMMUTABLE) || !accesses_may_overlap(*store, load)) continue;
    Node *guard = graph_add(pass->graph, NODE_GUARD, TYPE_VOID, INPUTS((*store)->inputs[0], load->inputs[0]));
    guard->relation = IF_NE;
    guard_loop_entry(pass, guard, FAILED_ALIASING);
  }
}

static bool can_move_load(const LoopPass *pass, const Node *load, const LoopEffects *effects) {
  if (!(load->flags & IMMUTABLE)) {
    if ((load->flags & (RAW | ORDERED)) || effects->writes_any) return false;
    vec_each (store, &effects->stores) {
      if (accesses_may_overlap(*store, load) && !can_tell_apart(pass, *store, load)) return false;
    }
  }
  return !rests_on_loop(pass, load, load->inputs[0]) && !rests_on_loop(pass, load, load->inputs[1]) &&
         !rests_on_loop(pass, load, load->bound);
}

static bool can_move(const LoopPass *pass, const Node *node, const LoopEffects *effects) {
  if (!node->input_count) return node->op == NODE_THREAD;
  for (uint32_t i = 0; i < node->input_count; i++)
    if (!is_invariant(pass, node->inputs[i])) return false;
  switch (node->op) {
  case NODE_LOAD: return can_move_load(pass, node, effects);
  case NODE_GUARD:
    return next_hoisting_failure(pass) != FAILED_NOTHING && runs_every_time(pass->loop, node->block);
  case NODE_DIV:
  case NODE_REM: return !rests_on_loop(pass, node, node->inputs[1]);
  default: return node_traits[node->op] & IS_PURE;
  }
}

static bool optimize_block(LoopPass *pass, Block *block, const LoopEffects *effects) {
  bool changed = false, is_frequent = block->loop == pass->loop &&
                                      block->frequency >= WORTH_MOVING * pass->loop->header->frequency;
  Node *node = block->first;
  block->first = block->last = NULL;
  for (Node *next; node; node = next) {
    next = node->next;
    if (is_frequent && can_move(pass, node, effects)) {
      if (node->op == NODE_LOAD) guard_other_arrays(pass, node, effects);
      block_append(pass->graph->block, node);
      if (node->op == NODE_GUARD) guard_loop_entry(pass, node, next_hoisting_failure(pass));
    } else if (is_frequent && node->op == NODE_GUARD && remove_range_check(pass, node)) {
      node->block = NULL;
    } else {
      block_append(block, node);
      if (node->op == NODE_GUARD) pass->is_passed[node->id] = true;
      continue;
    }
    changed = true;
  }
  return changed;
}

bool graph_optimize_loops(Graph *g) {
  bool changed = false;
  for (uint32_t i = g->loops.count; i--;) {
    const Loop *loop = g->loops.items[i];
    if (loop->header->is_cold) continue;
    LoopPass pass = {g, loop, NULL, arena_array(g->arena, bool, g->node_count)};
    LoopEffects effects = loop_effects(g, loop);
    graph_move_to(g, loop->header->predecessors.items[0]);
    for (uint32_t id = loop->header->id; id <= loop->last->id; id++)
      changed |= optimize_block(&pass, g->blocks.items[id], &effects);
  }
  return changed;
}
