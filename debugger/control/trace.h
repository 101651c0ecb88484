// `trace`: logs the calls of a method with their results and durations. It uses breakpoints at the entry and
// at each return, since requests for method events would make HotSpot interpret everything.
#pragma once

#include "debugger/control/debugger.h"

typedef struct TracedCall {
  uint64_t thread;
  uint32_t frame_count;
  Method *method;
  int64_t start_nanos;
  Request exit;       // Once it is about to return.
  Request exceptions; // Only a thread's outermost call has it.
} TracedCall;

void trace_enter(Debugger *debugger, const Event *event);
// For every hit of a trace's breakpoints, which may be at a return.
void trace_reach(Debugger *debugger, const Event *event);
// For every event, which may tell that a traced call has returned or thrown.
void trace_observe(Debugger *debugger, const Event *event);
// For when the method is no longer traced.
void trace_drop_calls(Debugger *debugger, const Method *method);
