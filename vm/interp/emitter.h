// The translator's output, and its picture of the operand stack. Loads and constants emit nothing: the stack
// only notes where each operand is, and the instruction that consumes it reads it from there.
#pragma once

#include "common/opcodes.h"
#include "common/vec.h"
#include "vm/interp/code.h"

typedef enum __attribute__((packed)) OperandKind {
  OPERAND_PRIMITIVE,
  OPERAND_REFERENCE,
  OPERAND_FILLER, // The second slot of a long or double.
} OperandKind;

// The value lies in `slot`: a local, its own place on the stack (its home), or that of a copy lower down.
typedef struct Operand {
  Value constant;
  uint32_t slot;
  OperandKind kind;
  bool is_constant;
} Operand;

typedef struct StopObserver {
  // The frame's state before the instruction at `unit`, which is also that before the bytecode at `bci`.
  void (*stop)(struct StopObserver *self, uint32_t unit, uint32_t bci, const Operand *stack, uint32_t depth);
} StopObserver;

typedef struct Emitter {
  const Method *method;
  bool exact, logged;
  StopObserver *observer;
  VEC(Insn) insns;
  VEC(uint16_t) bcis;
  const uint8_t *is_target; // For each bci: whether control can arrive other than from the bytecode before.

  Bytecode in;       // The bytecode being translated.
  uint32_t next_bci; // Beyond it, and beyond any that were fused with it.
  Operand *stack;
  uint32_t depth, stack_base;
  uint32_t highest_slot;
  bool loop_is_logged; // By the LOG_IINC_LOOP just emitted.
  Bytecode stored; // In logged code: the store or iinc whose new value is yet to be logged, or else a nop.
} Emitter;

// Returns the unit's index.
static inline uint32_t emit(Emitter *e, Insn unit) {
  vec_push(&e->insns, unit);
  vec_push(&e->bcis, e->in.bci);
  return (uint32_t)e->insns.count - 1;
}

// Comes just before an instruction that may throw or reach a safepoint, while its operands are still on the
// stack.
static inline void emit_stop(Emitter *e) {
  if (e->observer) e->observer->stop(e->observer, e->insns.count, e->in.bci, e->stack, e->depth);
}

static inline uint32_t home_of(const Emitter *e, uint32_t position) { return e->stack_base + position; }
// The operand with `above` slots over it.
static inline Operand *operand_at(const Emitter *e, uint32_t above) {
  return &e->stack[e->depth - 1 - above];
}

// Decodes the bytecode after the current one, if it may be fused with it.
bool peek_fusable(const Emitter *e, uint32_t bci, Bytecode *next);

void push_slot(Emitter *e, BasicType type, uint32_t slot);
void push_constant(Emitter *e, BasicType type, Value constant);
// Returns a slot that holds the operand with `above` slots over it; a constant is first put in its home.
uint32_t operand_slot(Emitter *e, uint32_t above);
// Puts the operand at this position, or all below `count`, in its home.
void operand_settle(Emitter *e, uint32_t position);
void operands_settle(Emitter *e, uint32_t count);
// Pops an instruction's operands, pushes its result, and returns the slot to write that to: a local, if a
// store to one comes next.
uint32_t result_slot(Emitter *e, uint32_t popped_slots, BasicType type);

// The bytecodes that only move values: stores, iinc, and the pops, dups and swap.
void emit_store(Emitter *e, BasicType type);
void emit_increment(Emitter *e);
void emit_shuffle(Emitter *e);
// Comes after each bytecode.
void emit_log_of_store(Emitter *e);
// In a method with subroutines, records whether a local now holds a reference.
void emit_tag(Emitter *e, uint32_t local, bool is_reference);

// The type for a letter of the opcode table.
static inline BasicType type_of_effect(char letter) { return letter == 'A' ? TYPE_REF : (BasicType)letter; }

// Every bytecode that goes straight on to the next (operations.c).
void emit_operation(Emitter *e);
