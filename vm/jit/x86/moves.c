// Getting values from where they are to where a call or a successor block wants them.
#include "vm/jit/x86/emitter.h"

// A loop leaves this many registers of each kind to the values that it computes.
enum { SPARE_REGISTERS = 3 };

// ---- Parallel moves

static bool same_place(Operand a, Operand b) {
  return a.in_memory == b.in_memory && a.base == b.base && a.offset == b.offset;
}

void moves_add(Emitter *e, Moves *moves, Operand to, Node *value) {
  Move move = {.to = to, .from.base = NO_REG, .constant = node_is_constant(value) ? value : NULL};
  if (!move.constant) move.from = current_place(e, value);
  if (!same_place(move.to, move.from)) list_push(e->graph->arena, moves, move);
}

static void emit_move(Emitter *e, Operand to, Operand from) {
  if (!to.in_memory) {
    asm_move(e->a, to.base, from);
    return;
  }
  if (from.in_memory) asm_move(e->a, XMM_SCRATCH, from);
  asm_spill(e->a, to, from.in_memory ? XMM_SCRATCH : from.base);
}

static bool is_read(const Moves *moves, Operand place) {
  vec_each (move, moves) {
    if (same_place(move->from, place)) return true;
  }
  return false;
}

// Emits the moves whose targets nothing reads any more. Returns one that still has to wait, or NULL.
static const Move *emit_unblocked(Emitter *e, Moves *moves) {
  const Move *waiting;
  bool progress;
  do {
    waiting = NULL;
    progress = false;
    vec_each (move, moves) {
      if (move->from.base == NO_REG) continue;
      if (is_read(moves, move->to)) {
        waiting = move;
        continue;
      }
      emit_move(e, move->to, move->from);
      move->from = in_reg(NO_REG);
      progress = true;
    }
  } while (waiting && progress);
  return waiting;
}

void moves_emit(Emitter *e, Moves *moves) {
  for (const Move *in_cycle; (in_cycle = emit_unblocked(e, moves));) {
    asm_move(e->a, SCRATCH, in_cycle->to);
    vec_each (move, moves) {
      if (same_place(move->from, in_cycle->to)) move->from = in_reg(SCRATCH);
    }
  }
  vec_each (move, moves) {
    if (move->constant && move->to.in_memory)
      store_constant(e, move->to, move->constant);
    else if (move->constant)
      load_value(e, move->to.base, move->constant);
  }
}

// ---- Choosing the registers at the start of a block

static bool is_phi_of(const Node *value, const Block *block) {
  return value->op == NODE_PHI && value->block == block;
}

static void assign(Registers *registers, Reg reg, Node *value, bool dirty) {
  registers->holder[reg] = value;
  registers->used |= reg_bit(reg);
  if (dirty) registers->dirty |= reg_bit(reg);
}

static Reg register_of(const Emitter *e, const Node *value) {
  return node_is_constant(value) ? NO_REG : info_of(e, value)->reg;
}

static bool is_free(const Registers *registers, Reg reg) {
  return reg != NO_REG && !(registers->used & reg_bit(reg));
}

static Registers *keep_live_registers(Emitter *e, const Block *to) {
  Registers *entry = arena_new(e->graph->arena, Registers);
  const BlockInfo *info = block_info(e, to);
  each_bit (reg, e->registers.used) {
    Node *value = e->registers.holder[reg];
    bool dirty = e->registers.dirty & reg_bit(reg);
    if (!bits_has(info->live_in, info_of(e, value)->bit)) continue;
    // Other predecessors should not have to load what nothing wants in a register.
    if (dirty || to->predecessors.count == 1 || distance_to_use(e, value, to, info->start) != NEVER)
      assign(entry, reg, value, dirty);
  }
  return entry;
}

void edge_pass_registers(Emitter *e, const Block *to) {
  block_info(e, to)->entry = keep_live_registers(e, to);
}

static void assign_any(Emitter *e, Registers *entry, Node *value, bool dirty) {
  uint32_t free = allocatable_for(value->type) & ~entry->used;
  Reg preferred = preference_of(e, value);
  bool fits = is_free(entry, preferred) && (free & reg_bit(preferred));
  if (free) assign(entry, fits ? preferred : __builtin_ctz(free), value, dirty);
}

static bool has_register(const Registers *registers, const Node *value) {
  each_bit (reg, registers->used) {
    if (registers->holder[reg] == value) return true;
  }
  return false;
}

static Registers *choose_for_merge(Emitter *e, const Block *to, uint32_t index) {
  Registers *entry = keep_live_registers(e, to);
  each_node (phi, to->phis) {
    Reg reg = register_of(e, phi->inputs[index]);
    if (is_free(entry, reg)) assign(entry, reg, phi, true);
  }
  each_node (phi, to->phis) {
    if (!has_register(entry, phi)) assign_any(e, entry, phi, true);
  }
  return entry;
}

typedef struct Candidate {
  Node *value, *source;
  float weight;
} Candidate;
typedef LIST(Candidate) Candidates;

