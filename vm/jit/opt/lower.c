#include "vm/jit/ir/facts.h"
#include "vm/jit/opt/passes.h"

// No page is mapped below this.
enum { NULL_PAGE_BYTES = 4096 };

// ---- Null checks

static bool is_null_check(const Node *node) {
  return node->op == NODE_GUARD && node->relation == IF_NE && node->inputs[0]->type == TYPE_REF &&
         node_is_zero(node->inputs[1]) && !node_is_constant(node->inputs[0]) &&
         node->origin.failure != FAILED_NOTHING;
}

// The guard can wait for the first access, if only pure nodes come between.
static void fuse_null_check(Node *guard) {
  Node *access = guard->next;
  while (access && (node_traits[access->op] & IS_PURE)) access = access->next;
  if (!access || (access->op != NODE_LOAD && access->op != NODE_STORE)) return;
  if (access->inputs[0] != guard->inputs[0] || access->inputs[1] ||
      (uint32_t)access->offset >= NULL_PAGE_BYTES)
    return;
  access->flags |= MAY_FAULT;
  access->state = guard->state;
  access->origin = guard->origin;
  guard->block = NULL;
}

// A type test starts by loading the class.
static void fuse_type_guard(Node *guard) {
  bool fails_on_null =
      guard->op == NODE_GUARD && guard->relation == IF_INSTANCE && !(guard->flags & LEFT_NON_NULL);
  if (fails_on_null && guard->origin.failure == FAILED_GUESS && node_is_constant(guard->inputs[1]))
    guard->flags |= MAY_FAULT | LEFT_NON_NULL;
}

// ---- Memory operands

static bool is_comparison(const Node *node) {
  return (node->op == NODE_GUARD || node->op == NODE_IF) && !relation_tests_type(node->relation);
}

static bool tests_for_zero(const Node *user, const Node *value) {
  return is_comparison(user) && user->relation <= IF_NE && user->inputs[0] == value &&
         node_is_zero(user->inputs[1]) && !type_is_floating(value->type);
}

static bool can_fold_load(const Node *load, const Node *user) {
  if (tests_for_zero(user, load)) return true;
  if (load->access != load->type || load->type == TYPE_REF) return false;
  if (is_comparison(user))
    return user->inputs[1] == load || (user->inputs[0] == load && !type_is_floating(load->type));
  if (load->flags & MAY_FAULT) return false;
  switch (user->op) {
  case NODE_DIV: return type_is_floating(load->type) && user->inputs[1] == load;
  case NODE_SUB: return user->inputs[1] == load;
  case NODE_ADD:
  case NODE_MUL:
  case NODE_AND:
  case NODE_OR:
  case NODE_XOR:
    return user->inputs[1] == load || (user->inputs[0] == load && !node_is_constant(user->inputs[1]));
  default: return false;
  }
}

static void fold_operands(const Block *block) {
  bool previous_folded = false;
  each_node (node, block->first) {
    const Node *user = node->next ? node->next : block->end;
    bool folds = node->op == NODE_LOAD ? can_fold_load(node, user)
                                       : node->op == NODE_AND && tests_for_zero(user, node);
    previous_folded = folds && node->use_count == 1 && !previous_folded;
    if (previous_folded) node->flags |= FOLDED;
  }
}

// ---- Card marks

// An object needs none until the next safepoint. Returns the one that is still that fresh at the block's end.
static const Node *drop_card_marks(const Block *block, const Node *fresh) {
  each_node (node, block->first) {
    if (node_traits[node->op] & MAY_COLLECT) fresh = node_is_allocation(node) ? node : NULL;
    if (node->op == NODE_STORE && node->inputs[0] == fresh) node->flags |= NO_BARRIER;
  }
  return fresh;
}

void graph_lower(Graph *g) {
  const Node **fresh_after = arena_array(g->arena, const Node *, g->blocks.count);
  each_block (block, g) {
    each_node (node, block->first) {
      if (is_null_check(node)) fuse_null_check(node);
      fuse_type_guard(node);
    }
    block_compact(block);
    fold_operands(block);
    const Node *fresh = block->predecessors.count ? fresh_after[block->predecessors.items[0]->id] : NULL;
    vec_each (predecessor, &block->predecessors) {
      if (fresh_after[(*predecessor)->id] != fresh) fresh = NULL;
    }
    fresh_after[block->id] = drop_card_marks(block, fresh);
  }
}
