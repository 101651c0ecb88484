#include "vm/interp/maps.h"

#include "vm/classes/loader.h"
#include "vm/interp/translate.h"

typedef struct Stop {
  uint32_t map; // Where its bits start.
  uint32_t depth;
} Stop;

typedef struct ReferenceMaps {
  uint32_t words; // In each map, with a bit for each slot.
  Stop *stops;    // By unit.
  uint64_t *bits;
} ReferenceMaps;

static bool bit_get(const uint64_t *bits, uint32_t index) { return bits[index / 64] >> index % 64 & 1; }

static void bit_put(uint64_t *bits, uint32_t index, bool value) {
  bits[index / 64] = (bits[index / 64] & ~((uint64_t)1 << index % 64)) | (uint64_t)value << index % 64;
}

// Forward data flow: before a bci, a local holds a reference if it does on every path there.
typedef struct LocalsFlow {
  const Method *method;
  size_t words;
  uint64_t *states; // By bci.
  uint8_t *reached;
  VEC(uint32_t) pending;
} LocalsFlow;

static void flow_into(LocalsFlow *flow, uint32_t bci, const uint64_t *state) {
  uint64_t *merged = flow->states + bci * flow->words;
  bool changed = !flow->reached[bci];
  for (size_t i = 0; i < flow->words; i++) {
    uint64_t word = flow->reached[bci] ? merged[i] & state[i] : state[i];
    changed |= word != merged[i];
    merged[i] = word;
  }
  flow->reached[bci] = true;
  if (changed) vec_push(&flow->pending, bci);
}

static void flow_through(LocalsFlow *flow, uint32_t bci, uint64_t *state) {
  const Method *method = flow->method;
  Bytecode in;
  bytecode_decode(method->code, method->code_length, bci, &in);
  for (uint32_t i = 0; i < method->handler_count; i++) {
    const ExceptionHandler *handler = &method->handlers[i];
    if (bci >= handler->start_bci && bci < handler->end_bci) flow_into(flow, handler->handler_bci, state);
  }
  const OpcodeInfo *info = &opcode_table[in.op];
  if (info->flags & OPF_STORES) {
    bit_put(state, in.index, in.op == OP_ASTORE);
    if (type_is_wide(type_of_effect(*info->pops))) bit_put(state, in.index + 1, false);
  }
  if (opcode_is_branch(in.op) || opcode_is_switch(in.op)) flow_into(flow, in.target, state);
  for (uint32_t i = 0; i < in.case_count; i++) flow_into(flow, bytecode_case_target(&in, i), state);
  if (!(info->flags & OPF_ENDS)) flow_into(flow, bci + in.length, state);
}

// Returns `words` words for each bci, for the caller to free.
static uint64_t *infer_locals(const Method *method, size_t words) {
  LocalsFlow flow = {.method = method, .words = words};
  flow.states = xcalloc(method->code_length * words, sizeof(uint64_t));
  if (method->tag_slots)
    return flow.states; // Inside a subroutine the answer depends on its caller, so frames keep track.
  flow.reached = xcalloc(method->code_length, 1);
  uint64_t *state = xcalloc(words, sizeof *state);
  for (uint32_t slot = 0; slot < method->argument_slots; slot++)
    bit_put(state, slot, argument_is_reference(method, slot));
  flow_into(&flow, 0, state);
  while (flow.pending.count) {
    uint32_t bci = vec_pop(&flow.pending);
    flow_through(&flow, bci, memcpy(state, flow.states + bci * words, words * sizeof *state));
  }
  vec_destroy(&flow.pending);
  free(flow.reached);
  free(state);
  return flow.states;
}

typedef struct MapBuilder {
  StopObserver observer;
  const Method *method;
  ReferenceMaps *maps;
  size_t local_words;
  uint64_t *locals;
  VEC(uint64_t) bits;
} MapBuilder;

