// Branches and switches. Where the profile shows that a way has never been taken, a trap stands in for it.
#include "vm/jit/build/builder.h"

static Test pop_branch_test(Builder *b, Opcode op) {
  if (op == OP_IFNULL || op == OP_IFNONNULL)
    return (Test){op == OP_IFNULL ? IF_EQ : IF_NE, pop(b, TYPE_REF), null_constant(b)};
  Node *right = op <= OP_IFLE ? constant_int(b->graph, 0) : pop(b, TYPE_INT);
  return (Test){(Relation)((op - OP_IFEQ) % 6), pop(b, TYPE_INT), right};
}

// A loop that has not ended yet will end some time.
static bool is_main_loop_exit(const Scope *scope, uint32_t exit_bci, uint32_t other_bci) {
  const FlowBlock *block = scope->block, *other = scope->flow->starting_at[other_bci];
  return flow_leaves_loop(block, scope->flow->starting_at[exit_bci]) &&
         (flow_is_header(block) || other == block->loop);
}

void build_branch(Builder *b, const Bytecode *instruction) {
  const Scope *scope = b->scope;
  uint32_t target = (uint32_t)instruction->target, next = instruction->bci + instruction->length;
  Test test = pop_branch_test(b, instruction->op);
  Truth truth = test_decide(b->graph, &test);
  if (truth != TRUTH_UNKNOWN) {
    paths_go_to(b, truth == TRUTH_ALWAYS ? target : next);
    return;
  }
  BranchProfile profile = profile_branch(scope->method, instruction->bci);
  uint32_t usual = profile.taken ? target : next, unusual = profile.taken ? next : target;
  if (!profile.taken != !profile.not_taken && may_guess(b) && !is_main_loop_exit(scope, unusual, usual)) {
    build_guard(b, profile.taken ? test : test_negate(test), FAILED_GUESS);
    paths_go_to(b, usual);
    return;
  }
  float taken = (float)profile.taken + 0.5F, not_taken = (float)profile.not_taken + 0.5F;
  Path *other = path_fork(b, test, taken / (taken + not_taken));
  paths_go_to(b, target);
  path_resume(b, other);
  paths_go_to(b, next);
}

// ---- Switches

enum { NEVER_TAKEN = -1 };

typedef struct SwitchTarget {
  int32_t bci; // Or NEVER_TAKEN.
  float count;
} SwitchTarget;

typedef struct Switch {
  Arena *arena;
  LIST(SwitchRange) ranges;
  LIST(SwitchTarget) targets;
  uint64_t *counts; // As profile_switch has them.
  float total;
  bool prunes;
} Switch;

// Cases that share a target are left out only together. Case 0 is the default.
static int32_t case_target(const Switch *s, const Bytecode *instruction, uint32_t index,
                           const bool *is_taken) {
  int32_t bci = index ? bytecode_case_target(instruction, index - 1) : instruction->target;
  return !s->prunes || is_taken[bci] ? bci : NEVER_TAKEN;
}

static uint32_t add_target(Switch *s, int32_t bci, uint64_t count) {
  uint32_t successor = 0;
  while (successor < s->targets.count && s->targets.items[successor].bci != bci) successor++;
  if (successor == s->targets.count) list_push(s->arena, &s->targets, (SwitchTarget){bci, 0});
  s->targets.items[successor].count += (float)count;
  return successor;
}

static void add_range(Switch *s, int64_t first_key, uint32_t successor) {
  if (!s->ranges.count || vec_last(&s->ranges).successor != successor)
    list_push(s->arena, &s->ranges, (SwitchRange){(int32_t)first_key, successor});
}

static Switch analyse_switch(Builder *b, const Bytecode *instruction) {
  Method *method = b->scope->method;
  Switch s = {.arena = b->graph->arena};
  s.counts = arena_array(s.arena, uint64_t, instruction->case_count + 1);
  profile_switch(method, instruction->bci, s.counts);
  bool *is_taken = arena_array(s.arena, bool, method->code_length);
  for (uint32_t i = 0; i <= instruction->case_count; i++) {
    s.total += (float)s.counts[i];
    if (s.counts[i]) is_taken[case_target(&s, instruction, i, NULL)] = true;
  }
  s.prunes = s.total > 0 && b->guesses;

  uint32_t otherwise = add_target(&s, case_target(&s, instruction, 0, is_taken), s.counts[0]);
  int64_t next_key = INT32_MIN;
  for (uint32_t i = 1; i <= instruction->case_count; i++) {
    int32_t key = bytecode_case_key(instruction, i - 1);
    if (key > next_key) add_range(&s, next_key, otherwise);
    add_range(&s, key, add_target(&s, case_target(&s, instruction, i, is_taken), s.counts[i]));
    next_key = (int64_t)key + 1;
  }
  if (next_key <= INT32_MAX) add_range(&s, next_key, otherwise);
  return s;
}

static int32_t target_of_key(const Bytecode *instruction, int32_t key) {
  for (uint32_t i = 0; i < instruction->case_count; i++)
    if (bytecode_case_key(instruction, i) == key) return bytecode_case_target(instruction, i);
  return instruction->target;
}

void build_switch(Builder *b, const Bytecode *instruction) {
  Graph *g = b->graph;
  Node *key = pop(b, TYPE_INT);
  Switch s = node_is_constant(key) ? (Switch){0} : analyse_switch(b, instruction);
  if (s.targets.count < 2) {
    paths_go_to(b, (uint32_t)target_of_key(instruction, node_is_constant(key) ? key->constant.i : 0));
    return;
  }
  Node *end = graph_end_block(g, NODE_SWITCH, INPUTS(key));
  end->ranges = s.ranges.items;
  end->offset = (int32_t)s.ranges.count;
  Path *at_switch = b->path;
  vec_each (target, &s.targets) {
    path_resume(b, at_switch);
    float share = (target->count + 0.5F) / (s.total + 0.5F * (float)s.targets.count);
    path_resume(b, path_branch(b, g->block->frequency * share));
    if (target->bci == NEVER_TAKEN)
      build_trap(b, FAILED_NOTHING);
    else
      paths_go_to(b, (uint32_t)target->bci);
  }
}
