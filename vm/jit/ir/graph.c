#include "vm/jit/ir/graph.h"

#include "vm/jit/ir/facts.h"

const uint8_t node_traits[] = {
#define X(name, traits) traits,
    NODE_OPS(X)
#undef X
};

void *list_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_bytes) {
  uint32_t count = *capacity;
  *capacity = count ? 2 * count : 2;
  void *grown = arena_alloc(arena, *capacity * item_bytes);
  return count ? memcpy(grown, items, count * item_bytes) : grown;
}

void graph_abandon(Graph *g, const char *failure) {
  g->failure = failure;
  longjmp(g->abandoned, 1); // NOLINT(cert-err52-cpp): all that a compilation holds is in its arena.
}

Node *node_new(Graph *g, NodeOp op, BasicType type, uint32_t input_count, Node *const *inputs) {
  Node *node = arena_alloc(g->arena, sizeof(Node) + input_count * sizeof(Node *));
  node->op = op;
  node->type = type;
  node->id = g->node_count++;
  node->input_count = input_count;
  node->inputs = (Node **)(node + 1);
  for (uint32_t i = 0; inputs && i < input_count; i++) node->inputs[i] = inputs[i];
  if (type == TYPE_INT) node->range = range_of_type(TYPE_INT);
  return node;
}

Node *graph_add(Graph *g, NodeOp op, BasicType type, uint32_t input_count, Node *const *inputs) {
  Node *node = node_new(g, op, type, input_count, inputs);
  block_append(g->block, node);
  return node;
}

void node_replace(Node *node, Node *replacement) {
  node->replacement = replacement;
  node->block = NULL;
  facts_hand_over(node, replacement);
}

Block *block_new(Graph *g, float frequency) {
  Block *block = arena_new(g->arena, Block);
  block->id = g->blocks.count;
  block->frequency = frequency;
  block->dominator = g->block;
  block->depth = g->block ? g->block->depth + 1 : 0;
  list_push(g->arena, &g->blocks, block);
  return block;
}

void block_append(Block *block, Node *node) {
  node->block = block;
  node->next = NULL;
  *(block->last ? &block->last->next : &block->first) = node;
  block->last = node;
}

Node *block_add_phi(Graph *g, Block *block, BasicType type, uint32_t input_count) {
  Node *phi = node_new(g, NODE_PHI, type, input_count, NULL);
  phi->block = block;
  phi->next = block->phis;
  return block->phis = phi;
}

Node *graph_end_block(Graph *g, NodeOp op, uint32_t input_count, Node *const *inputs) {
  Node *end = node_new(g, op, TYPE_VOID, input_count, inputs);
  end->block = g->block;
  return g->block->end = end;
}

void block_link(Graph *g, Block *from, Block *to) {
  list_push(g->arena, &from->successors, to);
  list_push(g->arena, &to->predecessors, from);
}

uint32_t block_predecessor_index(const Block *block, const Block *predecessor) {
  uint32_t index = 0;
  while (block->predecessors.items[index] != predecessor) index++;
  return index;
}

// Returns the last node that stays.
static Node *compact_list(const Block *block, Node **link) {
  Node *last = NULL;
  each_node (node, *link) {
    if (node->block != block) continue;
    *link = last = node;
    link = &node->next;
  }
  *link = NULL;
  return last;
}

void block_compact(Block *block) {
  compact_list(block, &block->phis);
  block->last = compact_list(block, &block->first);
}

Block *block_common_dominator(Block *a, Block *b) {
  while (a != b) {
    if (a->depth > b->depth)
      a = a->dominator;
    else
      b = b->dominator;
  }
  return a;
}

bool block_dominates(const Block *dominator, const Block *block) {
  while (block->depth > dominator->depth) block = block->dominator;
  return block == dominator;
}

// Consecutive insertion points are mostly near each other in the dominator tree, so few marks change.
void graph_move_to(Graph *g, Block *block) {
  Block *common = block;
  for (; common && !common->dominates; common = common->dominator) common->dominates = true;
  for (Block *left = g->block; left != common; left = left->dominator) left->dominates = false;
  g->block = block;
}

FrameState *state_new(Graph *g, const FrameState *shape) {
  FrameState *state = arena_alloc(g->arena, sizeof(FrameState) + state_size(shape) * sizeof(Node *));
  *state = *shape;
  state->mark = 0;
  return state;
}
