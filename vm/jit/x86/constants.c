// Constants never keep a register: they are immediates, or are read from a pool after the code or from a
// cell.
#include "vm/heap/cells.h"
#include "vm/jit/x86/emitter.h"

Operand pooled_number(Emitter *e, uint64_t bits) {
  PooledNumber *number = e->pool;
  while (number && number->bits != bits) number = number->next;
  if (!number) {
    number = arena_new(e->graph->arena, PooledNumber);
    *number = (PooledNumber){.next = e->pool, .bits = bits};
    e->pool = number;
  }
  return at_label(&number->label);
}

void constants_emit_pool(Emitter *e) {
  if (e->pool) asm_align(e->a, sizeof e->pool->bits);
  for (PooledNumber *number = e->pool; number; number = number->next) {
    asm_bind(e->a, &number->label);
    asm_int64(e->a, number->bits);
  }
}

Location constant_location(Emitter *e, Node *constant) {
  MachineCode *out = e->out;
  ValueInfo *info = info_of(e, constant);
  bool is_object = constant->type == TYPE_REF;
  if (!info->word && !node_is_zero(constant)) {
    uint32_t index = is_object ? out->objects.count : out->numbers.count;
    if (index == MOST_LOCATIONS) graph_abandon(e->graph, "too many constants");
    info->word = (uint16_t)index;
    if (is_object)
      list_push(e->graph->arena, &out->objects, cell_new_weak(constant->constant.ref));
    else
      list_push(e->graph->arena, &out->numbers, constant->constant);
  }
  return location_make(is_object ? IN_OBJECTS : IN_NUMBERS, info->word);
}

static intptr_t cell_address(Emitter *e, Node *object) {
  uint32_t index = location_number(constant_location(e, object));
  return (intptr_t)e->out->objects.items[index];
}

bool constant_in_memory(Emitter *e, Node *constant, Operand *place) {
  if (constant->type != TYPE_REF)
    *place = pooled_number(e, constant->constant.bits);
  else if (!node_is_zero(constant) && fits_int32(cell_address(e, constant)))
    *place = at(NO_REG, cell_address(e, constant));
  else
    return false;
  return true;
}

void load_value(Emitter *e, Reg to, Node *value) {
  Operand place;
  if (!node_is_constant(value)) {
    asm_move(e->a, to, current_place(e, value));
  } else if (reg_is_xmm(to) && node_is_zero(value)) {
    asm_op(e->a, X_XORPS, to, in_reg(to));
  } else if (!reg_is_xmm(to) && (value->type != TYPE_REF || node_is_zero(value))) {
    asm_move_imm(e->a, to, value->constant.bits);
  } else if (constant_in_memory(e, value, &place)) {
    asm_move(e->a, to, place);
  } else {
    asm_move_imm(e->a, to, (uint64_t)cell_address(e, value));
    asm_move(e->a, to, at(to, 0));
  }
}

void store_constant(Emitter *e, Operand to, Node *constant) {
  if (fits_int32(constant->constant.j) && (constant->type != TYPE_REF || node_is_zero(constant))) {
    asm_store_imm(e->a, WIDE, to, constant->constant.j);
    return;
  }
  load_value(e, SCRATCH, constant);
  asm_spill(e->a, to, SCRATCH);
}
