#include "vm/jit/code/frames.h"

#include "vm/jit/x86/convention.h"
#include "vm/jit/x86/stubs.h"

bool compiled_frame_at(ReturnSlot slot, CompiledFrame *frame) {
  if (*slot == stubs.entered) return false;
  const uint8_t *return_address = *slot == stubs.deoptimize ? slot[1 + DISPLACED_RETURN_WORD] : *slot;
  CompiledCode *code = compiled_code_at(return_address);
  *frame = (CompiledFrame){(Value *)(slot + 1), code, compiled_site_at(code, return_address)};
  return true;
}

Value *frame_saved_registers(const CompiledFrame *frame) { return frame->words - 1 - SAVED_WORDS; }

Value frame_value(const CompiledFrame *frame, Location location) {
  uint32_t number = location_number(location);
  switch (location_kind(location)) {
  case IN_REGISTER ... IN_REGISTER_AS_REFERENCE: return frame_saved_registers(frame)[number];
  case IN_FRAME ... IN_FRAME_AS_REFERENCE: return frame->words[number];
  case IN_NUMBERS: return frame->code->numbers.items[number];
  case IN_OBJECTS: return ref_value(handle_get(frame->code->objects.items[number]));
  default: return NO_VALUE;
  }
}

bool frame_is_to_deoptimize(const CompiledFrame *frame) {
  return *frame_return_slot(frame) == stubs.deoptimize;
}

// The code of a native method assumes nothing.
void frame_deoptimize_later(const CompiledFrame *frame) {
  if (frame_is_to_deoptimize(frame) || method_is_native(frame->code->method)) return;
  frame->words[DISPLACED_RETURN_WORD].bits = (uintptr_t)*frame_return_slot(frame);
  *frame_return_slot(frame) = stubs.deoptimize;
}

#define each_compiled_frame(frame, activation)                                                               \
  for (CompiledFrame frame,                                                                                  \
       *more_ = compiled_frame_at(((const CompiledActivation *)(activation))->exit, &frame) ? &frame : NULL; \
       more_; more_ = compiled_frame_at(frame_caller_slot(&frame), &frame) ? more_ : NULL)

void compiled_frames_each(const Thread *thread, void (*visit)(const CompiledFrame *frame)) {
  for (const Activation *activation = thread->activation; activation; activation = activation->previous)
    if (activation->kind == &compiled_activation)
      each_compiled_frame (frame, activation) visit(&frame);
}

// ---- For the stack walker. StackFrame.detail is the FrameRecord, and inline_depth how many follow it.

static void show_record(StackFrame *shown, const FrameRecord *record) {
  shown->detail = record;
  shown->method = record_method(record);
  shown->bci = record->bci;
}

static void show_newest(StackFrame *shown, const CompiledFrame *frame) {
  const ReferenceMap *map = site_map(frame->code, frame->site);
  shown->position = frame->words;
  shown->inline_depth = map->frame_count - 1;
  show_record(shown, map_first_frame(map));
}

static bool show_frame_at(StackFrame *shown, ReturnSlot slot) {
  CompiledFrame frame;
  if (!compiled_frame_at(slot, &frame)) return false;
  show_newest(shown, &frame);
  shown->caller_position = frame_caller_slot(&frame);
  return true;
}

static bool caller(StackFrame *shown) {
  if (!shown->inline_depth) return show_frame_at(shown, shown->caller_position);
  shown->inline_depth--;
  show_record(shown, record_next_frame(shown->detail));
  return true;
}

static bool newest(StackFrame *shown) {
  const CompiledActivation *activation = (CompiledActivation *)shown->activation;
  if (!show_frame_at(shown, activation->exit)) return false;
  return UNLIKELY(activation->hides_builtin) && method_is_native(shown->method) ? caller(shown) : true;
}

static bool read_local(const StackFrame *shown, uint32_t slot, BasicType type, Value *value) {
  CompiledFrame frame;
  const FrameRecord *record = shown->detail;
  if (slot >= MIN(shown->method->max_locals, record->slot_count) ||
      !compiled_frame_at((ReturnSlot)shown->position - 1, &frame))
    return false;
  LocationKind kind = location_kind(record->values[slot]);
  bool is_reference = kind == IN_REGISTER_AS_REFERENCE || kind == IN_FRAME_AS_REFERENCE || kind == IN_OBJECTS;
  if (kind == IN_NOTHING || kind == IN_VIRTUALS || is_reference != (type == TYPE_REF)) return false;
  *value = frame_value(&frame, record->values[slot]);
  return true;
}

static void visit_constant(const CompiledFrame *frame, const StackFrame *shown, Location location,
                           FrameVisitor *visitor) {
  if (location_kind(location) == IN_OBJECTS && location_number(location))
    visitor->visit(visitor, shown, frame->code->objects.items[location_number(location)]);
}

// Deoptimisation needs the constants of the frame's state, even if the code is invalid by then.
static void visit_constants(const CompiledFrame *frame, const StackFrame *shown, FrameVisitor *visitor) {
  const ReferenceMap *map = site_map(frame->code, frame->site);
  const FrameRecord *record = map_first_frame(map);
  for (uint32_t i = 0; i < map->frame_count; i++, record = record_next_frame(record))
    for (uint32_t k = 0; k < record->slot_count + record->lock_count; k++)
      visit_constant(frame, shown, record->values[k], visitor);
  const VirtualRecord *virtual = (const VirtualRecord *)record;
  for (uint32_t i = 0; i < map->virtual_count; i++, virtual = record_next_virtual(virtual)) {
    visitor->visit(visitor, shown, ((Class *)(uintptr_t) virtual->cls)->mirror);
    for (uint32_t k = 0; k < virtual->member_count; k++)
      visit_constant(frame, shown, virtual->members[k].value, visitor);
  }
}

static void visit_roots(Activation *activation, FrameVisitor *visitor) {
  StackFrame shown = {.activation = activation};
  each_compiled_frame (frame, activation) {
    const ReferenceMap *map = site_map(frame.code, frame.site);
    show_newest(&shown, &frame);
    for (uint32_t reg = 0; map->registers >> reg; reg++)
      if (map->registers >> reg & 1) visitor->visit(visitor, &shown, &frame_saved_registers(&frame)[reg].ref);
    for (uint32_t i = 0; i < map->word_count; i++)
      visitor->visit(visitor, &shown, &frame.words[map->words[i]].ref);
    visit_constants(&frame, &shown, visitor);
  }
}

const ActivationKind compiled_activation = {true, newest, caller, visit_roots, read_local};
