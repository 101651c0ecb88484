// A counted loop whose body has no branch and no guard left, and whose turns do not depend on each other
// except through one integer accumulator, gets a vector loop before it. The loop itself stays, for the turns
// left over.
#include "vm/jit/ir/values.h"
#include "vm/jit/ir/vector.h"
#include "vm/jit/opt/passes.h"

static const float FEWEST_TURNS = 12;

typedef struct Vectorizer {
  Graph *graph;
  const Loop *loop;
  Node *counter, *limit, *accumulator;
  VectorLoop body;
  Node *sources[MOST_VECTOR_STEPS]; // What each step stands for, if anything.
  uint32_t array_count;
  LIST(Test) distinct; // That two arrays are not the same, without which no turns run as vectors.
  bool failed;
} Vectorizer;

static bool is_fixed(const Vectorizer *v, const Node *value) { return !loop_contains(v->loop, value->block); }

// The header must test `counter < limit` or `<=`, and do nothing else.
static bool find_counter(Vectorizer *v) {
  const Block *header = v->loop->header;
  if (header->predecessors.count != 2 || header->first->next || header->end->op != NODE_IF) return false;
  Test test = test_of(header->end);
  if (test.left->type != TYPE_INT) return false;
  if (!loop_contains(v->loop, header->successors.items[0])) test = test_negate(test);
  if (test.relation == IF_GT || test.relation == IF_GE) test = test_swap(test);
  if ((test.relation != IF_LT && test.relation != IF_LE) || test.left->block != header ||
      !is_fixed(v, test.right))
    return false;
  v->counter = test.left;
  v->limit = test.right;
  each_node (phi, header->phis) {
    if (phi == v->counter) continue;
    if (v->accumulator || (phi->type != TYPE_INT && phi->type != TYPE_LONG)) return false;
    v->accumulator = phi;
  }
  const Node *next = v->counter->inputs[1];
  return next->op == NODE_ADD && next->inputs[0] == v->counter &&
         next->inputs[1] == constant_int(v->graph, 1);
}

// What is added to the counter to give this index, or NULL.
static Node *index_offset(const Vectorizer *v, const Node *index) {
  if (index == v->counter) return constant_int(v->graph, 0);
  if (!index || index->op != NODE_ADD || index->type != TYPE_INT) return NULL;
  Node *other = index->inputs[index->inputs[0] == v->counter];
  return index->inputs[index->inputs[0] != v->counter] == v->counter && is_fixed(v, other) ? other : NULL;
}

// ---- Steps

static void add_step(Vectorizer *v, Node *source, VectorStep step) {
  v->failed |= v->body.step_count == MOST_VECTOR_STEPS || step.type == TYPE_REF;
  if (v->failed) return;
  if (type_is_wide(step.type)) v->body.lanes = VECTOR_BYTES / sizeof(int64_t);
  v->sources[v->body.step_count] = source;
  v->body.steps[v->body.step_count++] = step;
}

static uint8_t step_of(Vectorizer *v, Node *value);

// The counter, and indices made from it, get steps only when they are used as values.
static void add_counting(Vectorizer *v, Node *value, Node *offset) {
  VectorStep step = {.op = value == v->counter ? NODE_JUMP : NODE_ADD, .type = TYPE_INT};
  if (value == v->counter) {
    step.right = (uint8_t)v->body.step_count;
    add_step(v, NULL, (VectorStep){.op = NODE_PARAMETER, .type = TYPE_INT});
  } else {
    step.left = step_of(v, v->counter);
    step.right = step_of(v, offset);
  }
  add_step(v, value, step);
}

static uint8_t step_of(Vectorizer *v, Node *value) {
  v->failed |= v->accumulator && (value == v->accumulator || value == v->accumulator->inputs[1]);
  for (uint32_t step = 0; step < v->body.step_count; step++)
    if (v->sources[step] == value) return (uint8_t)step;
  Node *offset;
  if (is_fixed(v, value))
    add_step(v, value, (VectorStep){.op = NODE_PARAMETER, .type = value->type});
  else if ((offset = index_offset(v, value)))
    add_counting(v, value, offset);
  else
    v->failed = true;
  return (uint8_t)(v->body.step_count - 1);
}

