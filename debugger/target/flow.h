// Control flow in a method's bytecode. It tells stepping where a line can be left, and gives local variables
// their types when the class has no table of them.
//
// JDWP does not reveal exception tables. A handler is recognised as an instruction that nothing else leads
// to, which holds for what compilers emit.
#pragma once

#include "common/opcodes.h"
#include "debugger/target/methods.h"

typedef VEC(uint32_t) Bcis;

bool flow_decode(Location location, Bytecode *instruction);
// Steps through a method, starting from a zeroed instruction.
bool flow_next(Method *method, Bytecode *instruction);
// Each appends to `out`.
void flow_successors(const Bytecode *instruction, Bcis *out);
void flow_handlers(Method *method, Bcis *out);
void flow_returns(Method *method, Bcis *out);
bool flow_has_loop(Method *method);

// Visits each instruction reachable from `pending`, which it consumes, once. The visitor returns whether to
// go on past an instruction.
void flow_walk(Method *method, Bcis *pending, bool (*visit)(void *context, const Bytecode *instruction),
               void *context);

// Of a line's entries in the line table, which it consumes, appends those where execution of the line begins.
// A `for` header's update or the tail of a statement that spans lines does not count, but each copy of a
// `finally` block does.
void flow_line_starts(Method *method, Bcis entries, Bcis *out);

// The arguments and local variables that hold values at a location, in slot order and without `this`. If the
// class has no names for them they are called arg0, arg1, ... and by slot: slot3, slot4, ...
Variables flow_variables_at(Location location, Arena *arena);
