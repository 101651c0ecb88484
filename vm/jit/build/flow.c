#include "vm/jit/build/flow.h"

#include "vm/interp/interp.h"

// An instruction's effect on the locals.
typedef struct LocalUse {
  uint16_t local;
  uint8_t length; // Of the instruction before this one, so that the code can be walked backwards.
  bool reads, writes, wide;
} LocalUse;

typedef struct Analysis {
  Arena *arena;
  Flow *flow;
  Method *method;
  LocalUse *uses; // By bci.
  uint32_t created;
} Analysis;

// ---- Blocks

static FlowBlock *block_at(Analysis *a, uint32_t bci) {
  if (bci >= a->method->code_length) return NULL;
  FlowBlock **block = &a->flow->starting_at[bci];
  if (!*block) {
    *block = arena_new(a->arena, FlowBlock);
    (*block)->start_bci = bci;
    a->created++;
  }
  return *block;
}

static void note_local_use(Analysis *a, const Bytecode *instruction) {
  const OpcodeInfo *info = &opcode_table[instruction->op];
  LocalUse *use = &a->uses[instruction->bci];
  use->local = (uint16_t)instruction->index;
  use->reads = (info->flags & OPF_LOADS) || instruction->op == OP_IINC;
  use->writes = (info->flags & OPF_STORES) || instruction->op == OP_IINC;
  use->wide = instruction->op == OP_LSTORE || instruction->op == OP_DSTORE;
  if (use->writes) bits_add(a->flow->assigned, use->local);
}

static bool find_block_starts(Analysis *a) {
  Method *method = a->method;
  block_at(a, 0);
  for (uint32_t bci = 0; bci < method->code_length;) {
    Bytecode instruction = method_decode(method, bci);
    Opcode op = instruction.op;
    if (op == OP_JSR || op == OP_RET) return false;
    note_local_use(a, &instruction);
    a->flow->max_locks += op == OP_MONITORENTER;
    bci += instruction.length;
    a->uses[bci].length = (uint8_t)instruction.length; // Only a switch is longer, and it ends its block.
    bool jumps = opcode_is_branch(op) || opcode_is_switch(op);
    if (jumps) block_at(a, (uint32_t)instruction.target);
    for (uint32_t i = 0; opcode_is_switch(op) && i < instruction.case_count; i++)
      block_at(a, (uint32_t)bytecode_case_target(&instruction, i));
    if (jumps || (opcode_table[op].flags & OPF_ENDS)) block_at(a, bci);
  }
  each_handler (handler, method) {
    block_at(a, handler->start_bci);
    block_at(a, handler->end_bci);
    block_at(a, handler->handler_bci);
  }
  return true;
}

static void link_to(Analysis *a, FlowBlock *from, uint32_t bci) {
  FlowBlock *to = a->flow->starting_at[bci];
  list_push(a->arena, &from->successors, to);
  list_push(a->arena, &to->predecessors, from);
}

static void link_block(Analysis *a, FlowBlock *block) {
  Method *method = a->method;
  for (uint32_t bci = block->start_bci;; bci++) {
    if (bci == block->start_bci || a->uses[bci].length) block->last_bci = bci;
    if (bci + 1 == method->code_length || a->flow->starting_at[bci + 1]) break;
  }
  Bytecode last = method_decode(method, block->last_bci);
  block->end_bci = last.bci + last.length;
  if (opcode_is_branch(last.op) || opcode_is_switch(last.op)) link_to(a, block, (uint32_t)last.target);
  for (uint32_t i = 0; opcode_is_switch(last.op) && i < last.case_count; i++)
    link_to(a, block, (uint32_t)bytecode_case_target(&last, i));
  if (!(opcode_table[last.op].flags & OPF_ENDS)) link_to(a, block, block->end_bci);
  each_handler (handler, method) {
    if (!handler_covers(handler, block->start_bci)) continue;
    link_to(a, block, handler->handler_bci);
    block->handler_count++;
  }
}

// Fills the array of blocks from its end.
static void visit(Analysis *a, FlowBlock *block) {
  link_block(a, block);
  vec_each (successor, &block->successors) {
    if (!(*successor)->end_bci) visit(a, *successor);
  }
  *--a->flow->blocks = block;
  a->flow->block_count++;
}

// ---- Loops

static void gather_loop(Analysis *a, FlowBlock *header, FlowBlock *block) {
  if (block->mark == header) return;
  block->mark = header;
  if (!block->loop)
    block->loop = header;
  else if (flow_is_header(block) && block->order > header->order && !block->outer_loop)
    block->outer_loop = header;
  for (uint32_t bci = block->start_bci; bci < block->end_bci; bci++) {
    const LocalUse *use = &a->uses[bci];
    if (use->writes) bits_add(header->assigned, use->local);
    if (use->wide) bits_add(header->assigned, use->local + 1);
  }
  if (block != header)
    vec_each (predecessor, &block->predecessors) gather_loop(a, header, *predecessor);
}

static void find_loop(Analysis *a, FlowBlock *header) {
  vec_each (predecessor, &header->predecessors) {
    if ((*predecessor)->order < header->order) continue;
    if (!header->assigned) {
      header->assigned = arena_array(a->arena, uint64_t, a->flow->words);
      header->loop = header;
      gather_loop(a, header, header);
    }
    gather_loop(a, header, *predecessor);
    a->flow->has_loops = true;
  }
}

