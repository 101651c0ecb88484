// Stepping: the state of one `step`, `next`, `until` or `finish` while the program runs.
//
// A JDWP step makes HotSpot interpret everything that the thread calls, which is over ten times slower. So
// `next` and `finish` plant traps (breakpoints for this thread only) where the line or method can be left,
// and let the calls run compiled. If an exception is thrown, the handlers on the stack get traps too. If a
// recursive call hits a trap, the motion falls back to stepping out, as a trap hit by every call would be
// slower still.
#pragma once

#include "debugger/control/debugger.h"

typedef enum MotionKind {
  MOTION_STEP,
  MOTION_NEXT,
  MOTION_UNTIL, // Like `next`, but does not stop on going back in a loop.
  MOTION_FINISH,
  MOTION_STEP_INSTRUCTION,
  MOTION_NEXT_INSTRUCTION,
} MotionKind;

typedef struct Motion {
  Debugger *debugger;
  MotionKind kind;
  uint64_t thread;
  // The frame that the motion is about, by the number of frames up to and including it, and where it was.
  uint32_t height;
  Location origin;
  uint32_t first_height;
  Method *first_method;
  const char *first_path; // As in SourceLine.
  bool enters_library;

  Requests traps, handler_traps;
  Request step, exit, exceptions;
  uint64_t deeper_hits; // Of the traps, by recursive calls.
  uint32_t deepest_hit;
  uint32_t
      certain_hits; // That recursive calls which are on the stack will make before the frame can make any.
  Location caller;  // Set while `finish` could still hand its traps over to the caller.
  Location after_result; // Where the caller is trapped once it has.
  Variable result;       // The caller's variable that takes the result, if there is one.
  int64_t start_nanos;
  Value returned;
} Motion;

// Starts in the frame given. Call motion_end either way.
bool motion_begin(Motion *motion, Debugger *debugger, MotionKind kind, Frame frame);
// Takes the events of one packet. Returns whether the motion is complete.
bool motion_advance(Motion *motion, Events events);
// For now and then while the program runs.
void motion_tick(Motion *motion);
bool motion_changed_frame(const Motion *motion);
void motion_end(Motion *motion);
