// Escape analysis. An object that is only read, written, locked and named in frame states is never allocated:
// its members become values, and each state that names it says how to make it after all. Since paths that
// have never run are not in the graph, escaping there does not count.
#include "vm/jit/ir/values.h"
#include "vm/jit/opt/passes.h"

enum { MOST_ELEMENTS = 16, MOST_MEMBERS = 512 };

typedef struct Candidate {
  Node *allocation;
  bool escapes;
  LIST(Member) members;
  uint32_t first_member; // In an array of all the members' values.
} Candidate;

typedef struct Analysis {
  Graph *graph;
  LIST(Candidate *) candidates;
  Candidate **by_node;
  uint32_t node_count, member_count;
  Node ***at_end; // By block: the members' values.
  Node **current;
  LIST(Node *) virtuals; // Of the state being rewritten.
} Analysis;

static Candidate *candidate_of(const Analysis *a, const Node *node) {
  return node && node->id < a->node_count ? a->by_node[node->id] : NULL;
}

// ---- Finding the objects

static bool is_candidate(const Node *node) {
  if (node->op == NODE_NEW)
    return node->cls->shape == SHAPE_INSTANCE && node->cls->instance_bytes <= UINT16_MAX;
  return node->op == NODE_NEW_ARRAY && node->cls && node_is_constant(node->inputs[0]) &&
         (uint32_t)node->inputs[0]->constant.i <= MOST_ELEMENTS;
}

static bool find_candidates(Analysis *a) {
  Graph *g = a->graph;
  each_block (block, g)
    each_node (node, block->first) {
      if (!is_candidate(node)) continue;
      if (!a->by_node) a->by_node = arena_array(g->arena, Candidate *, a->node_count = g->node_count);
      Candidate *candidate = a->by_node[node->id] = arena_new(g->arena, Candidate);
      candidate->allocation = node;
      list_push(g->arena, &a->candidates, candidate);
    }
  return a->candidates.count;
}

static uint32_t member_index(const Candidate *candidate, const Node *access) {
  uint32_t index = 0;
  while (index < candidate->members.count && candidate->members.items[index].offset != access->offset)
    index++;
  return index;
}

// After a guard that always fails, code may treat an object as what it is not.
static bool is_member_of(const Node *allocation, const Node *access) {
  if ((access->flags & (RAW | IMMUTABLE)) || access->inputs[1]) return false;
  const Class *cls = allocation->cls;
  if (access->field) return !field_is_static(access->field) && class_is_subtype(cls, access->field->holder);
  return allocation->op == NODE_NEW_ARRAY &&
         type_widened(access->access) == type_widened(cls->element_type) &&
         access->shift == cls->element_shift &&
         (size_t)access->offset < array_offset(access->shift, (size_t)allocation->inputs[0]->constant.i);
}

static void note_use(Analysis *a, Candidate *candidate, const Node *user, uint32_t input) {
  if (user->op == NODE_LOCK || user->op == NODE_UNLOCK || user->op == NODE_KEEP_ALIVE) return;
  if ((user->op != NODE_LOAD && user->op != NODE_STORE) || input != 0 ||
      !is_member_of(candidate->allocation, user))
    candidate->escapes = true;
  else if (member_index(candidate, user) == candidate->members.count)
    list_push(a->graph->arena, &candidate->members, (Member){user->offset, user->access});
}

// A debugger may ask for the locals wherever a thread can stop.
static void note_visible_locals(const Analysis *a, const FrameState *state) {
  for (; state; state = state->caller) {
    for (uint32_t slot = 0; slot < MIN(state->slot_count, state->method->max_locals); slot++) {
      Candidate *candidate = candidate_of(a, state->values[slot]);
      if (candidate && method_names_local(state->method, slot, state->bci)) candidate->escapes = true;
    }
  }
}

static void note_uses(Analysis *a, const Node *user) {
  for (uint32_t i = 0; i < user->input_count; i++) {
    Candidate *candidate = candidate_of(a, user->inputs[i]);
    if (candidate) note_use(a, candidate, user, i);
  }
  if (debugger_is_present() && (node_traits[user->op] & MAY_COLLECT)) note_visible_locals(a, user->state);
}

static bool keep_unescaped(Analysis *a) {
  each_block (block, a->graph) {
    each_node (phi, block->phis) note_uses(a, phi);
    each_node (node, block->first) note_uses(a, node);
    note_uses(a, block->end);
  }
  uint32_t kept = 0;
  vec_each (at, &a->candidates) {
    Candidate *candidate = *at;
    if (candidate->escapes || a->member_count + candidate->members.count > MOST_MEMBERS) {
      a->by_node[candidate->allocation->id] = NULL;
      continue;
    }
    candidate->first_member = a->member_count;
    a->member_count += candidate->members.count;
    candidate->allocation->members = candidate->members.items;
    candidate->allocation->flags |= ELIMINATED;
    a->candidates.items[kept++] = candidate;
  }
  a->candidates.count = kept;
  return kept;
}

// ---- Describing them in states

