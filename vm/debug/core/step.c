#include "vm/debug/core/step.h"

static void set_single(Thread *t, Step *step, bool single) {
  single &= !step->thread->past;
  if (step->is_single != single) debug_demand_stepping(t, step->thread, single);
  step->is_single = single;
}

// Where control can pass from the origin's line to another, or from its instruction to the next.
static void trap_exits(Thread *t, Step *step, const StackFrame *origin) {
  Method *method = origin->method;
  BciList successors = {0};
  each_instruction (instruction, method)
    if (step->line < 0 ? instruction.bci == origin->bci
                       : method_line_at(method, instruction.bci) == step->line)
      instruction_successors(method, &instruction, &successors);
  vec_each (bci, &successors)
    if (step->line < 0 || method_line_at(method, *bci) != step->line)
      trap_set_add(t, &step->traps, (Location){method, *bci});
  vec_destroy(&successors);
}

// A frame that Java code called returns to a known instruction. Others are caught as they return.
static void trap_return(Thread *t, Step *step, const StackFrame *origin) {
  StackFrame caller = *origin;
  Bytecode call;
  if (frames_next(&caller) && instruction_decode(caller.method, caller.bci, &call) &&
      opcode_is_invoke(call.op) && origin->method->name != SYM("<clinit>") && !step->invoking) {
    trap_set_add(t, &step->traps, (Location){caller.method, call.bci + call.length});
    return;
  }
  each_instruction (instruction, origin->method)
    if (opcode_is_return(instruction.op))
      trap_set_add(t, &step->traps, (Location){origin->method, instruction.bci});
}

void step_begin(Thread *t, Step *step) {
  StackFrame origin = {0};
  bool has_frame = debug_frames_first(step->thread, &origin);
  step->method = has_frame ? origin.method : NULL;
  step->frame_count = debug_frames_count(step->thread);
  step->line = has_frame && step->size == JDWP_STEP_LINE ? method_line_at(origin.method, origin.bci) : -1;
  step->invoking = step->thread->invocation;
  step->is_repeated_out = step->depth == JDWP_STEP_OUT && step->has_ended;
  step->has_left = step->has_ended = step->skips_instruction = false;
  step->skipped = NULL;
  step->skipped_count = 0;
  step->traps_entries = false;

  TrapSet earlier = step->traps; // Released last, so that traps needed again stay in place.
  step->traps = (TrapSet){0};
  bool runs = has_frame && !step->thread->past;
  if (runs && step->depth == JDWP_STEP_OVER) trap_exits(t, step, &origin);
  if (runs && step->depth != JDWP_STEP_INTO) trap_return(t, step, &origin);
  trap_set_clear(t, &earlier);
  set_single(t, step, step->depth == JDWP_STEP_INTO || step->is_repeated_out);
}

void step_end(Thread *t, Step *step) {
  trap_set_clear(t, &step->traps);
  set_single(t, step, false);
}

// A step that began outside an invocation waits until the invocation is over.
static bool is_waiting(const Step *step) { return step->thread->invocation && !step->invoking; }

bool step_enters(const Step *step, const Method *method) {
  return filters_admit_class(step->filters, method->holder) && method_has_lines(method);
}

bool step_is_slow(const Step *step) {
  enum { MOST_SKIPPED = 1 << 20 };
  return step->skipped_count > MOST_SKIPPED && step->is_single;
}

void step_add_class(Thread *t, Step *step, Class *cls) {
  if (!step->traps_entries || !class_is_prepared(cls) || !filters_admit_class(step->filters, cls)) return;
  each_method (method, cls)
    if (method_has_lines(method)) trap_set_add(t, &step->traps, (Location){method, 0});
}

void step_trap_entries(Thread *t, Step *step) {
  if (!step->traps_entries) {
    step->traps_entries = true;
    ClassList classes = classes_list();
    vec_each (cls, &classes) step_add_class(t, step, *cls);
    vec_destroy(&classes);
  }
  each_frame (frame, t) {
    Bytecode call;
    if ((frame.method == step->method || step_enters(step, frame.method)) &&
        instruction_decode(frame.method, frame.bci, &call))
      trap_set_add(t, &step->traps, (Location){frame.method, call.bci + call.length});
  }
  step->skipped_count = 0;
  set_single(t, step, false);
}

// Whether the VM itself made the origin's call, to load a class, link a call site or make an exception.
static bool is_inside_linkage(const Step *step, uint32_t frame_count) {
  StackFrame callee, origin;
  if (!step->method || method_is_native(step->method)) return false;
  debug_frame_at(step->thread, frame_count - step->frame_count - 1, &callee);
  debug_frame_at(step->thread, frame_count - step->frame_count, &origin);
  return callee.activation != origin.activation && !origin.activation->kind->compiled &&
         callee.method->name != SYM("<clinit>");
}

static bool ends_at(Thread *t, Step *step, Location location) {
  if (step->has_left) return true;
  if (step->depth != JDWP_STEP_INTO) {
    step->is_repeated_out &= location.method == step->method;
    set_single(t, step, step->is_repeated_out);
  } else if (location.method != step->method && step->method && !method_is_native(step->method) &&
             (location.method == step->skipped || !step_enters(step, location.method))) {
    step->skipped = location.method;
    step->skipped_count++;
    return false;
  }
  uint32_t frame_count = debug_frames_count(step->thread);
  if (step->depth == JDWP_STEP_INTO && frame_count <= step->frame_count) set_single(t, step, true);
  if (frame_count < step->frame_count) return true;
  if (frame_count > step->frame_count)
    return step->depth == JDWP_STEP_INTO && step_enters(step, location.method) &&
           !is_inside_linkage(step, frame_count);
  if (step->depth == JDWP_STEP_OUT && !step->is_repeated_out) return false;
  return step->line < 0 || method_line_at(location.method, location.bci) != step->line;
}

bool step_ends_at(Thread *t, Step *step, Location location) {
  if (is_waiting(step)) return false;
  step->has_ended = !step->skips_instruction && ends_at(t, step, location);
  step->skips_instruction = false;
  return step->has_ended;
}

void step_notice_return(Thread *t, Step *step, const Method *method) {
  if (method != step->method || is_waiting(step) || debug_frames_count(step->thread) != step->frame_count)
    return;
  step->has_left = true;
  set_single(t, step, true);
}

void step_notice_unwinding(Thread *t, Step *step, uint32_t frames_left) {
  if (frames_left > step->frame_count || is_waiting(step)) return;
  bool is_watched = step->depth != JDWP_STEP_OUT || step->is_repeated_out;
  step->skips_instruction = frames_left && (!is_watched || frames_count(t) > step->frame_count);
  set_single(t, step, true);
}
