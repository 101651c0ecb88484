#include "vm/debug/core/sites.h"

#include "vm/classes/pool.h"

uint8_t site_event_kind(Opcode op) {
  if (op == OP_GETFIELD || op == OP_GETSTATIC) return JDWP_EVENT_FIELD_ACCESS;
  if (op == OP_PUTFIELD || op == OP_PUTSTATIC) return JDWP_EVENT_FIELD_MODIFICATION;
  if (op >= OP_IALOAD && op <= OP_SALOAD) return JDWP_EVENT_ELEMENT_ACCESS;
  if (op >= OP_IASTORE && op <= OP_SASTORE) return JDWP_EVENT_ELEMENT_MODIFICATION;
  return opcode_is_return(op) ? JDWP_EVENT_METHOD_EXIT : 0;
}

bool site_loops_to_start(const Method *method, const Bytecode *instruction) {
  if (!opcode_is_branch(instruction->op) && !opcode_is_switch(instruction->op)) return false;
  BciList successors = {0};
  instruction_successors(method, instruction, &successors);
  bool loops = false;
  vec_each (bci, &successors) loops |= *bci == 0;
  vec_destroy(&successors);
  return loops;
}

// To tell an entry from a jump to the start, such jumps are trapped too, and so is wherever else they lead.
static void trap_entry(Thread *t, TrapSet *traps, Method *method) {
  BciList sites = {0};
  each_instruction (instruction, method) {
    bool loops = site_loops_to_start(method, &instruction);
    if (loops) instruction_successors(method, &instruction, &sites);
    if (loops || instruction.bci == 0) vec_push(&sites, instruction.bci);
  }
  vec_each (bci, &sites) trap_set_add(t, traps, (Location){method, *bci});
  vec_destroy(&sites);
}

// Which class's field is meant shows only when the instruction runs.
static bool names_field(const Method *method, const Bytecode *instruction, const Field *field) {
  return pool_member_name(method->pool, instruction->index) == field->name &&
         pool_member_descriptor(method->pool, instruction->index) == field->descriptor;
}

static bool handles_elements_of(Opcode op, const Object *array) {
  if (!array) return false;
  BasicType type = object_class(array)->element_type;
  BasicType handled = (BasicType) "IJFDLBCS"[op - (op >= OP_IASTORE ? OP_IASTORE : OP_IALOAD)];
  return handled == (type == TYPE_BOOLEAN ? TYPE_BYTE : type);
}

void sites_trap(Thread *t, TrapSet *traps, uint8_t kind, const Filters *filters, Method *method) {
  if (kind == JDWP_EVENT_METHOD_ENTRY) {
    trap_entry(t, traps, method);
    return;
  }
  const Filter *field = filters_find(filters, JDWP_MODIFIER_FIELD_ONLY);
  const Filter *element = filters_find(filters, JDWP_MODIFIER_ELEMENT_ONLY);
  each_instruction (instruction, method) {
    if (site_event_kind(instruction.op) != kind) continue;
    if (field && !names_field(method, &instruction, field->field)) continue;
    if (element && !handles_elements_of(instruction.op, *element->object)) continue;
    trap_set_add(t, traps, (Location){method, instruction.bci});
  }
}