bool flow_leaves_loop(const FlowBlock *from, const FlowBlock *to) {
  const FlowBlock *loop = to->loop;
  while (loop && loop != from->loop) loop = loop->outer_loop;
  return loop != from->loop;
}

static void estimate_trips(Analysis *a) {
  const Flow *flow = a->flow;
  float *exits = arena_array(a->arena, float, flow->block_count);
  for (uint32_t i = 0; i < flow->block_count; i++) {
    FlowBlock *block = flow->blocks[i], **successors = block->successors.items;
    if (!block->loop || block->successors.count - block->handler_count != 2) continue;
    if (!opcode_is_branch((Opcode)a->method->code[block->last_bci])) continue;
    BranchProfile profile = profile_branch(a->method, block->last_bci);
    block->loop->trips = MAX(block->loop->trips, (float)profile.taken + (float)profile.not_taken);
    if (flow_leaves_loop(block, successors[0])) exits[block->loop->order] += (float)profile.taken;
    if (flow_leaves_loop(block, successors[1])) exits[block->loop->order] += (float)profile.not_taken;
  }
  for (uint32_t i = 0; i < flow->block_count; i++) {
    FlowBlock *block = flow->blocks[i];
    block->has_turned = block->trips > 0;
    if (flow_is_header(block)) block->trips = block->has_turned ? MAX(block->trips / MAX(exits[i], 1), 1) : 8;
  }
}

// ---- Liveness

// Returns whether the set at the start of the block grew.
static bool propagate_liveness(Analysis *a, const FlowBlock *block, uint64_t *live) {
  const Flow *flow = a->flow;
  uint32_t words = flow->words;
  memset(live, 0, words * sizeof *live);
  vec_each (successor, &block->successors)
    bits_add_all(live, flow_live(flow, (*successor)->start_bci), words);
  for (uint32_t bci = block->last_bci;; bci -= a->uses[bci].length) {
    const LocalUse *use = &a->uses[bci];
    if (use->reads)
      bits_add(live, use->local);
    else if (use->writes)
      bits_remove(live, use->local);
    for (uint32_t i = block->successors.count - block->handler_count;
         use->writes && i < block->successors.count; i++)
      bits_add_all(live, flow_live(flow, block->successors.items[i]->start_bci), words);
    bool grew = bits_add_all(flow->live + (size_t)bci * words, live, words);
    if (bci == block->start_bci) return grew;
  }
}

static void find_liveness(Analysis *a) {
  Flow *flow = a->flow;
  flow->live = arena_array(a->arena, uint64_t, (size_t)a->method->code_length * flow->words);
  uint64_t *scratch = arena_array(a->arena, uint64_t, flow->words);
  for (bool again = true; again;) {
    again = false;
    for (uint32_t i = flow->block_count; i--;)
      again |= propagate_liveness(a, flow->blocks[i], scratch) && flow_is_header(flow->blocks[i]);
  }
}

// Returns 0 if the local is written, or the method ends, before it is read.
static BasicType find_read(const Flow *flow, FlowBlock *block, uint32_t local, const void *mark) {
  if (block->mark == mark || !bits_has(flow_live(flow, block->start_bci), local)) return 0;
  block->mark = mark;
  uint32_t first_successor = 0;
  for (uint32_t bci = block->start_bci; bci < block->end_bci;) {
    Bytecode instruction = method_decode(flow->method, bci);
    const OpcodeInfo *info = &opcode_table[instruction.op];
    bci += instruction.length;
    if (instruction.index != local) continue;
    if (instruction.op == OP_IINC) return TYPE_INT;
    if (info->flags & OPF_LOADS) return type_of_effect(info->pushes[0]);
    if (!(info->flags & OPF_STORES)) continue;
    first_successor = block->successors.count - block->handler_count;
    break;
  }
  BasicType type = 0;
  for (uint32_t i = first_successor; !type && i < block->successors.count; i++)
    type = find_read(flow, block->successors.items[i], local, mark);
  return type;
}

BasicType flow_local_type(Arena *arena, const Flow *flow, FlowBlock *block, uint32_t local) {
  return find_read(flow, block, local, arena_alloc(arena, 1));
}

Flow *flow_analyse(Arena *arena, Method *method) {
  Flow *flow = arena_new(arena, Flow);
  flow->method = method;
  flow->words = bits_words(method->max_locals + 1);
  flow->max_locks = method_is_synchronized(method);
  flow->assigned = arena_array(arena, uint64_t, flow->words);
  flow->starting_at = arena_array(arena, FlowBlock *, method->code_length);
  Analysis a = {arena, flow, method, arena_array(arena, LocalUse, method->code_length + 1), 0};
  if (!find_block_starts(&a)) return NULL;

  flow->blocks = arena_array(arena, FlowBlock *, a.created) + a.created;
  visit(&a, flow->starting_at[0]);
  for (uint32_t i = 0; i < flow->block_count; i++) flow->blocks[i]->order = i;
  for (uint32_t i = flow->block_count; i--;) find_loop(&a, flow->blocks[i]);
  if (flow->has_loops) estimate_trips(&a);
  find_liveness(&a);
  return flow;
}