static void describe(Analysis *a, const Node *value) {
  Candidate *candidate = candidate_of(a, value);
  if (!candidate) return;
  vec_each (virtual, &a->virtuals) {
    if ((*virtual)->allocation == value) return;
  }
  Node *virtual = node_new(a->graph, NODE_VIRTUAL, TYPE_VOID, candidate->members.count,
                           a->current + candidate->first_member);
  virtual->allocation = candidate->allocation;
  list_push(a->graph->arena, &a->virtuals, virtual);
}

// None of these objects is a member of another of them, since storing it counts as escaping.
static void rewrite_state(Analysis *a, Node *node) {
  const FrameState *newest = node->state;
  a->virtuals.count = 0;
  for (const FrameState *state = newest; state; state = state->caller) {
    for (Node *const *value = state->values; value < state->values + state_size(state); value++) {
      if (!*value || (*value)->op != NODE_VIRTUAL)
        describe(a, *value);
      else
        for (uint32_t i = 0; i < (*value)->input_count; i++) describe(a, (*value)->inputs[i]);
    }
  }
  if (!a->virtuals.count) return;
  FrameState shape = *newest;
  shape.virtual_count += a->virtuals.count;
  node->state = state_new(a->graph, &shape);
  memcpy(node->state->values, newest->values, state_size(newest) * sizeof(Node *));
  memcpy(node->state->values + state_size(newest), a->virtuals.items, a->virtuals.count * sizeof(Node *));
}

// ---- Replacing their members

static bool exists_on_entry(const Candidate *candidate, const Block *block) {
  return candidate->allocation->block != block && block_dominates(candidate->allocation->block, block);
}

// A phi's inputs come later, and needless ones go with the next cleaning. `offset` is the member's number.
static void merge_members(Analysis *a, Block *block) {
  vec_each (at, &a->candidates) {
    for (uint32_t i = 0; exists_on_entry(*at, block) && i < (*at)->members.count; i++) {
      uint32_t member = (*at)->first_member + i;
      bool differs = block->is_header;
      vec_each (predecessor, &block->predecessors)
        differs = differs || a->at_end[(*predecessor)->id][member] != a->current[member];
      if (!differs) continue;
      Member described = (*at)->members.items[i];
      Node *phi = a->current[member] =
          block_add_phi(a->graph, block, type_widened(described.access), block->predecessors.count);
      phi->offset = (int32_t)member;
      if (phi->type == TYPE_INT) phi->range = range_of_type(described.access);
    }
  }
}

// A store that cuts its value short becomes the node that does so.
static Node *stored_value(Node *store) {
  Node *value = node_resolve(store->inputs[2]);
  Range fitting = range_of_type(store->access);
  if (value->type != TYPE_INT || store->access == TYPE_BOOLEAN ||
      (value->range.low >= fitting.low && value->range.high <= fitting.high)) {
    store->block = NULL;
    return value;
  }
  *store = (Node){.op = NODE_NARROW,
                  .type = TYPE_INT,
                  .access = store->access,
                  .id = store->id,
                  .input_count = 1,
                  .inputs = store->inputs + 2,
                  .next = store->next,
                  .block = store->block,
                  .range = fitting};
  return store;
}

static void replace_node(Analysis *a, Node *node) {
  const Candidate *allocated = candidate_of(a, node),
                  *used = node->input_count ? candidate_of(a, node->inputs[0]) : NULL;
  if (allocated) {
    for (uint32_t i = 0; i < allocated->members.count; i++)
      a->current[allocated->first_member + i] =
          constant_value(a->graph, allocated->members.items[i].access, NO_VALUE);
  } else if (used && node->op == NODE_LOAD) {
    node_replace(node, a->current[used->first_member + member_index(used, node)]);
  } else if (used && node->op == NODE_STORE) {
    Node **member = &a->current[used->first_member + member_index(used, node)];
    *member = stored_value(node);
  } else if (used) {
    node->block = NULL;
  } else if (node->state) {
    rewrite_state(a, node);
  }
}

static void replace_in_block(Analysis *a, Block *block) {
  a->current = a->at_end[block->id] = arena_array(a->graph->arena, Node *, a->member_count);
  if (block->predecessors.count)
    memcpy(a->current, a->at_end[block->predecessors.items[0]->id], a->member_count * sizeof(Node *));
  if (block->predecessors.count > 1) merge_members(a, block);
  each_node (node, block->first) replace_node(a, node);
  replace_node(a, block->end);
}

bool graph_remove_allocations(Graph *g) {
  Analysis a = {.graph = g};
  if (!find_candidates(&a) || !keep_unescaped(&a)) return false;
  a.at_end = arena_array(g->arena, Node **, g->blocks.count);
  each_block (block, g) replace_in_block(&a, block);
  each_block (block, g) {
    for (Node *phi = block->phis; phi && phi->id >= a.node_count; phi = phi->next)
      for (uint32_t i = 0; i < phi->input_count; i++)
        phi->inputs[i] = a.at_end[block->predecessors.items[i]->id][phi->offset];
  }
  vec_each (candidate, &a.candidates) (*candidate)->allocation->block = NULL;
  return true;
}
