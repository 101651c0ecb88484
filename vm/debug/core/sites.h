// Finds the instructions at which method, field and element events can happen.
#pragma once

#include "vm/debug/core/filters.h"
#include "vm/debug/core/traps.h"

// Leaf. The kind of field, element or method-exit event that the instruction causes, or 0.
uint8_t site_event_kind(Opcode op);
// Leaf. Whether the instruction is a branch or switch that can go to the method's first instruction.
bool site_loops_to_start(const Method *method, const Bytecode *instruction);

// With the world stopped. Traps the method's instructions that a request of this kind needs to see.
void sites_trap(Thread *t, TrapSet *traps, uint8_t kind, const Filters *filters, Method *method);
