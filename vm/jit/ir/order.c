// Finds the loops, and puts the blocks in the order that later passes and the machine code follow.
#include "vm/jit/ir/graph.h"

// A branch that is taken less often than this leads out of line.
static const float COLD_SHARE = 0.04F;

typedef LIST(Block *) Blocks;

static Loop *outermost(Loop *loop) {
  while (loop->outer) loop = loop->outer;
  return loop;
}

// Walks back from the back edges. Inner loops have been found already, and are skipped as wholes.
static void find_loop(Graph *g, Block *header, Blocks *pending) {
  Loop *loop = header->loop = arena_new(g->arena, Loop);
  loop->header = header;
  for (uint32_t i = 1; i < header->predecessors.count; i++)
    list_push(g->arena, pending, header->predecessors.items[i]);
  while (pending->count) {
    Block *block = vec_pop(pending);
    if (!block->loop) {
      block->loop = loop;
      vec_each (predecessor, &block->predecessors) list_push(g->arena, pending, *predecessor);
      continue;
    }
    Loop *inner = outermost(block->loop);
    if (inner == loop) continue;
    inner->outer = loop;
    loop->has_inner = true;
    list_push(g->arena, pending, inner->header->predecessors.items[0]);
  }
}

// A header that never got a back edge is an ordinary block.
static void demote_header(Block *block) {
  block->is_header = false;
  if (block->first && block->first->op == NODE_POLL) block->first->block = NULL;
  block_compact(block);
}

static void find_loops(Graph *g) {
  Blocks pending = {0};
  each_block (block, g) block->loop = NULL;
  for (uint32_t i = g->blocks.count; i--;) {
    Block *block = g->blocks.items[i];
    if (block->is_header && block->predecessors.count == 1) demote_header(block);
    if (block->is_header) find_loop(g, block, &pending);
  }
}

static uint32_t forward_predecessors(const Block *block) {
  return block->is_header ? 1 : block->predecessors.count;
}

// The loop among whose blocks this one waits to be placed.
static Loop *placing_loop(const Block *block) { return block->is_header ? block->loop->outer : block->loop; }

static bool is_cold(const Block *block) {
  bool all_cold = block->predecessors.count > 0;
  for (uint32_t i = 0; all_cold && i < forward_predecessors(block); i++)
    all_cold = block->predecessors.items[i]->is_cold;
  if (all_cold || block->predecessors.count != 1) return all_cold;
  const Block *from = block->predecessors.items[0];
  if (from->end->op == NODE_CATCHING) return block == from->successors.items[1];
  if (from->end->op != NODE_IF) return block->end->op == NODE_TRAP && from->end->op == NODE_SWITCH;
  bool leaves_loop = from->loop && from->loop != block->loop;
  const Block *usual = leaves_loop ? from->loop->header->predecessors.items[0] : from;
  return block->frequency < COLD_SHARE * MIN(usual->frequency, from->frequency);
}

// Makes those successors ready whose last forward predecessor this was, the likeliest on top.
static void release_successors(Graph *g, const Block *block, Blocks *ready) {
  uint32_t first = ready->count;
  for (uint32_t i = block->successors.count; i--;) {
    Block *successor = block->successors.items[i];
    if (++successor->mark != forward_predecessors(successor)) continue;
    list_push(g->arena, ready, successor);
    Block **top = &vec_last(ready);
    if (ready->count - first == 2 && top[-1]->frequency > top[0]->frequency) {
      top[0] = top[-1];
      top[-1] = successor;
    }
  }
}

static Block *take_ready(Blocks *ready, const Loop *loop) {
  for (uint32_t i = ready->count; i--;) {
    Block *block = ready->items[i];
    if (placing_loop(block) != loop) continue;
    vec_remove(ready, i);
    return block;
  }
  return NULL;
}

void graph_order(Graph *g) {
  find_loops(g);
  each_block (block, g) block->mark = 0;
  Blocks ready = {0};
  list_push(g->arena, &ready, g->blocks.items[0]);
  g->blocks.count = g->loops.count = 0;
  for (Loop *loop = NULL; ready.count || loop;) {
    Block *block = take_ready(&ready, loop);
    if (!block) {
      assert(loop);
      loop->last = vec_last(&g->blocks);
      loop = loop->outer;
      continue;
    }
    block->id = g->blocks.count;
    g->blocks.items[g->blocks.count++] = block;
    block->is_cold = is_cold(block);
    if (block->is_header) {
      block->loop->depth = loop ? loop->depth + 1 : 1;
      list_push(g->arena, &g->loops, loop = block->loop);
    }
    release_successors(g, block, &ready);
  }
}