static uint8_t step_to_store(Vectorizer *v, const Node *store) {
  uint8_t value = step_of(v, store->inputs[2]);
  if (store->access == type_widened(store->access)) return value;
  add_step(v, NULL,
           (VectorStep){.op = NODE_NARROW, .type = TYPE_INT, .left = value, .bits = 8 << store->shift});
  return (uint8_t)(v->body.step_count - 1);
}

// Two accesses to one array must be to the same element, unless both only read.
static void add_access(Vectorizer *v, Node *access) {
  bool stores = access->op == NODE_STORE;
  v->failed |= access->flags || !is_fixed(v, access->inputs[0]) || !index_offset(v, access->inputs[1]) ||
               ++v->array_count > MOST_VECTOR_ARRAYS;
  for (uint32_t i = 0; i < v->body.step_count; i++) {
    const Node *other = v->sources[i];
    NodeOp op = v->body.steps[i].op;
    bool conflicts = (op == NODE_STORE || (op == NODE_LOAD && stores)) && accesses_may_overlap(access, other);
    if (!conflicts || other->inputs[1] == access->inputs[1]) continue;
    v->failed |= other->inputs[0] == access->inputs[0];
    list_push(v->graph->arena, &v->distinct, (Test){IF_NE, other->inputs[0], access->inputs[0]});
  }
  uint8_t stored = stores ? step_to_store(v, access) : 0;
  add_step(
      v, access,
      (VectorStep){
          .op = access->op, .type = type_widened(access->access), .access = access->access, .left = stored});
}

static bool is_extreme(const Node *select) {
  return select->type == TYPE_INT && (select->relation == IF_LT || select->relation == IF_GT) &&
         select->inputs[0] == select->inputs[2] && select->inputs[1] == select->inputs[3];
}

static bool comes_from_int(const Node *value) {
  return node_is_constant(value) ? value->constant.j == value->constant.i
                                 : value->op == NODE_CONVERT && value->inputs[0]->type == TYPE_INT;
}

static bool has_vector_form(const Node *node) {
  switch (node->op) {
  case NODE_ADD:
  case NODE_SUB:
  case NODE_AND ... NODE_XOR:
  case NODE_SQRT: return true;
  case NODE_MUL:
    return node->type != TYPE_LONG || (comes_from_int(node->inputs[0]) && comes_from_int(node->inputs[1]));
  case NODE_DIV: return type_is_floating(node->type);
  case NODE_SHL ... NODE_USHR:
    return node_is_constant(node->inputs[1]) && (node->op != NODE_SHR || node->type == TYPE_INT);
  case NODE_CONVERT: return node->inputs[0]->type == TYPE_INT;
  case NODE_SELECT: return is_extreme(node);
  default: return false;
  }
}

// The lanes accumulate apart, so the order must not matter. The accumulator is the first step.
static void add_accumulation(Vectorizer *v, Node *node, VectorStep step) {
  bool is_first = node->inputs[0] == v->accumulator;
  v->failed |= !((node_traits[node->op] & COMMUTES) || node->op == NODE_SELECT) || node->op == NODE_MUL;
  if (v->failed || (v->failed = node->inputs[!is_first] != v->accumulator)) return;
  step.right = step_of(v, node->inputs[is_first]);
  step.accumulates = true;
  add_step(v, node, step);
}

