// Where each value is live and where it is used, from one backward pass over the blocks.
#include "vm/jit/x86/emitter.h"

// Added to the distance of a use that lies beyond the current loop.
enum { OUTSIDE_LOOP = 1 << 24 };

typedef struct Scan {
  Emitter *emitter;
  Block *block;
  uint64_t *live;
  LIST(Node *) nodes;
} Scan;

static void number_value(Emitter *e, Node *node, uint32_t position, uint32_t *bit_count) {
  ValueInfo *info = info_of(e, node);
  *info = (ValueInfo){
      .position = position, .start = position, .end = position, .reg = NO_REG, .preferred = NO_REG};
  if (node->type == TYPE_VOID) return;
  e->by_bit[info->bit = (*bit_count)++] = node;
  if (node->type == TYPE_REF) bits_add(e->references, info->bit);
}

// A phi's place is written at the ends of its predecessors.
static void number_nodes(Emitter *e) {
  uint32_t position = 2, bit_count = 0;
  each_block (block, e->graph) {
    block_info(e, block)->start = position;
    each_node (phi, block->phis) {
      number_value(e, phi, position, &bit_count);
      vec_each (predecessor, &block->predecessors) {
        if ((*predecessor)->id < block->id)
          info_of(e, phi)->start = MIN(info_of(e, phi)->start, block_info(e, *predecessor)->end);
      }
    }
    position += 2;
    each_node (node, block->first) {
      number_value(e, node, position, &bit_count);
      if (!(node->flags & FOLDED)) position += 2;
    }
    number_value(e, block->end, position, &bit_count);
    block_info(e, block)->end = position + 1;
    position += 2;
  }
  e->live_words = bits_words(bit_count);
}

static void note_live(Scan *scan, Node *value, uint32_t position) {
  if (!value || node_is_constant(value) || (value->flags & (ELIMINATED | FOLDED))) return;
  Emitter *e = scan->emitter;
  ValueInfo *info = info_of(e, value);
  if (bits_has(scan->live, info->bit)) return;
  bits_add(scan->live, info->bit);
  info->end = MAX(info->end, position);
  BlockInfo *block = block_info(e, scan->block);
  Death *death = arena_new(e->graph->arena, Death);
  *death = (Death){block->deaths, value, position};
  block->deaths = death;
}

static void note_use(Scan *scan, Node *value, uint32_t position) {
  note_live(scan, value, position);
  if (!value || node_is_constant(value) || scan->block->is_cold) return;
  ValueInfo *info = info_of(scan->emitter, value);
  Use *use = arena_new(scan->emitter->graph->arena, Use);
  *use = (Use){info->uses, position, scan->block->frequency};
  info->uses = use;
}

static void note_state(Scan *scan, FrameState *state, uint32_t position) {
  for (uint32_t mark = scan->emitter->graph->mark; state && state->mark != mark; state = state->caller) {
    state->mark = mark;
    uint32_t first_virtual = state->slot_count + state->lock_count;
    for (uint32_t i = 0; i < first_virtual; i++) note_live(scan, state->values[i], position);
    for (Node **at = state->values + first_virtual; at < state->values + state_size(state); at++)
      for (uint32_t i = 0; i < (*at)->input_count; i++) note_live(scan, (*at)->inputs[i], position);
  }
}

static void note_call(Scan *scan, const Node *call, uint32_t position) {
  Emitter *e = scan->emitter;
  for (const Loop *loop = scan->block->loop; loop; loop = loop->outer)
    block_info(e, loop->header)->calls += scan->block->frequency;
  e->makes_calls |= call->op <= NODE_CALL_BUILTIN;
  uint32_t in_registers = passes_all_in_frame(call) ? 0 : 1 + REGISTER_ARGUMENTS;
  if (call->input_count > in_registers)
    e->first_spill_word = MAX(e->first_spill_word, FIRST_ARGUMENT_WORD + call->input_count - in_registers);
  for (uint32_t i = 0; i < call->input_count; i++) {
    Node *input = call->inputs[i];
    note_live(scan, input, position);
    if (input && call->op == NODE_CALL && i < in_registers && !scan->block->is_cold)
      info_of(e, input)->preferred = i ? argument_registers[i - 1] : RAX;
  }
}

