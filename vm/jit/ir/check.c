// Checks the rules of the intermediate form between passes (-XX:+VerifyCompiler).
#include "vm/jit/ir/graph.h"
#include "vm/os/fatal.h"

typedef struct Checker {
  Graph *graph;
  const char *pass;
  bool *defined; // By node, as the blocks are walked in order.
} Checker;

static void require(const Checker *c, bool holds, const Node *node, const char *rule) {
  if (holds) return;
  graph_print(c->graph, stderr);
  fatal("after %s, v%u breaks the rule that %s", c->pass, node->id, rule);
}

static void check_use(const Checker *c, const Node *user, const Node *value, const Block *where) {
  if (!value || node_is_constant(value)) return;
  require(c, value->block && !value->replacement, user, "inputs are in the graph");
  require(c, value->type != TYPE_VOID, user, "inputs have values");
  require(c, block_dominates(value->block, where), user, "definitions dominate uses");
  require(c, user->op == NODE_PHI || c->defined[value->id], user, "definitions come before uses");
}

static void check_state_value(const Checker *c, const Node *user, const Node *value) {
  if (!value || !(value->flags & ELIMINATED)) {
    check_use(c, user, value, user->block);
    return;
  }
  const FrameState *state = user->state;
  bool described = false;
  for (uint32_t i = state->slot_count + state->lock_count; i < state_size(state); i++)
    described |= state->values[i]->allocation == value;
  require(c, described, user, "states describe their eliminated objects");
}

static void check_state(const Checker *c, const Node *user) {
  for (const FrameState *state = user->state; state; state = state->caller) {
    for (uint32_t i = 0; i < state_size(state); i++) {
      const Node *value = state->values[i];
      if (!value || value->op != NODE_VIRTUAL)
        check_state_value(c, user, value);
      else
        for (uint32_t k = 0; k < value->input_count; k++) check_state_value(c, user, value->inputs[k]);
    }
  }
}

static void check_types(const Checker *c, const Node *node) {
  Node *const *in = node->inputs;
  if (node->op >= NODE_ADD && node->op <= NODE_XOR)
    require(c, in[0]->type == node->type && in[1]->type == node->type, node,
            "operands have the result's type");
  bool tests = node->op == NODE_GUARD || node->op == NODE_IF || node->op == NODE_SELECT;
  if (tests && relation_tests_type(node->relation))
    require(c, in[0]->type == TYPE_REF && in[1]->type == TYPE_INT, node,
            "type tests take an object and a class");
  else if (tests)
    require(c, in[0]->type == in[1]->type, node, "compared values have one type");
  if (node->op == NODE_STORE)
    require(c, in[2]->type == type_widened(node->access), node, "stored values have the type of their place");
}

static void check_node(const Checker *c, const Node *node, const Block *block) {
  require(c, node->block == block, node, "nodes know their block");
  for (uint32_t i = 0; i < node->input_count; i++) check_use(c, node, node->inputs[i], block);
  bool needs_state = (node_traits[node->op] & MAY_COLLECT) || node->op == NODE_GUARD || node->op == NODE_TRAP;
  require(c, node->state || !needs_state, node, "safepoints and traps have states");
  check_state(c, node);
  check_types(c, node);
  c->defined[node->id] = true;
}

static void check_block(const Checker *c, const Block *block) {
  each_node (phi, block->phis) {
    require(c, phi->input_count == block->predecessors.count, phi, "phis have an input for each predecessor");
    for (uint32_t i = 0; i < phi->input_count; i++) {
      require(c, phi->inputs[i] && phi->inputs[i]->type == phi->type, phi, "phis merge values of their type");
      check_use(c, phi, phi->inputs[i], block->predecessors.items[i]);
    }
    c->defined[phi->id] = true;
  }
  each_node (node, block->first) check_node(c, node, block);
  check_node(c, block->end, block);
  vec_each (at, &block->successors) {
    const Block *successor = *at;
    require(c, block->successors.count == 1 || successor->predecessors.count == 1, block->end,
            "no edge is critical");
    require(c, successor->id > block->id || (successor->is_header && block_dominates(successor, block)),
            block->end, "only edges to a dominating header go back");
    require(c, block_dominates(successor->dominator, block), block->end, "dominators are right");
  }
}

void graph_check(Graph *g, const char *after_pass) {
  Checker checker = {g, after_pass, arena_array(g->arena, bool, g->node_count)};
  each_block (block, g) check_block(&checker, block);
}
