// Removes what earlier passes have left without purpose.
#include "vm/jit/ir/graph.h"

// Returns the one value that a phi merges with itself, or NULL if there are several.
static Node *sole_input(Node *phi) {
  Node *sole = NULL;
  for (uint32_t i = 0; i < phi->input_count; i++) {
    Node *input = node_resolve(phi->inputs[i]);
    if (input == phi || input == sole) continue;
    if (sole) return NULL;
    sole = input;
  }
  return sole;
}

static bool remove_needless_phis(Graph *g) {
  bool changed = false;
  each_block (block, g) {
    each_node (phi, block->phis) {
      Node *sole = phi->block ? sole_input(phi) : NULL;
      if (!sole) continue;
      node_replace(phi, sole);
      changed = true;
    }
  }
  return changed;
}

typedef struct Marker {
  Graph *graph;
  Node **pending;
  uint32_t pending_count;
} Marker;

static void mark_use(Marker *m, Node **use) {
  Node *node = *use = node_resolve(*use);
  if (!node || node->use_count++ || (node_traits_of(node) & IS_KEPT) || (node->flags & ELIMINATED)) return;
  m->pending[m->pending_count++] = node;
}

static void mark_inputs(Marker *m, Node *node) {
  for (uint32_t i = 0; i < node->input_count; i++) mark_use(m, &node->inputs[i]);
  for (FrameState *state = node->state; state && state->mark != m->graph->mark; state = state->caller) {
    state->mark = m->graph->mark;
    for (uint32_t i = 0, size = state_size(state); i < size; i++) {
      if (i >= state->slot_count + state->lock_count)
        mark_inputs(m, state->values[i]);
      else if (state->values[i])
        mark_use(m, &state->values[i]);
    }
  }
}

static void mark_from(Marker *m, Node *root) {
  mark_inputs(m, root);
  while (m->pending_count) {
    Node *node = m->pending[--m->pending_count];
    mark_inputs(m, node);
  }
}

static void drop_unused(Node *list) {
  each_node (node, list) {
    if (!node->use_count && !(node_traits_of(node) & IS_KEPT)) node->block = NULL;
  }
}

void graph_clean(Graph *g) {
  while (remove_needless_phis(g)) continue;
  each_block (block, g) {
    block_compact(block);
    each_node (phi, block->phis) phi->use_count = 0;
    each_node (node, block->first) node->use_count = 0;
  }
  g->mark++;
  Marker marker = {g, arena_array(g->arena, Node *, g->node_count), 0};
  each_block (block, g) {
    each_node (node, block->first) {
      if (node_traits_of(node) & IS_KEPT) mark_from(&marker, node);
    }
    mark_from(&marker, block->end);
  }
  each_block (block, g) {
    drop_unused(block->phis);
    drop_unused(block->first);
    block_compact(block);
  }
}