static void add_map(StopObserver *observer, uint32_t unit, uint32_t bci, const Operand *stack,
                    uint32_t depth) {
  MapBuilder *builder = (MapBuilder *)observer;
  size_t words = builder->maps->words, start = builder->bits.count;
  vec_reserve(&builder->bits, start + words);
  uint64_t *map = memset(builder->bits.items + start, 0, words * sizeof *map);
  memcpy(map, builder->locals + bci * builder->local_words, builder->local_words * sizeof *map);
  if (method_is_synchronized(builder->method)) bit_put(map, frame_lock_slot(builder->method), true);
  for (uint32_t i = 0; i < depth; i++)
    if (stack[i].kind == OPERAND_REFERENCE && !stack[i].is_constant) bit_put(map, stack[i].slot, true);
  bool repeats = start && memcmp(map - words, map, words * sizeof *map) == 0;
  if (!repeats) builder->bits.count += words;
  builder->maps->stops[unit] = (Stop){builder->bits.count - words, depth};
}

static const ReferenceMaps *build_maps(const Method *method, const Code *code) {
  Loader *owner = method->holder->owner;
  ReferenceMaps *maps = loader_alloc(owner, sizeof *maps);
  maps->words = (frame_stack_base(method) + method->max_stack) / 64 + 1;
  maps->stops = loader_alloc(owner, code->unit_count * sizeof *maps->stops);
  MapBuilder builder = {{add_map}, method, maps, (method->max_locals + 63) / 64, NULL, {0}};
  builder.locals = infer_locals(method, builder.local_words);
  vec_reserve(&builder.bits, maps->words);
  translate_observing(method, code->exact, &builder.observer);
  size_t size_bytes = builder.bits.count * sizeof *maps->bits;
  maps->bits = memcpy(loader_alloc(owner, size_bytes), builder.bits.items, size_bytes);
  vec_destroy(&builder.bits);
  free(builder.locals);
  return maps;
}

// Threads that race here build equal maps, and either will do.
static const ReferenceMaps *maps_of(const Method *method, Code *code) {
  if (!load_acquire(&code->maps)) store_release(&code->maps, build_maps(method, code));
  return load_acquire(&code->maps);
}

static void visit_bits(const StackFrame *frame, FrameVisitor *visitor, const uint64_t *bits, size_t words) {
  Value *slots = frame->position;
  for (size_t i = 0; i < words; i++)
    for (uint64_t word = bits[i]; word; word &= word - 1)
      visitor->visit(visitor, frame, &slots[i * 64 + __builtin_ctzll(word)].ref);
}

static const uint64_t *tags_of(const StackFrame *frame) {
  return &((Value *)frame->position)[frame_tag_base(frame->method)].bits;
}

static const uint64_t *bits_at(const StackFrame *frame, Code *code) {
  const ReferenceMaps *maps = maps_of(frame->method, code);
  return maps->bits + maps->stops[*frame_pc(frame) - code->insns].map;
}

void maps_visit(const StackFrame *frame, FrameVisitor *visitor) {
  const Method *method = frame->method;
  Code *code = code_at(method, *frame_pc(frame));
  if (code) {
    visit_bits(frame, visitor, bits_at(frame, code), maps_of(method, code)->words);
    visit_bits(frame, visitor, tags_of(frame), method->tag_slots);
    return;
  }
  for (uint32_t slot = 0; slot < method->argument_slots; slot++)
    if (argument_is_reference(method, slot))
      visitor->visit(visitor, frame, &((Value *)frame->position)[slot].ref);
}

bool maps_is_reference(const StackFrame *frame, uint32_t slot) {
  Code *code = code_at(frame->method, *frame_pc(frame));
  if (!code) return argument_is_reference(frame->method, slot);
  return bit_get(frame->method->tag_slots && slot < frame->method->max_locals ? tags_of(frame)
                                                                              : bits_at(frame, code),
                 slot);
}

uint32_t maps_stack_depth(const Method *method, const Insn *pc) {
  Code *code = code_at(method, pc);
  return maps_of(method, code)->stops[pc - code->insns].depth;
}
