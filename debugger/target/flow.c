#include "debugger/target/flow.h"

#include "common/text.h"

// Kotlin marks inlined code by variables whose names start so.
#define KOTLIN_MARKER "$i$"

// What is known of a slot at an instruction, apart from the letter of its type.
enum { SLOT_UNREACHED = 0, SLOT_EMPTY = '-' };

bool flow_decode(Location location, Bytecode *instruction) {
  const Code *code = method_code(location.method);
  return bytecode_decode(code->items, code->count, location.bci, instruction);
}

bool flow_next(Method *method, Bytecode *instruction) {
  return flow_decode((Location){method, instruction->bci + instruction->length}, instruction);
}

void flow_successors(const Bytecode *instruction, Bcis *out) {
  if (!(opcode_table[instruction->op].flags & OPF_ENDS))
    vec_push(out, instruction->bci + instruction->length);
  if (opcode_is_branch(instruction->op) || opcode_is_switch(instruction->op))
    vec_push(out, instruction->target);
  for (uint32_t i = 0; i < instruction->case_count; i++) vec_push(out, bytecode_case_target(instruction, i));
}

void flow_handlers(Method *method, Bcis *out) {
  size_t length = method_code(method)->count;
  bool *led_to = xcalloc(length + 1, sizeof *led_to);
  Bcis successors = {0};
  for (Bytecode instruction = {0}; flow_next(method, &instruction);)
    flow_successors(&instruction, &successors);
  vec_each (bci, &successors)
    if (*bci < length) led_to[*bci] = true;
  for (Bytecode instruction = {0}; flow_next(method, &instruction);)
    if (instruction.bci && !led_to[instruction.bci]) vec_push(out, instruction.bci);
  vec_destroy(&successors);
  free(led_to);
}

void flow_returns(Method *method, Bcis *out) {
  for (Bytecode instruction = {0}; flow_next(method, &instruction);)
    if (opcode_is_return(instruction.op)) vec_push(out, instruction.bci);
}

bool flow_has_loop(Method *method) {
  for (Bytecode instruction = {0}; flow_next(method, &instruction);)
    if (opcode_is_branch(instruction.op) && (uint32_t)instruction.target <= instruction.bci) return true;
  return false;
}

void flow_walk(Method *method, Bcis *pending, bool (*visit)(void *context, const Bytecode *instruction),
               void *context) {
  bool *seen = xcalloc(method_code(method)->count + 1, sizeof *seen);
  while (pending->count) {
    Bytecode instruction;
    if (!flow_decode((Location){method, vec_pop(pending)}, &instruction) || seen[instruction.bci]) continue;
    seen[instruction.bci] = true;
    if (visit(context, &instruction)) flow_successors(&instruction, pending);
  }
  free(seen);
  vec_destroy(pending);
}

typedef struct LineSearch {
  Bcis entries;
  Bcis *out;
} LineSearch;

static bool visit_until_line(void *context, const Bytecode *instruction) {
  LineSearch *search = context;
  vec_each (bci, &search->entries) {
    if (*bci != instruction->bci) continue;
    vec_push(search->out, *bci);
    return false;
  }
  return true;
}

void flow_line_starts(Method *method, Bcis entries, Bcis *out) {
  LineSearch search = {entries, out};
  size_t count_before = out->count;
  if (search.entries.count > 1) {
    Bcis roots = {0};
    flow_handlers(method, &roots);
    vec_push(&roots, 0);
    flow_walk(method, &roots, visit_until_line, &search);
  }
  if (search.entries.count && out->count == count_before) vec_push(out, search.entries.items[0]);
  vec_destroy(&search.entries);
}

static bool is_wide(char type) { return type == 'J' || type == 'D'; }

static char slot_after(const Bytecode *instruction, uint32_t slot, char before) {
  const OpcodeInfo *info = &opcode_table[instruction->op];
  if (!(info->flags & OPF_STORES)) return before;
  char stored = info->pops ? *info->pops : 'A';
  if (instruction->index == slot) return stored;
  bool overlaps = (is_wide(stored) && instruction->index + 1 == slot) ||
                  (is_wide(before) && slot + 1 == instruction->index);
  return overlaps ? SLOT_EMPTY : before;
}