static void add_node(Vectorizer *v, Node *node) {
  VectorStep step = {.op = node->op, .type = node->type, .relation = node->relation};
  if (node->op == NODE_LOAD || node->op == NODE_STORE) {
    add_access(v, node);
  } else if (!has_vector_form(node)) {
    v->failed = true;
  } else if (v->accumulator && node == v->accumulator->inputs[1]) {
    add_accumulation(v, node, step);
  } else if (!index_offset(v, node)) {
    bool shifts = node->op >= NODE_SHL && node->op <= NODE_USHR;
    step.left = step_of(v, node->inputs[0]);
    if (node->input_count > 1)
      step.right = shifts ? (uint8_t)node->inputs[1]->constant.i : step_of(v, node->inputs[1]);
    add_step(v, node, step);
  }
}

static bool find_steps(Vectorizer *v) {
  if (v->accumulator) add_step(v, v->accumulator, (VectorStep){.op = NODE_PHI, .type = v->accumulator->type});
  for (uint32_t id = v->loop->header->id + 1; id <= v->loop->last->id; id++) {
    const Block *block = v->graph->blocks.items[id];
    each_node (node, block->first) add_node(v, node);
    if (block->end->op != NODE_JUMP) return false;
  }
  bool accumulates = false;
  for (uint32_t i = 0; i < v->body.step_count; i++) accumulates |= v->body.steps[i].accumulates;
  return !v->failed && v->array_count && accumulates == (v->accumulator != NULL);
}

// ---- The node

static Node *input_of_step(const Vectorizer *v, const VectorStep *step, Node *source) {
  if (step->op == NODE_PARAMETER) return source ?: constant_int(v->graph, (int32_t)v->body.lanes);
  if (step->op == NODE_PHI || step->op == NODE_JUMP) return source->inputs[0];
  if (step->op != NODE_LOAD && step->op != NODE_STORE) return NULL;
  Node *index = value_binary(v->graph, NODE_ADD, v->counter->inputs[0], index_offset(v, source->inputs[1]));
  Node *address = graph_add(v->graph, NODE_ADDRESS, TYPE_LONG, INPUTS(source->inputs[0], index));
  address->shift = source->shift;
  address->offset = source->offset;
  return address;
}

// The loop's range checks are gone, so its turns are no more than an array has elements.
static void add_vector_loop(Vectorizer *v) {
  Graph *g = v->graph;
  graph_move_to(g, v->loop->header->predecessors.items[0]);
  Node *start = v->counter->inputs[0], *all = value_binary(g, NODE_SUB, v->limit, start);
  Node *whole = value_binary(g, NODE_AND, all, constant_int(g, -(int32_t)v->body.lanes));
  vec_each (test, &v->distinct) whole = value_select(g, *test, whole, constant_int(g, 0));
  Node *inputs[1 + MOST_VECTOR_STEPS] = {
      value_select(g, (Test){IF_LT, start, v->limit}, whole, constant_int(g, 0))};
  uint8_t count = 1;
  for (uint32_t i = 0; i < v->body.step_count; i++) {
    inputs[count] = input_of_step(v, &v->body.steps[i], v->sources[i]);
    if (inputs[count]) v->body.steps[i].input = count++;
  }
  Node *node =
      graph_add(g, NODE_VECTOR_LOOP, v->accumulator ? v->accumulator->type : TYPE_VOID, count, inputs);
  node->vector_loop = arena_copy(g->arena, &v->body, sizeof v->body);
  if (v->accumulator) v->accumulator->inputs[0] = node;
  v->counter->inputs[0] = value_binary(g, NODE_ADD, start, inputs[0]);
}

bool graph_vectorize(Graph *g) {
  bool changed = false;
  vec_each (at, &g->loops) {
    const Loop *loop = *at;
    if (loop->has_inner ||
        loop->header->frequency < FEWEST_TURNS * loop->header->predecessors.items[0]->frequency)
      continue;
    Vectorizer v = {.graph = g, .loop = loop, .body.lanes = VECTOR_BYTES / sizeof(int32_t)};
    if (!find_counter(&v) || !find_steps(&v)) continue;
    add_vector_loop(&v);
    changed = true;
  }
  return changed;
}
