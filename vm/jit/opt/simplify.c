// Each block is emptied and filled again, so that the value table and the facts hold only what comes before.
#include "vm/jit/ir/values.h"
#include "vm/jit/opt/passes.h"

static void forget_values(Graph *g) {
  for (Node **chain = g->values; chain < g->values + VALUE_TABLE_SIZE; chain++) {
    Node **link = chain;
    for (Node *node = *chain; node; node = node->same_hash) {
      if (!node_is_constant(node)) continue;
      *link = node;
      link = &node->same_hash;
    }
    *link = NULL;
  }
  each_block (block, g) {
    each_node (phi, block->phis) phi->facts = NULL;
    each_node (node, block->first) node->facts = NULL;
  }
}

static Node *recompute_immutable(Graph *g, const Node *load) {
  Node *base = load->inputs[0];
  if (node_is_class_word(load)) return value_class_word(g, base);
  if (base->type == TYPE_REF && load->offset == ARRAY_LENGTH_OFFSET && load->range.low == 0)
    return value_array_length(g, base);
  return value_intern(g, load);
}

static Node *recompute_pure(Graph *g, const Node *node) {
  Node *const *in = node->inputs;
  switch (node->op) {
  case NODE_ADD ... NODE_ROTATE_LEFT: return value_binary(g, node->op, in[0], in[1]);
  case NODE_CONVERT: return value_convert(g, node->type, in[0]);
  case NODE_NARROW: return value_narrow(g, node->access, in[0]);
  case NODE_MIRROR: return value_mirror(g, in[0]);
  case NODE_SELECT: return value_select(g, test_of(node), in[2], in[3]);
  default: return value_intern(g, node);
  }
}

static Truth redo_test(Graph *g, Node *node) {
  Test test = test_of(node);
  Truth truth = test_decide(g, &test);
  node->inputs[0] = test.left;
  node->inputs[1] = test.right;
  test_apply(node, test);
  return truth;
}

// Removes the block's edges to all successors but `kept`, which may be NULL.
static void cut_edges(Block *block, Block *kept) {
  vec_each (at, &block->successors) {
    Block *successor = *at;
    if (successor == kept) continue;
    uint32_t index = block_predecessor_index(successor, block);
    vec_remove(&successor->predecessors, index);
    each_node (phi, successor->phis)
      memmove(phi->inputs + index, phi->inputs + index + 1, (--phi->input_count - index) * sizeof(Node *));
  }
  block->successors.count = kept != NULL;
  if (kept) block->successors.items[0] = kept;
}

static void resolve_inputs(Node *node) {
  for (uint32_t i = 0; i < node->input_count; i++) node->inputs[i] = node_resolve(node->inputs[i]);
}

// Returns false if the node is a guard that always fails, and has become the end of its block.
static bool redo_node(Graph *g, Node *node, Memory *memory) {
  resolve_inputs(node);
  Node *equal = NULL;
  if (node_traits[node->op] & IS_PURE)
    equal = recompute_pure(g, node);
  else if (node->op == NODE_LOAD)
    equal = node->flags & IMMUTABLE ? recompute_immutable(g, node) : memory_recall(g, memory, node);
  Truth truth = node->op == NODE_GUARD ? redo_test(g, node) : TRUTH_UNKNOWN;
  if (equal) {
    node_replace(node, equal);
  } else if (truth == TRUTH_ALWAYS) {
    node->block = NULL;
  } else if (truth == TRUTH_NEVER) {
    node->op = NODE_TRAP;
    node->input_count = 0;
    g->block->end = node;
    cut_edges(g->block, NULL);
  } else {
    block_append(g->block, node);
    memory_update(memory, node);
    if (node->op == NODE_GUARD) test_learn(g, test_of(node), node, NULL);
  }
  return truth != TRUTH_NEVER;
}

static Memory memory_on_entry(Graph *g, const Block *block, const Memory *at_end) {
  if (!block->predecessors.count) return (Memory){0};
  Memory memory = at_end[block->predecessors.items[0]->id];
  if (!block->is_header) {
    vec_each (predecessor, &block->predecessors) memory_keep_common(&memory, &at_end[(*predecessor)->id]);
    return memory;
  }
  LoopEffects effects = loop_effects(g, block->loop);
  if (effects.writes_any) memory_forget(&memory);
  vec_each (store, &effects.stores) memory_forget_overlapping(&memory, *store);
  return memory;
}

static void redo_end(Graph *g, Block *block) {
  Node *end = block->end;
  resolve_inputs(end);
  if (end->op != NODE_IF) return;
  Truth truth = redo_test(g, end);
  if (truth == TRUTH_UNKNOWN) {
    test_learn(g, test_of(end), NULL, block->successors.items[0]);
    test_learn(g, test_negate(test_of(end)), NULL, block->successors.items[1]);
    return;
  }
  cut_edges(block, block->successors.items[truth == TRUTH_NEVER]);
  block->successors.items[0]->frequency = block->frequency;
  graph_end_block(g, NODE_JUMP, 0, NULL);
}

static void redo_block(Graph *g, Block *block, Memory *memory) {
  Node *node = block->first;
  block->first = block->last = NULL;
  graph_move_to(g, block);
  if (block->predecessors.count == 1)
    each_node (phi, block->phis) node_replace(phi, node_resolve(phi->inputs[0]));
  for (Node *next; node; node = next) {
    next = node->next;
    if (!redo_node(g, node, memory)) return;
  }
  redo_end(g, block);
}

// Finds the block's dominator anew. Returns false if the block cannot be reached any more.
static bool find_dominator(Block *block) {
  Block *dominator = NULL;
  vec_each (predecessor, &block->predecessors)
    if ((*predecessor)->id < block->id)
      dominator = dominator ? block_common_dominator(dominator, *predecessor) : *predecessor;
  block->dominator = dominator;
  block->depth = dominator ? dominator->depth + 1 : 0;
  return dominator || !block->id;
}

void graph_simplify(Graph *g) {
  forget_values(g);
  graph_move_to(g, g->blocks.items[0]);
  Memory *at_end = arena_array(g->arena, Memory, g->blocks.count);
  each_block (block, g) {
    if (!find_dominator(block)) {
      cut_edges(block, NULL);
      block->end = NULL;
      continue;
    }
    at_end[block->id] = memory_on_entry(g, block, at_end);
    redo_block(g, block, &at_end[block->id]);
  }
  uint32_t kept = 0;
  each_block (block, g)
    if (block->end) g->blocks.items[kept++] = block;
  g->blocks.count = kept;
}
