// Describing, for each return address, where the references and the interpreter's values are.
#include "vm/jit/x86/emitter.h"
#include "vm/jit/x86/stubs.h"

// The result is good until the next call.
static void *extend(Emitter *e, size_t size_bytes) {
  __auto_type list = &e->out->descriptions;
  uint32_t start = list->count, count = start + (uint32_t)(size_bytes / sizeof(uint16_t));
  while (count > list->capacity)
    list->items = list_grow(e->graph->arena, list->items, &list->capacity, sizeof(uint16_t));
  list->count = count;
  return list->items + start;
}

static ReferenceMap *map_at(const Emitter *e, uint32_t description) {
  return (ReferenceMap *)(e->out->descriptions.items + description);
}

static void add_word(Emitter *e, uint32_t description, uint32_t word) {
  *(uint16_t *)extend(e, sizeof(uint16_t)) = (uint16_t)word;
  map_at(e, description)->word_count++;
}

// A value that is both in a register and in the frame must be updated in both.
static void add_reference(Emitter *e, uint32_t description, const Node *value, const Node *site) {
  if (value == site || last_use_of(e, value) < e->position + state_outlasts_inputs(site)) return;
  Reg reg = info_of(e, value)->reg;
  if (reg != NO_REG) map_at(e, description)->registers |= reg_bit(reg);
  if (reg == NO_REG || !(e->registers.dirty & reg_bit(reg)))
    add_word(e, description, (uint32_t)spill_place(e, value).offset / 8);
}

static void add_references(Emitter *e, uint32_t description, const Node *site) {
  const uint64_t *live = block_info(e, e->block)->live_in;
  for (uint32_t word = 0; word < e->live_words; word++)
    each_bit (bit, live[word] & e->references[word])
      add_reference(e, description, e->by_bit[(size_t)word * 64 + bit], site);
  vec_each (value, &e->new_references) add_reference(e, description, *value, site);
  for (uint32_t i = 0; site->op == NODE_CALL_BUILTIN && i < site->input_count; i++)
    if (site->inputs[i] && site->inputs[i]->type == TYPE_REF)
      add_word(e, description, FIRST_ARGUMENT_WORD + i);
}

Location location_of(Emitter *e, Node *value) {
  if (!value) return location_make(IN_NOTHING, 0);
  if (node_is_constant(value)) return constant_location(e, value);
  Operand place = current_place(e, value);
  uint32_t as_reference = value->type == TYPE_REF;
  return place.in_memory ? location_make(IN_FRAME + as_reference, (uint32_t)place.offset / 8)
                         : location_make(IN_REGISTER + as_reference, place.base);
}

static Node *const *virtuals_of(const FrameState *state) {
  return state->values + state->slot_count + state->lock_count;
}

static Location state_location(Emitter *e, const FrameState *newest, Node *value) {
  if (!value || !(value->flags & ELIMINATED)) return location_of(e, value);
  uint32_t index = 0;
  while (virtuals_of(newest)[index]->allocation != value) index++;
  return location_make(IN_VIRTUALS, index);
}

static void add_frame(Emitter *e, const FrameState *newest, const FrameState *state) {
  uint32_t count = state->slot_count + state->lock_count;
  FrameRecord *record = extend(e, sizeof *record + count * sizeof(Location));
  *record =
      (FrameRecord){(uint32_t)(uintptr_t)state->method, state->bci, state->slot_count, state->lock_count};
  for (uint32_t i = 0; i < count; i++) record->values[i] = state_location(e, newest, state->values[i]);
}

static void add_virtual(Emitter *e, const FrameState *newest, const Node *virtual) {
  const Node *allocation = virtual->allocation;
  VirtualRecord *record = extend(e, sizeof *record + virtual->input_count * sizeof(MemberRecord));
  uint16_t length = allocation->op == NODE_NEW_ARRAY ? (uint16_t)allocation->inputs[0]->constant.i : 0;
  *record = (VirtualRecord){(uint32_t)(uintptr_t)allocation->cls, length, (uint16_t) virtual->input_count};
  for (uint32_t i = 0; i < virtual->input_count; i++) {
    Member member = allocation->members[i];
    record->members[i] =
        (MemberRecord){(uint16_t)member.offset, member.access, state_location(e, newest, virtual->inputs[i])};
  }
}

// A frame that traps never runs again, so the collector need not know its references unless there are objects
// to allocate first.
static uint32_t describe(Emitter *e, const Node *node) {
  const FrameState *newest = node->state;
  bool traps = !state_outlasts_inputs(node) && !newest->virtual_count;
  if (traps && e->described_state == newest) return e->description;
  uint32_t description = e->out->descriptions.count;
  *(ReferenceMap *)extend(e, sizeof(ReferenceMap)) = (ReferenceMap){.virtual_count = newest->virtual_count};
  if (!traps) add_references(e, description, node);
  for (const FrameState *state = newest; state; state = state->caller) {
    add_frame(e, newest, state);
    map_at(e, description)->frame_count++;
  }
  for (uint32_t i = 0; i < newest->virtual_count; i++) add_virtual(e, newest, virtuals_of(newest)[i]);
  e->described_state = traps ? newest : NULL;
  return e->description = description;
}

void site_add_call(Emitter *e, const Node *call, SiteKind kind) {
  Site site = {.return_offset = asm_position(e->a), .description = describe(e, call), .kind = kind};
  // Until the code is complete, this is the block's number.
  if (call == e->block->last && e->block->end->op == NODE_CATCHING)
    site.handler_offset = e->block->successors.items[1]->id;
  list_push(e->graph->arena, &e->out->sites, site);
}

SlowPath *slow_path_add(Emitter *e, const Node *node, SiteKind kind) {
  SlowPath *path = arena_new(e->graph->arena, SlowPath);
  path->site = (Site){.description = describe(e, node), .kind = kind};
  *e->slow_paths_end = path;
  e->slow_paths_end = &path->next;
  return path;
}

SlowPath *trap_add(Emitter *e, const Node *node) {
  SlowPath *path = slow_path_add(e, node, SITE_TRAP);
  path->site.blamed_method = (uint32_t)(uintptr_t)node->origin.method;
  path->site.blamed_bci = node->origin.bci;
  path->site.failure = node->origin.failure;
  return path;
}

void slow_paths_emit(Emitter *e) {
  MachineCode *out = e->out;
  out->call_count = out->sites.count;
  out->body_bytes = asm_position(e->a);
  vec_each (site, &out->sites) {
    if (site->handler_offset) site->handler_offset = e->blocks[site->handler_offset].label.position - 1;
  }
  for (SlowPath *path = e->slow_paths; path; path = path->next) {
    if (path->fault_position)
      list_push(e->graph->arena, &out->faults, (Fault){path->fault_position - 1, asm_position(e->a)});
    asm_bind(e->a, &path->entry);
    asm_call_to(e->a, stubs.slow_path);
    path->site.return_offset = asm_position(e->a);
    list_push(e->graph->arena, &out->sites, path->site);
    if (path->site.kind != SITE_TRAP) asm_jump(e->a, CC_ALWAYS, &path->resume);
  }
}