// Keeps the list sorted by how often the loop uses each value.
static void add_candidate(Emitter *e, Candidates *candidates, const Loop *loop, Node *value, Node *source) {
  float weight = 0;
  for (const Use *use = info_of(e, value)->uses; use && use->position <= block_info(e, loop->last)->end;
       use = use->next)
    if (use->position >= block_info(e, loop->header)->start) weight += use->frequency;
  if (weight == 0) return;
  Candidate candidate = {value, source, value == source ? weight : 2 * weight};
  list_push(e->graph->arena, candidates, candidate);
  Candidate *at = &vec_last(candidates);
  for (; at > candidates->items && at[-1].weight < candidate.weight; at--) at[0] = at[-1];
  *at = candidate;
}

// Those of one kind that get a register. Returns whether there was room to spare.
static bool choose_candidates(Emitter *e, const Loop *loop, BasicType kind, Candidates *candidates) {
  const BlockInfo *info = block_info(e, loop->header);
  each_node (phi, loop->header->phis) {
    if (allocatable_for(phi->type) == allocatable_for(kind))
      add_candidate(e, candidates, loop, phi, phi->inputs[0]);
  }
  for (uint32_t word = 0; word < e->live_words; word++)
    each_bit (bit, info->live_in[word]) {
      Node *value = e->by_bit[(size_t)word * 64 + bit];
      if (allocatable_for(value->type) == allocatable_for(kind))
        add_candidate(e, candidates, loop, value, value);
    }
  uint32_t room = (uint32_t)__builtin_popcount(allocatable_for(kind)) - SPARE_REGISTERS;
  candidates->count = MIN(candidates->count, room);
  return candidates->count + SPARE_REGISTERS <= room;
}

// Values that the loop does not use stay in their registers while there are plenty.
static void keep_bystanders(Emitter *e, const Block *header, BasicType kind, Registers *entry) {
  each_bit (reg, e->registers.used & allocatable_for(kind) & ~entry->used) {
    Node *value = e->registers.holder[reg];
    if (__builtin_popcount(allocatable_for(kind) & ~entry->used) <= 2 * SPARE_REGISTERS - 1) return;
    if (bits_has(block_info(e, header)->live_in, info_of(e, value)->bit) && !has_register(entry, value))
      assign(entry, reg, value, e->registers.dirty & reg_bit(reg));
  }
}

// If the loop may take an unchanging value's register away, the value is stored before the loop, not in it.
static void choose_for_loop(Emitter *e, const Loop *loop, BasicType kind, Registers *entry) {
  Candidates candidates = {0};
  bool undisturbed = choose_candidates(e, loop, kind, &candidates) && !loop->has_inner &&
                     block_info(e, loop->header)->calls == 0;
  vec_each (candidate, &candidates) {
    Reg reg = register_of(e, candidate->source);
    if (!is_free(entry, reg)) continue;
    bool changes = candidate->value != candidate->source;
    assign(entry, reg, candidate->value, changes || (undisturbed && (e->registers.dirty & reg_bit(reg))));
  }
  vec_each (candidate, &candidates) {
    if (!has_register(entry, candidate->value))
      assign_any(e, entry, candidate->value, candidate->value != candidate->source);
  }
  if (undisturbed) keep_bystanders(e, loop->header, kind, entry);
}

static Registers *choose_entry(Emitter *e, const Block *to, uint32_t index) {
  if (!to->is_header) return choose_for_merge(e, to, index);
  Registers *entry = arena_new(e->graph->arena, Registers);
  if (block_info(e, to)->calls >= 0.5F * to->frequency) return entry;
  choose_for_loop(e, to->loop, TYPE_INT, entry);
  choose_for_loop(e, to->loop, TYPE_DOUBLE, entry);
  return entry;
}

Moves edge_moves(Emitter *e, const Block *from, const Block *to) {
  BlockInfo *info = block_info(e, to);
  uint32_t index = block_predecessor_index(to, from);
  if (!info->entry) info->entry = choose_entry(e, to, index);
  const Registers *entry = info->entry;
  Moves moves = {0};
  uint32_t may_stay_dirty = 0;
  each_bit (reg, entry->used) {
    Node *value = entry->holder[reg];
    bool is_phi = is_phi_of(value, to);
    moves_add(e, &moves, in_reg(reg), is_phi ? value->inputs[index] : value);
    if (is_phi)
      info_of(e, value)->preferred = reg;
    else if ((entry->dirty & reg_bit(reg)) && info_of(e, value)->reg != NO_REG)
      may_stay_dirty |= reg_bit(info_of(e, value)->reg);
  }
  each_bit (reg, e->registers.dirty & ~may_stay_dirty) {
    Node *value = e->registers.holder[reg];
    if (bits_has(info->live_in, info_of(e, value)->bit)) moves_add(e, &moves, spill_place(e, value), value);
  }
  each_node (phi, to->phis) {
    if (!has_register(entry, phi)) moves_add(e, &moves, spill_place(e, phi), phi->inputs[index]);
  }
  return moves;
}