static void spread_slot(Method *method, uint32_t slot, char *states, uint32_t root) {
  size_t length = method_code(method)->count;
  Bcis pending = {0}, successors = {0};
  vec_push(&pending, root);
  for (Bytecode instruction; pending.count;) {
    if (!flow_decode((Location){method, vec_pop(&pending)}, &instruction)) continue;
    char after = slot_after(&instruction, slot, states[instruction.bci]);
    successors.count = 0;
    flow_successors(&instruction, &successors);
    vec_each (next, &successors) {
      if (*next >= length || states[*next] == after || states[*next] == SLOT_EMPTY) continue;
      states[*next] = states[*next] == SLOT_UNREACHED ? after : SLOT_EMPTY;
      vec_push(&pending, *next);
    }
  }
  vec_destroy(&pending);
  vec_destroy(&successors);
}

// The type in a slot that is no argument: I, J, F, D, A, or SLOT_EMPTY. A handler is taken to see what the
// code just before it sees, in the slots below that of its exception.
static char slot_type_at(Location location, uint32_t slot) {
  char *states = xcalloc(method_code(location.method)->count + 1, 1), previous = SLOT_EMPTY;
  for (Bytecode instruction = {0}; flow_next(location.method, &instruction);) {
    if (states[instruction.bci] == SLOT_UNREACHED) {
      states[instruction.bci] =
          instruction.op == OP_ASTORE && slot < instruction.index ? previous : SLOT_EMPTY;
      spread_slot(location.method, slot, states, instruction.bci);
    }
    previous = states[instruction.bci];
  }
  char type = states[MIN(location.bci, method_code(location.method)->count)];
  free(states);
  return type == SLOT_UNREACHED ? SLOT_EMPTY : type;
}

static uint32_t stored_slot_limit(Method *method) {
  uint32_t limit = 0;
  for (Bytecode instruction = {0}; flow_next(method, &instruction);)
    if (opcode_table[instruction.op].flags & OPF_STORES) limit = MAX(limit, instruction.index + 1);
  return limit;
}

static Variables infer_variables(Location location, Arena *arena) {
  Texts parameters = method_parameters(location.method, arena);
  uint32_t slot = !method_is_static(location.method), limit = stored_slot_limit(location.method);
  Variables variables = {arena_array(arena, Variable, parameters.count + limit), 0};
  vec_each (parameter, &parameters) {
    const char *name = arena_printf(arena, "arg%zu", variables.count);
    variables.items[variables.count++] = (Variable){name, *parameter, slot, .is_argument = true};
    slot += is_wide(**parameter) ? 2 : 1;
  }
  for (; slot < limit; slot++) {
    char type = slot_type_at(location, slot);
    if (type == SLOT_EMPTY) continue;
    const char *signature = type == 'A' ? SIGNATURE_OBJECT : primitive_by_tag(type)->signature;
    variables.items[variables.count++] =
        (Variable){arena_printf(arena, "slot%u", slot), signature, .slot = slot};
  }
  return variables;
}

static int compare_slots(const void *a, const void *b) {
  return COMPARE(((const Variable *)a)->slot, ((const Variable *)b)->slot);
}

Variables flow_variables_at(Location location, Arena *arena) {
  if (!method_has_code(location.method)) return (Variables){0};
  const Variables *table = method_variables(location.method);
  if (!table->count) return infer_variables(location, arena);
  Variables visible = {arena_array(arena, Variable, table->count), 0};
  vec_each (variable, table) {
    if (location.bci - variable->start_bci < variable->length && !text_equals(variable->name, "this") &&
        !text_starts_with(variable->name, KOTLIN_MARKER))
      visible.items[visible.count++] = *variable;
  }
  vec_sort(&visible, compare_slots);
  return visible;
}
