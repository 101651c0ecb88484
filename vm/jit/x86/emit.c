// The scan over the blocks: the frame, the order of the code, and the jumps between blocks.
#include "vm/jit/code/runtime.h"
#include "vm/jit/x86/emitter.h"
#include "vm/jit/x86/stubs.h"
#include "vm/os/memory.h"
#include "vm/runtime/options.h"

enum {
  BUFFER_BYTES = 8 * MIB,
  MOST_CODE_BYTES = 1 * MIB, // Leaves room in the buffer for the largest switch and for the slow paths.
  SHORTEST_CALL_BYTES = 5,
  MOST_FRAME_BYTES = 16 * KIB,
  LOOP_ALIGNMENT = 16,
};

// ---- The frame

// The last four bytes emitted are to have the frame's size added to them.
static void add_frame_size(Emitter *e) {
  list_push(e->graph->arena, &e->frame_size_fields, asm_position(e->a) - 4);
}

static void move_stack_pointer(Emitter *e, Alu alu) {
  asm_alu_imm(e->a, alu, WIDE, in_reg(RSP), INT32_MAX);
  asm_patch_int32(e->a, asm_position(e->a) - 4, 0);
  add_frame_size(e);
}

static void settle_frame_size(Emitter *e) {
  uint32_t frame_bytes = e->out->frame_bytes = ((e->first_spill_word + e->word_ends.count) | 1) * 8;
  if (frame_bytes > MOST_FRAME_BYTES) graph_abandon(e->graph, "too large a frame");
  vec_each (field, &e->frame_size_fields) {
    int32_t value;
    memcpy(&value, e->a->start + *field, sizeof value);
    asm_patch_int32(e->a, *field, (int64_t)value + frame_bytes);
  }
}

// One comparison finds both a full stack and a request to poll (see Thread.compiled_limit). In either case
// the interpreter takes the call.
static void emit_prologue(Emitter *e) {
  if (e->makes_calls && e->graph->loop_bci < 0) {
    asm_alu(e->a, ALU_CMP, WIDE, RSP,
            at(THREAD_REG, offsetof(Thread, compiled_limit) + COMPILED_LIMIT_SHIFT / 8));
    asm_jump_to(e->a, CC_BELOW, stubs.interpret);
  }
  move_stack_pointer(e, ALU_SUB);
  Block *entry = e->graph->blocks.items[0];
  Registers *registers = block_info(e, entry)->entry = arena_new(e->graph->arena, Registers);
  each_node (node, entry->first) {
    if (node->op != NODE_PARAMETER || node->offset >= REGISTER_ARGUMENTS) continue;
    Reg passed = argument_registers[node->offset],
        reg = type_is_floating(node->type) ? XMM0 + node->offset : passed;
    if (node->type == TYPE_INT)
      asm_op(e->a, X_LOAD, reg, in_reg(passed));
    else
      asm_move(e->a, reg, in_reg(passed));
    registers->holder[reg] = node;
    registers->dirty = registers->used |= reg_bit(reg);
  }
}

static void emit_parameter(Emitter *e, Node *node) {
  if (node->offset < REGISTER_ARGUMENTS) {
    if (node->type == TYPE_REF) list_push(e->graph->arena, &e->new_references, node);
    return;
  }
  Reg reg = define(e, node);
  asm_op(e->a, reg_is_xmm(reg) ? X_FLOAD | PREFIX_F2 : X_LOAD | size_of(node->type), reg, at(RSP, INT32_MAX));
  asm_patch_int32(e->a, asm_position(e->a) - 4,
                  (1 + FIRST_ARGUMENT_WORD + (int64_t)node->offset - REGISTER_ARGUMENTS) * 8);
  add_frame_size(e);
}

static void emit_return(Emitter *e, const Node *node) {
  if (node->input_count) load_value(e, RAX, node->inputs[0]);
  move_stack_pointer(e, ALU_ADD);
  asm_byte(e->a, X_RET);
}

// ---- Jumps

static bool is_back_edge(const Block *from, const Block *to) { return to->id <= from->id; }

// The target of a block that does nothing but jump, or NULL.
static Block *forwarded_to(const Block *block) {
  return !block->first && block->predecessors.count == 1 && block->end->op == NODE_JUMP
             ? block->successors.items[0]
             : NULL;
}

static bool is_likeliest_way_in(const Block *from, const Block *to) {
  const Block *likeliest = NULL;
  vec_each (predecessor, &to->predecessors) {
    if (!(*predecessor)->is_cold && (!likeliest || (*predecessor)->frequency > likeliest->frequency))
      likeliest = *predecessor;
  }
  return from == likeliest;
}

