// Frame states, and the guards and traps that go back to the interpreter with them.
#include "vm/jit/build/builder.h"

static FrameState *state_of_caller(Builder *b, Scope *caller);

static FrameState *capture(Builder *b, Scope *scope, const Path *path, uint32_t bci, uint32_t top) {
  FrameState *state = state_new(b->graph, &(FrameState){.caller = state_of_caller(b, scope->caller),
                                                        .method = scope->method,
                                                        .bci = (uint16_t)bci,
                                                        .slot_count = (uint16_t)top,
                                                        .lock_count = (uint16_t)path->lock_count});
  const uint64_t *live = flow_live(scope->flow, bci);
  for (uint32_t slot = 0, locals = b->keeps_locals ? 0 : scope->method->max_locals; slot < top; slot++)
    if (slot >= locals || bits_has(live, slot)) state->values[slot] = path->slots[slot];
  for (uint32_t i = 0; i < path->lock_count; i++)
    state->values[top + i] = path->slots[scope->frame_slots + i];
  return state;
}

// A debugger may pop the callee's frame, and the call then needs its arguments again.
static FrameState *capture_call(Builder *b, Scope *scope, const Path *path) {
  return capture(b, scope, path, scope->instruction.bci, b->keeps_locals ? scope->top_before : path->top);
}

static FrameState *state_of_caller(Builder *b, Scope *caller) {
  if (caller && !caller->call_state) caller->call_state = capture_call(b, caller, &caller->at_call);
  return caller ? caller->call_state : NULL;
}

FrameState *state_at(Builder *b, uint32_t bci, uint32_t top) {
  return capture(b, b->scope, b->path, bci, top);
}

FrameState *state_during_call(Builder *b) { return capture_call(b, b->scope, b->path); }

FrameState *state_checkpoint(Builder *b) {
  if (!b->path->checkpoint) b->path->checkpoint = state_before(b);
  return b->path->checkpoint;
}

void path_has_effect(Builder *b, bool writes_any) {
  b->path->checkpoint = NULL;
  if (writes_any) memory_forget(&b->path->memory);
}

Origin origin_here(const Builder *b, Failure failure) {
  return (Origin){b->scope->method, (uint16_t)b->scope->instruction.bci, failure};
}

void build_guard(Builder *b, Test test, Failure failure) {
  Truth truth = test_decide(b->graph, &test);
  if (truth == TRUTH_ALWAYS) return;
  b->graph->has_dead_code |= truth == TRUTH_NEVER;
  Node *guard = graph_add(b->graph, NODE_GUARD, TYPE_VOID, INPUTS(test.left, test.right));
  test_apply(guard, test);
  guard->state = state_checkpoint(b);
  guard->origin = origin_here(b, failure);
  test_learn(b->graph, test, guard, NULL);
}

void build_trap(Builder *b, Failure failure) {
  FrameState *state = state_checkpoint(b);
  Node *trap = graph_end_block(b->graph, NODE_TRAP, 0, NULL);
  trap->state = state;
  trap->origin = origin_here(b, failure);
  b->graph->block->frequency = 0;
  b->path = NULL;
}

void build_breakpoint(Builder *b) {
  b->scope->top_before = b->path->top;
  b->path->checkpoint = NULL;
  build_trap(b, FAILED_BREAKPOINT);
}
