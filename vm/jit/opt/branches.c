// A branch that goes either way and only chooses between cheap values costs less as a conditional move.
#include "vm/jit/ir/values.h"
#include "vm/jit/opt/passes.h"

enum { MOST_SPECULATED_NODES = 2, MOST_SELECTIONS = 2 };
static const float PREDICTABLE_SHARE = 0.15F;

static bool is_cheap_arm(const Block *arm, const Block *branch) {
  if (arm->end->op != NODE_JUMP || arm->frequency < PREDICTABLE_SHARE * branch->frequency) return false;
  uint32_t count = 0;
  each_node (node, arm->first) {
    bool is_cheap = node->op == NODE_NEG || (node->op >= NODE_ADD && node->op <= NODE_SUB) ||
                    (node->op >= NODE_AND && node->op <= NODE_USHR);
    if (!is_cheap || type_is_floating(node->type) || ++count > MOST_SPECULATED_NODES) return false;
  }
  return true;
}

// Returns the block where the two arms meet, or NULL.
static Block *find_diamond(const Block *branch) {
  if (branch->end->op != NODE_IF || relation_tests_type(branch->end->relation)) return NULL;
  Block *const *arms = branch->successors.items;
  if (!is_cheap_arm(arms[0], branch) || !is_cheap_arm(arms[1], branch)) return NULL;
  Block *merge = arms[0]->successors.items[0];
  if (merge != arms[1]->successors.items[0] || merge->predecessors.count != 2 || merge->is_header)
    return NULL;
  uint32_t count = 0;
  each_node (phi, merge->phis) {
    if (type_is_floating(phi->type) || ++count > MOST_SELECTIONS) return NULL;
  }
  return merge;
}

static void flatten(Graph *g, Block *branch, Block *merge) {
  graph_move_to(g, branch);
  vec_each (arm, &branch->successors) {
    for (Node *node = (*arm)->first, *next; node; node = next) {
      next = node->next;
      block_append(branch, node);
    }
    (*arm)->first = (*arm)->last = NULL;
  }
  uint32_t if_true = block_predecessor_index(merge, branch->successors.items[0]);
  each_node (phi, merge->phis) {
    Node *const *tested = branch->end->inputs;
    Node *select = graph_add(g, NODE_SELECT, phi->type,
                             INPUTS(tested[0], tested[1], phi->inputs[if_true], phi->inputs[!if_true]));
    select->relation = branch->end->relation;
    node_replace(phi, select);
  }
  branch->successors.count = merge->predecessors.count = 0;
  graph_end_block(g, NODE_JUMP, 0, NULL);
  block_link(g, branch, merge);
}

bool graph_remove_branches(Graph *g) {
  bool changed = false;
  each_block (block, g) {
    Block *merge = find_diamond(block);
    if (merge) flatten(g, block, merge);
    changed |= merge != NULL;
  }
  return changed;
}