// Returns the label to jump to for this successor of a branch. An empty block is left out if it needs no
// moves, and otherwise goes out of line unless it is the main way to its target.
static Label *prepare_successor(Emitter *e, const Block *successor) {
  BlockInfo *info = block_info(e, successor);
  edge_pass_registers(e, successor);
  const Block *target = forwarded_to(successor);
  if (!target || (target->is_header && (!is_back_edge(successor, target) || block_info(e, target)->poll)))
    return &info->label;
  bool is_main = is_likeliest_way_in(successor, target) || target->is_header;
  info->is_deferred = !is_main && !target->is_cold;
  info->is_skipped = (is_main || block_info(e, target)->entry) && !edge_moves(e, successor, target).count;
  return info->is_skipped ? &block_info(e, target)->label : &info->label;
}

static bool is_in_line(const Emitter *e, const Block *block, bool cold) {
  const BlockInfo *info = block_info(e, block);
  return !info->is_skipped && (block->is_cold || info->is_deferred) == cold;
}

// Hot blocks come first, then the others.
static Block *block_after(const Emitter *e, const Block *block) {
  const Graph *g = e->graph;
  bool cold = is_in_line(e, block, true);
  for (uint32_t id = block->id + 1; id < g->blocks.count; id++)
    if (is_in_line(e, g->blocks.items[id], cold)) return g->blocks.items[id];
  for (uint32_t id = 0; !cold && id < g->blocks.count; id++)
    if (is_in_line(e, g->blocks.items[id], true)) return g->blocks.items[id];
  return NULL;
}

static bool falls_into(const Emitter *e, const Label *label) {
  const Block *next = block_after(e, e->block);
  return next && label == &block_info(e, next)->label;
}

static void jump_unless_next(Emitter *e, Label *label) {
  if (falls_into(e, label))
    e->fallen_into = label;
  else
    asm_jump(e->a, CC_ALWAYS, label);
}

static void emit_if(Emitter *e, const Node *node) {
  Comparison comparison = comparison_prepare(e, node);
  Label *if_true = prepare_successor(e, e->block->successors.items[0]);
  Label *if_false = prepare_successor(e, e->block->successors.items[1]);
  Block *const *successors = e->block->successors.items;
  bool on_true = falls_into(e, if_false) ||
                 (!falls_into(e, if_true) && successors[0]->frequency > successors[1]->frequency);
  comparison_jump(e, &comparison, on_true, on_true ? if_true : if_false);
  jump_unless_next(e, on_true ? if_false : if_true);
}

static void emit_stress_check(Emitter *e, SlowPath *slow) {
  if (!flags.StressDeoptimization) return;
  asm_move_imm(e->a, SCRATCH, (uintptr_t)&stress_countdown);
  asm_alu_imm(e->a, ALU_SUB, 0, at(SCRATCH, 0), 1);
  asm_jump(e->a, CC_SIGN, &slow->entry);
}

// A back edge's jump is also its poll, so polling adds no branch to a loop.
static void emit_jump(Emitter *e) {
  const Block *target = e->block->successors.items[0];
  BlockInfo *info = block_info(e, target);
  Moves moves = edge_moves(e, e->block, target);
  moves_emit(e, &moves);
  if (!is_back_edge(e->block, target) || !info->poll) {
    jump_unless_next(e, &info->label);
    return;
  }
  emit_stress_check(e, info->poll);
  asm_alu_imm(e->a, ALU_CMP, 0, THREAD_FIELD(poll), 0);
  asm_jump(e->a, CC_EQ, &info->label);
  asm_jump(e->a, CC_ALWAYS, &info->poll->entry);
}

// ---- Nodes

static void emit_guard(Emitter *e, const Node *node) {
  Comparison comparison = comparison_prepare(e, node);
  SlowPath *trap = trap_add(e, node);
  if (node->flags & MAY_FAULT) trap->fault_position = asm_position(e->a) + 1;
  comparison_jump(e, &comparison, false, &trap->entry);
  // A guard that follows a leaf call may resume before it only because the call then did nothing.
  if (node->inputs[0]->op != NODE_CALL_LEAF) emit_stress_check(e, trap);
}

static void emit_poll(Emitter *e, const Node *node) {
  SlowPath *poll = block_info(e, e->block)->poll = slow_path_add(e, node, SITE_POLL);
  asm_bind(e->a, &poll->resume);
}

static void emit_catch(Emitter *e, Node *node) {
  asm_move(e->a, define(e, node), THREAD_FIELD(exception));
  asm_store_imm(e->a, WIDE, THREAD_FIELD(exception), 0);
}

