// Which value is in which register, as the scan moves through a block.
#include "vm/jit/x86/emitter.h"

static void hold(Emitter *e, Reg reg, Node *value, bool dirty) {
  Registers *registers = &e->registers;
  registers->holder[reg] = value;
  registers->used |= reg_bit(reg);
  registers->dirty = dirty ? registers->dirty | reg_bit(reg) : registers->dirty & ~reg_bit(reg);
  e->death[reg] = last_use_of(e, value);
  info_of(e, value)->reg = reg;
}

void registers_forget(Emitter *e, uint32_t set) {
  Registers *registers = &e->registers;
  each_bit (reg, set & registers->used) info_of(e, registers->holder[reg])->reg = NO_REG;
  registers->used &= ~set;
  registers->dirty &= ~set;
}

void registers_enter_block(Emitter *e, Block *block) {
  const BlockInfo *info = block_info(e, block);
  registers_forget(e, e->registers.used);
  e->block = block;
  e->position = info->start;
  e->described_state = NULL;
  e->new_references.count = 0;
  for (const Death *death = info->deaths; death; death = death->next)
    info_of(e, death->value)->last_use = death->position;
  each_bit (reg, info->entry->used) hold(e, reg, info->entry->holder[reg], info->entry->dirty & reg_bit(reg));
  each_node (phi, block->phis) {
    if (phi->type == TYPE_REF) list_push(e->graph->arena, &e->new_references, phi);
  }
}

// The registers whose values are last used before this position.
static uint32_t dead_before(const Emitter *e, uint32_t position) {
  uint32_t dead = 0;
  each_bit (reg, e->registers.used) dead |= (uint32_t)(e->death[reg] < position) << reg;
  return dead;
}

void registers_begin_node(Emitter *e, const Node *node) {
  e->position = info_of(e, node)->position;
  e->pinned = 0;
  registers_forget(e, dead_before(e, e->position));
}

// Values whose lives do not overlap share a word.
Operand spill_place(Emitter *e, const Node *value) {
  ValueInfo *info = info_of(e, value);
  if (!info->word) {
    uint32_t index = 0;
    while (index < e->word_ends.count && e->word_ends.items[index] >= info->start) index++;
    if (index == e->word_ends.count) list_push(e->graph->arena, &e->word_ends, 0);
    e->word_ends.items[index] = info->end;
    info->word = (uint16_t)(e->first_spill_word + index);
  }
  return frame_word(info->word);
}

Operand current_place(Emitter *e, const Node *value) {
  Reg reg = info_of(e, value)->reg;
  return reg == NO_REG ? spill_place(e, value) : in_reg(reg);
}

static void store_if_dirty(Emitter *e, Reg reg) {
  if (!(e->registers.dirty & reg_bit(reg))) return;
  asm_spill(e->a, spill_place(e, e->registers.holder[reg]), reg);
  e->registers.dirty &= ~reg_bit(reg);
}

void registers_save(Emitter *e, uint32_t set) {
  each_bit (reg, set & e->registers.dirty & ~dead_before(e, e->position + 1)) store_if_dirty(e, reg);
  e->described_state = NULL;
}

static void evict(Emitter *e, Reg reg) {
  store_if_dirty(e, reg);
  registers_forget(e, reg_bit(reg));
  e->described_state = NULL;
}

// The one whose value is needed last; of two that are not needed, one that is already stored.
static Reg choose_victim(const Emitter *e, uint32_t candidates) {
  Reg victim = NO_REG;
  uint64_t best = 0;
  each_bit (reg, candidates) {
    uint64_t distance = distance_to_use(e, e->registers.holder[reg], e->block, e->position);
    uint64_t score = 2 * distance + 1 + !(e->registers.dirty & reg_bit(reg));
    if (score <= best) continue;
    best = score;
    victim = reg;
  }
  return victim;
}

Reg preference_of(const Emitter *e, const Node *value) {
  const ValueInfo *info = info_of(e, value);
  return info->phi && info_of(e, info->phi)->preferred != NO_REG ? info_of(e, info->phi)->preferred
                                                                 : info->preferred;
}

static Reg allocate(Emitter *e, BasicType type, Reg preferred) {
  uint32_t candidates = allocatable_for(type) & ~e->pinned, free = candidates & ~e->registers.used;
  Reg reg = preferred != NO_REG && (free & reg_bit(preferred)) ? preferred
            : free                                             ? __builtin_ctz(free)
                                                               : choose_victim(e, candidates);
  if (!free) evict(e, reg);
  e->pinned |= reg_bit(reg);
  return reg;
}

Reg temporary(Emitter *e, BasicType type) { return allocate(e, type, NO_REG); }

void claim(Emitter *e, Reg reg) {
  e->pinned |= reg_bit(reg);
  if (!(e->registers.used & reg_bit(reg))) return;
  uint32_t free =
      ALLOCATABLE_INTEGERS & ~(e->pinned | e->registers.used | reg_bit(RAX) | reg_bit(RDX) | reg_bit(R10));
  if (!free) {
    evict(e, reg);
    return;
  }
  Node *value = e->registers.holder[reg];
  bool dirty = e->registers.dirty & reg_bit(reg);
  registers_forget(e, reg_bit(reg));
  hold(e, __builtin_ctz(free), value, dirty);
  asm_move(e->a, info_of(e, value)->reg, in_reg(reg));
  e->described_state = NULL;
}

Reg use(Emitter *e, Node *value) {
  if (node_is_constant(value)) {
    Reg reg = temporary(e, value->type);
    load_value(e, reg, value);
    return reg;
  }
  ValueInfo *info = info_of(e, value);
  if (info->reg == NO_REG) {
    Reg reg = allocate(e, value->type, preference_of(e, value));
    load_value(e, reg, value);
    hold(e, reg, value, false);
  }
  e->pinned |= reg_bit(info->reg);
  return info->reg;
}

Operand use_any(Emitter *e, Node *value) {
  Operand place;
  if (value->flags & FOLDED) return access_address(e, value);
  if (node_is_constant(value)) return constant_in_memory(e, value, &place) ? place : in_reg(use(e, value));
  return info_of(e, value)->reg == NO_REG ? spill_place(e, value) : in_reg(use(e, value));
}

bool dies_here(const Emitter *e, const Node *value) {
  Reg reg = node_is_constant(value) ? NO_REG : info_of(e, value)->reg;
  return reg != NO_REG && e->death[reg] <= e->position;
}

void define_in(Emitter *e, Node *node, Reg reg) {
  registers_forget(e, reg_bit(reg));
  hold(e, reg, node, true);
  e->pinned |= reg_bit(reg);
  if (node->type == TYPE_REF) list_push(e->graph->arena, &e->new_references, node);
}

Reg define_fresh(Emitter *e, Node *node) {
  Reg reg = allocate(e, node->type, preference_of(e, node));
  define_in(e, node, reg);
  return reg;
}

Reg define(Emitter *e, Node *node) {
  uint32_t dying = dead_before(e, e->position + 1);
  registers_forget(e, dying);
  e->pinned &= e->registers.used;
  return define_fresh(e, node);
}

Reg define_from(Emitter *e, Node *node, Node *source) {
  if (dies_here(e, source)) {
    Reg reg = info_of(e, source)->reg;
    define_in(e, node, reg);
    return reg;
  }
  if (!node_is_constant(source) && info_of(e, source)->reg != NO_REG) use(e, source);
  Reg reg = define_fresh(e, node);
  load_value(e, reg, source);
  return reg;
}
