#include "vm/jdk/lang/origins.h"

typedef struct Analysis {
  Arena *arena;
  const Method *method;
  Origins **states;
  bool found_behind; // A backward branch reached an instruction for the first time.
} Analysis;

static uint32_t effect_slots(const char *types) {
  uint32_t slots = 0;
  while (types && *types) slots += type_slots((BasicType)*types++);
  return slots;
}

static uint32_t field_slots(const Method *method, const Bytecode *instruction) {
  return type_slots(type_of_descriptor(pool_member_descriptor(method->pool, instruction->index)->text));
}

uint32_t instruction_popped_slots(const Method *method, const Bytecode *instruction) {
  const char *return_type;
  switch (instruction->op) {
  case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
    return invoke_argument_slots(method->pool, instruction, &return_type);
  case OP_POP:
  case OP_GETFIELD: return 1;
  case OP_POP2: return 2;
  case OP_PUTSTATIC: return field_slots(method, instruction);
  case OP_PUTFIELD: return field_slots(method, instruction) + 1;
  case OP_MULTIANEWARRAY: return instruction->value;
  default: return effect_slots(opcode_table[instruction->op].pops);
  }
}

static uint32_t pushed_slots(const Method *method, const Bytecode *instruction) {
  const char *return_type;
  switch (instruction->op) {
  case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
    invoke_argument_slots(method->pool, instruction, &return_type);
    return type_slots(type_of_descriptor(return_type));
  case OP_GETFIELD:
  case OP_GETSTATIC: return field_slots(method, instruction);
  case OP_LDC: return type_slots(pool_constant_type(method->pool, instruction->index));
  case OP_MULTIANEWARRAY:
  case OP_JSR: return 1;
  default: return effect_slots(opcode_table[instruction->op].pushes);
  }
}

// Copies the top `count` slots to below the `skipped` slots under them.
static void duplicate(Origins *state, uint32_t count, uint32_t skipped) {
  if (state->depth < count + skipped) return;
  int32_t *start = state->bcis + state->depth - count - skipped;
  memmove(start + count, start, (count + skipped) * sizeof *start);
  memcpy(start, start + count + skipped, count * sizeof *start);
  state->depth += count;
}

static void execute(const Method *method, const Bytecode *instruction, Origins *state) {
  Opcode op = instruction->op;
  if (op >= OP_DUP && op <= OP_DUP2_X2) {
    duplicate(state, 1 + (op - OP_DUP) / 3, (op - OP_DUP) % 3);
  } else if (op == OP_SWAP && state->depth >= 2) {
    duplicate(state, 1, 1);
    state->depth--;
  } else if (op != OP_CHECKCAST) {
    uint32_t popped = instruction_popped_slots(method, instruction);
    for (uint32_t i = 0; (opcode_table[op].flags & OPF_STORES) && i < popped; i++)
      if (instruction->index + i < 64) state->written_locals |= (uint64_t)1 << (instruction->index + i);
    state->depth -= MIN(popped, state->depth);
    for (uint32_t i = pushed_slots(method, instruction); i > 0; i--)
      state->bcis[state->depth++] = (int32_t)instruction->bci;
  }
}

static size_t state_bytes(uint32_t depth) { return sizeof(Origins) + depth * sizeof(int32_t); }

static void flow(Analysis *analysis, const Origins *state, uint32_t from, uint32_t to) {
  if (to >= analysis->method->code_length) return;
  Origins *known_state = analysis->states[to];
  if (!known_state) {
    analysis->states[to] = arena_copy(analysis->arena, state, state_bytes(state->depth));
    analysis->found_behind |= to <= from;
    return;
  }
  known_state->written_locals |= state->written_locals;
  for (uint32_t i = 0; i < MIN(state->depth, known_state->depth); i++)
    if (known_state->bcis[i] != state->bcis[i]) known_state->bcis[i] = NO_ORIGIN;
}

static void flow_onwards(Analysis *analysis, const Bytecode *instruction, Origins *state) {
  Opcode op = instruction->op;
  uint32_t bci = instruction->bci;
  if (opcode_is_branch(op) || opcode_is_switch(op)) flow(analysis, state, bci, instruction->target);
  for (uint32_t i = 0; opcode_is_switch(op) && i < instruction->case_count; i++)
    flow(analysis, state, bci, bytecode_case_target(instruction, i));
  if (op == OP_JSR) state->depth--;
  if (!(opcode_table[op].flags & OPF_ENDS)) flow(analysis, state, bci, bci + instruction->length);
}

Origins **origins_analyze(Arena *arena, const Method *method) {
  enum { MOST_PUSHED = 2, MAX_SLOTS_KEPT = 1 << 24 };
  Analysis analysis = {arena, method, arena_array(arena, Origins *, method->code_length), true};
  if ((size_t)method->code_length * method->max_stack > MAX_SLOTS_KEPT) return analysis.states;

  Origins *state = arena_alloc(arena, state_bytes(method->max_stack + 1 + MOST_PUSHED));
  flow(&analysis, state, 0, 0);
  state->bcis[state->depth++] = NO_ORIGIN;
  for (uint32_t i = 0; i < method->handler_count; i++)
    flow(&analysis, state, 0, method->handlers[i].handler_bci);

  while (analysis.found_behind) {
    analysis.found_behind = false;
    Bytecode instruction;
    for (uint32_t bci = 0;
         bci < method->code_length && bytecode_decode(method->code, method->code_length, bci, &instruction);
         bci += instruction.length) {
      const Origins *before = analysis.states[bci];
      if (!before || before->depth > method->max_stack) continue;
      memcpy(state, before, state_bytes(before->depth));
      execute(method, &instruction, state);
      flow_onwards(&analysis, &instruction, state);
    }
  }
  return analysis.states;
}