static void note_node(Scan *scan, Node *node) {
  const ValueInfo *info = info_of(scan->emitter, node);
  if (node->type != TYPE_VOID) bits_remove(scan->live, info->bit);
  note_state(scan, node->state, info->position + state_outlasts_inputs(node));
  if (node_traits[node->op] & IS_CALL)
    note_call(scan, node, info->position);
  else
    for (uint32_t i = 0; i < node->input_count; i++) note_use(scan, node->inputs[i], info->position);
}

static void note_phi_inputs(Scan *scan, const Block *successor) {
  Emitter *e = scan->emitter;
  uint32_t index = block_predecessor_index(successor, scan->block), end = block_info(e, scan->block)->end;
  each_node (phi, successor->phis) {
    note_use(scan, phi->inputs[index], end);
    info_of(e, phi->inputs[index])->phi = phi;
    info_of(e, phi)->end = MAX(info_of(e, phi)->end, end);
  }
}

static void scan_block(Scan *scan, Block *block) {
  Emitter *e = scan->emitter;
  BlockInfo *info = block_info(e, block);
  scan->block = block;
  scan->live = info->live_in;
  e->graph->mark++;
  vec_each (successor, &block->successors)
    bits_add_all(info->live_out, block_info(e, *successor)->live_in, e->live_words);
  bits_add_all(info->live_in, info->live_out, e->live_words);
  if (block->end->op == NODE_JUMP) note_phi_inputs(scan, block->successors.items[0]);
  note_node(scan, block->end);
  each_node (node, block->first) list_push(e->graph->arena, &scan->nodes, node);
  while (scan->nodes.count) note_node(scan, vec_pop(&scan->nodes));
  each_node (phi, block->phis) bits_remove(info->live_in, info_of(e, phi)->bit);
}

// What is live at a loop's header is live in all of it.
static void spread_over_loop(Emitter *e, const Loop *loop) {
  const uint64_t *live = block_info(e, loop->header)->live_in;
  for (uint32_t id = loop->header->id; id <= loop->last->id; id++) {
    bits_add_all(e->blocks[id].live_in, live, e->live_words);
    bits_add_all(e->blocks[id].live_out, live, e->live_words);
  }
  for (uint32_t word = 0; word < e->live_words; word++)
    each_bit (bit, live[word]) {
      ValueInfo *info = info_of(e, e->by_bit[(size_t)word * 64 + bit]);
      info->end = MAX(info->end, block_info(e, loop->last)->end);
    }
}

void liveness_analyse(Emitter *e) {
  Graph *g = e->graph;
  e->values = arena_array(g->arena, ValueInfo, g->node_count);
  e->blocks = arena_array(g->arena, BlockInfo, g->blocks.count);
  e->by_bit = arena_array(g->arena, Node *, g->node_count);
  e->references = arena_array(g->arena, uint64_t, bits_words(g->node_count));
  e->first_spill_word = FIRST_ARGUMENT_WORD;
  number_nodes(e);
  each_block (block, g) {
    block_info(e, block)->live_in = arena_array(g->arena, uint64_t, e->live_words);
    block_info(e, block)->live_out = arena_array(g->arena, uint64_t, e->live_words);
  }
  Scan scan = {.emitter = e};
  for (uint32_t id = g->blocks.count; id--;) scan_block(&scan, g->blocks.items[id]);
  vec_each (loop, &g->loops) spread_over_loop(e, *loop);
}

uint32_t last_use_of(const Emitter *e, const Node *value) {
  const ValueInfo *info = info_of(e, value);
  const BlockInfo *block = block_info(e, e->block);
  if (bits_has(block->live_out, info->bit)) return NEVER;
  return info->last_use <= block->end ? info->last_use : 0;
}

uint32_t distance_to_use(const Emitter *e, const Node *value, const Block *block, uint32_t position) {
  const ValueInfo *info = info_of(e, value);
  const Loop *loop = block->loop;
  uint32_t start = loop ? block_info(e, loop->header)->start : 0,
           end = loop ? block_info(e, loop->last)->end : NEVER;
  uint32_t next_time_round = NEVER;
  const Use *use = info->uses;
  for (; use && use->position < position; use = use->next)
    if (info->position < start && use->position >= start)
      next_time_round = MIN(next_time_round, end - position + use->position - start);
  if (!use) return next_time_round;
  return MIN(next_time_round, use->position - position + (use->position > end ? OUTSIDE_LOOP : 0));
}
