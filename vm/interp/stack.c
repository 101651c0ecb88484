#include "vm/interp/stack.h"

#include "vm/classes/pool.h"
#include "vm/interp/maps.h"
#include "vm/interp/translate.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/upcalls.h"

const Insn exit_call[CALL_UNITS + 1] = {[CALL_UNITS] = {.op = I_EXIT}};

Value *stack_top(const Thread *t) {
  const Activation *activation = t->activation;
  while (activation && activation->kind != &interpreted_activation) activation = activation->previous;
  if (!activation) return (Value *)t->frames;
  const Run *run = (const Run *)activation;
  if (run->pc == exit_call) return run->slots + 1;
  const Method *method = frame_header(run->slots)->method;
  return run->slots + frame_stack_base(method) + method->max_stack + 1;
}

static bool describe(StackFrame *frame, Value *slots, const Insn **pc) {
  if (*pc == exit_call) return false;
  frame->method = frame_header(slots)->method;
  frame->position = slots;
  frame->detail = pc;
  const Code *code = code_at(frame->method, *pc);
  frame->bci = code ? code_bci(code, *pc) : 0;
  return true;
}

static bool newest(StackFrame *frame) {
  Run *run = (Run *)frame->activation;
  return describe(frame, run->slots, &run->pc);
}

static bool caller(StackFrame *frame) {
  FrameHeader *header = frame_header(frame->position);
  return describe(frame, header->caller_slots, &header->caller_pc);
}

static void visit_roots(Activation *activation, FrameVisitor *visitor) {
  StackFrame frame = {.activation = activation};
  for (bool more = newest(&frame); more; more = caller(&frame)) maps_visit(&frame, visitor);
}

static bool read_local(const StackFrame *frame, uint32_t slot, BasicType type, Value *value) {
  bool entering = !code_at(frame->method, *frame_pc(frame));
  if (slot >= (entering ? frame->method->argument_slots : frame->method->max_locals)) return false;
  if (maps_is_reference(frame, slot) != (type == TYPE_REF)) return false;
  *value = ((Value *)frame->position)[slot];
  return true;
}

const ActivationKind interpreted_activation = {false, newest, caller, visit_roots, read_local};

static void drop_stale_arguments(const StackFrame *frame, const StackFrame *callee) {
  const Method *method = frame->method;
  Bytecode in;
  if (!code_at(method, *frame_pc(frame)) ||
      !bytecode_decode(method->code, method->code_length, frame->bci, &in) || !opcode_is_invoke(in.op))
    return;
  const char *return_type;
  uint32_t count = invoke_argument_slots(method->pool, &in, &return_type);
  uint32_t first = frame_stack_base(method) + maps_stack_depth(method, *frame_pc(frame)) - count;
  for (uint32_t i = 0; i < MIN(count, callee->method->argument_slots); i++) {
    Value *kept = (Value *)frame->position + first + i, current;
    if (maps_is_reference(frame, first + i) &&
        !(frame_read_local(callee, i, TYPE_REF, &current) && current.ref == kept->ref))
      kept->ref = NULL;
  }
}

// A further run of the interpreter means that the VM is preparing the call, as by initialising a class.
static bool has_called(const Activation *run, const Activation *newer) {
  if (newer == run) return true;
  while (newer->previous != run) newer = newer->previous; // Past compiled code that has no frame left.
  return newer->kind->compiled;
}

void frames_drop_stale_arguments(const Thread *thread) {
  if (hooks.instruction) return; // There is a debugger.
  StackFrame callee = {0};
  each_frame (frame, thread) {
    if (callee.activation && frame.activation->kind == &interpreted_activation &&
        has_called(frame.activation, callee.activation))
      drop_stale_arguments(&frame, &callee);
    callee = frame;
  }
}

typedef struct Settling {
  StopObserver observer;
  uint32_t unit, depth;
  Value *slots, *stack;
} Settling;

static void settle_operands(StopObserver *observer, uint32_t unit, uint32_t bci UNUSED, const Operand *stack,
                            uint32_t depth) {
  Settling *settling = (Settling *)observer;
  if (unit != settling->unit) return;
  settling->depth = depth;
  for (uint32_t i = 0; i < depth; i++)
    settling->stack[i] = stack[i].is_constant ? stack[i].constant : settling->slots[stack[i].slot];
}

uint32_t frame_make_exact(Value *slots, const Insn **pc) {
  Method *method = frame_header(slots)->method;
  const Code *code = code_at(method, *pc);
  if (!code) return 0;
  uint32_t bci = code_bci(code, *pc);
  if (code->exact) return maps_stack_depth(method, *pc);
  Settling settling = {{settle_operands}, *pc - code->insns, 0, slots, slots + frame_stack_base(method)};
  translate_observing(method, false, &settling.observer);
  const Code *exact = code_exact(method);
  *pc = exact->insns + exact->starts[bci];
  return settling.depth;
}
