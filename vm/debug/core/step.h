// One thread's progress through a step. Stepping over and out put traps where the step can end, so that the
// methods called meanwhile run at full speed; stepping in watches every instruction, but turns to traps too
// if it meets a long stretch of code that it does not enter.
#pragma once

#include "vm/debug/core/filters.h"
#include "vm/debug/core/traps.h"

typedef struct Step {
  DebugThread *thread;
  JdwpStepSize size;
  JdwpStepDepth depth;
  const Filters *filters;

  // The origin: the top frame when the step began.
  const Method *method;
  uint32_t frame_count;
  int32_t line;  // Negative if any instruction ends the step.
  bool invoking; // It lies inside a debugger's invocation.
  bool has_left; // It has returned.
  bool has_ended;
  // Both as on HotSpot. A step out that is repeated also ends in its origin, until that calls something. An
  // exception from a frame that the step was not watching hides the first instruction of its handler.
  bool is_repeated_out, skips_instruction;
  bool is_single;         // The step demands stepping mode.
  const Method *skipped;  // The last method found not to be worth entering.
  uint32_t skipped_count; // Of instructions in such methods.
  bool traps_entries;     // Of all the methods that it would enter.
  TrapSet traps;
} Step;

// With the world stopped. The first may be repeated, to go on from wherever the thread is now.
void step_begin(Thread *t, Step *step);
void step_end(Thread *t, Step *step);

// Whether stepping in has skipped so much that the next is worth its cost.
bool step_is_slow(const Step *step);
// With the world stopped. Leaves stepping mode for traps in every class, also those that are added later.
void step_trap_entries(Thread *t, Step *step);
void step_add_class(Thread *t, Step *step, Class *cls);

// Leaf. Whether a step may enter the method.
bool step_enters(const Step *step, const Method *method);

// The rest are leaves for the stepping thread, or for whoever replays its past. Whether the step ends before
// this instruction of the top frame.
bool step_ends_at(Thread *t, Step *step, Location location);
// The top frame is about to return.
void step_notice_return(Thread *t, Step *step, const Method *method);
// Unless C code deals with it, an exception is about to unwind the stack until this many frames are left.
void step_notice_unwinding(Thread *t, Step *step, uint32_t frames_left);