static void emit_mirror(Emitter *e, Node *node) {
  Reg cls = use(e, node->inputs[0]), mirror = define(e, node);
  asm_move(e->a, mirror, at(cls, offsetof(Class, mirror)));
  asm_move(e->a, mirror, at(mirror, 0));
}

static void emit_catching(Emitter *e) {
  vec_each (successor, &e->block->successors) edge_pass_registers(e, *successor);
  jump_unless_next(e, &block_info(e, e->block->successors.items[0])->label);
}

static void emit_node(Emitter *e, Node *node) {
  registers_begin_node(e, node);
  switch (node->op) {
  case NODE_PARAMETER: emit_parameter(e, node); break;
  case NODE_CATCH: emit_catch(e, node); break;
  case NODE_THREAD: asm_move(e->a, define(e, node), in_reg(THREAD_REG)); break;
  case NODE_FRAME: asm_move(e->a, define(e, node), in_reg(RSP)); break;
  case NODE_ADD ... NODE_BIT_CAST: emit_arithmetic(e, node); break;
  case NODE_MIRROR: emit_mirror(e, node); break;
  case NODE_COMPARE: emit_compare(e, node); break;
  case NODE_SELECT: emit_select(e, node); break;
  case NODE_BYTES_EQUAL ... NODE_BYTES_COMPARE: emit_string_operation(e, node); break;
  case NODE_VECTOR_LOOP: emit_vector_loop(e, node); break;
  case NODE_ADDRESS ... NODE_FENCE: emit_access(e, node); break;
  case NODE_NEW ... NODE_NEW_ARRAY: emit_allocation(e, node); break;
  case NODE_LOCK ... NODE_UNLOCK: emit_monitor(e, node); break;
  case NODE_SELECT_METHOD: emit_select_method(e, node); break;
  case NODE_CALL ... NODE_CALL_LEAF: emit_call(e, node); break;
  case NODE_POLL: emit_poll(e, node); break;
  case NODE_GUARD: emit_guard(e, node); break;
  case NODE_JUMP: emit_jump(e); break;
  case NODE_IF: emit_if(e, node); break;
  case NODE_SWITCH: emit_switch(e, node); break;
  case NODE_CATCHING: emit_catching(e); break;
  case NODE_RETURN: emit_return(e, node); break;
  case NODE_THROW: emit_throw(e, node); break;
  case NODE_TRAP: asm_jump(e->a, CC_ALWAYS, &trap_add(e, node)->entry); break;
  default: break;
  }
  if (asm_position(e->a) > MOST_CODE_BYTES) graph_abandon(e->graph, "too much code");
}

// An empty block that turns out to need no moves becomes another name for its target.
static bool bind_to_target(Emitter *e, const Block *block, bool is_fallen_into) {
  const Block *target = forwarded_to(block);
  if (!target || is_fallen_into || !block_info(e, target)->label.position || block_info(e, target)->poll)
    return false;
  if (edge_moves(e, block, target).count) return false;
  asm_bind_at(e->a, &block_info(e, block)->label, block_info(e, target)->label.position - 1);
  return true;
}

static void emit_block(Emitter *e, Block *block) {
  Label *label = &block_info(e, block)->label;
  bool is_fallen_into = e->fallen_into == label;
  registers_enter_block(e, block);
  if (bind_to_target(e, block, is_fallen_into)) return;
  if (block->is_header && !block->loop->has_inner && !block->is_cold) asm_align(e->a, LOOP_ALIGNMENT);
  asm_bind(e->a, label);
  each_node (node, block->first) {
    if (!(node->flags & FOLDED)) emit_node(e, node);
  }
  emit_node(e, block->end);
}

// There is one compiler thread, so one buffer does.
static Assembler reused_assembler(Graph *g) {
  static uint8_t *buffer;
  if (!buffer)
    buffer = memory_reserve(BUFFER_BYTES + BUFFER_BYTES / SHORTEST_CALL_BYTES * sizeof(Relocation));
  if (!buffer) graph_abandon(g, "no memory");
  return (Assembler){buffer, buffer, (Relocation *)(buffer + BUFFER_BYTES), 0};
}

void graph_emit(Graph *g, MachineCode *out) {
  out->assembler = reused_assembler(g);
  list_push(g->arena, &out->objects, NULL);
  list_push(g->arena, &out->numbers, NO_VALUE);
  Emitter e = {.graph = g, .out = out, .a = &out->assembler, .processor = processor_features()};
  e.slow_paths_end = &e.slow_paths;
  liveness_analyse(&e);
  emit_prologue(&e);
  for (Block *block = g->blocks.items[0]; block; block = block_after(&e, block)) emit_block(&e, block);
  slow_paths_emit(&e);
  constants_emit_pool(&e);
  settle_frame_size(&e);
}
