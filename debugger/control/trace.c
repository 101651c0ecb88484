#include "debugger/control/trace.h"

#include "common/clock.h"
#include "debugger/target/flow.h"
#include "debugger/target/format.h"

enum { MAX_INDENT_LEVELS = 20 };

// Returns the thread's innermost open call, or NULL, and counts its open calls.
static TracedCall *innermost_call(const Debugger *debugger, uint64_t thread, int *count) {
  TracedCall *innermost = NULL;
  *count = 0;
  vec_each (call, &debugger->traced_calls) {
    if (call->thread != thread) continue;
    innermost = call;
    ++*count;
  }
  return innermost;
}

static void log_line(Debugger *debugger, uint64_t thread, int level, const char *arrow, const char *text) {
  debugger_notify(debugger, "[%s] %*s%s %s", thread_info(debugger->target, thread).name,
                  2 * MIN(level, MAX_INDENT_LEVELS), "", arrow, text);
}

static void drop_call(Debugger *debugger, TracedCall *call) {
  request_clear(debugger->target, &call->exit);
  request_clear(debugger->target, &call->exceptions);
  vec_remove(&debugger->traced_calls, call - debugger->traced_calls.items);
}

void trace_drop_calls(Debugger *debugger, const Method *method) {
  for (size_t i = debugger->traced_calls.count; i--;)
    if (debugger->traced_calls.items[i].method == method)
      drop_call(debugger, &debugger->traced_calls.items[i]);
}

// Ends the thread's calls that have more frames than this.
static void close_calls(Debugger *debugger, uint64_t thread, uint32_t frame_count, const char *outcome,
                        Value value) {
  Target *target = debugger->target;
  int count;
  for (TracedCall *call;
       (call = innermost_call(debugger, thread, &count)) && call->frame_count > frame_count;) {
    double millis = (double)(monotonic_nanos() - call->start_nanos) / NANOS_PER_MILLI;
    bool has_value = value.tag && value.tag != JDWP_TAG_VOID;
    log_line(debugger, thread, count - 1, "<-",
             arena_printf(&target->scratch, "%s.%s %s%s%s (%.1f ms)", call->method->holder->name,
                          call->method->name, outcome, has_value ? " " : "",
                          has_value ? format_to_text(target, value, FORMAT_BRIEF, &target->scratch) : "",
                          millis));
    drop_call(debugger, call);
  }
}

void trace_enter(Debugger *debugger, const Event *event) {
  Target *target = debugger->target;
  TracedCall call = {event->thread, thread_frame_count(target, event->thread),
                     .method = event->location.method};
  close_calls(debugger, call.thread, call.frame_count, "was left", (Value){0});
  int count;
  const TracedCall *outer = innermost_call(debugger, call.thread, &count);
  if (outer && outer->frame_count == call.frame_count) return; // A loop has jumped to the first instruction.
  Buffer text = {0};
  describe_call(target, (Frame){call.thread, 0}, &text);
  log_line(debugger, call.thread, count, "->", buffer_text(&text));
  buffer_destroy(&text);
  if (!outer)
    call.exceptions = request_set(target, JDWP_EVENT_EXCEPTION,
                                  &(Filter){.thread = call.thread, .caught = true, .uncaught = true});
  call.start_nanos = monotonic_nanos();
  vec_push(&debugger->traced_calls, call);
}

void trace_reach(Debugger *debugger, const Event *event) {
  Bytecode instruction;
  if (!flow_decode(event->location, &instruction) || !opcode_is_return(instruction.op)) return;
  uint32_t frame_count = thread_frame_count(debugger->target, event->thread);
  close_calls(debugger, event->thread, frame_count, "was left", (Value){0});
  TracedCall *call = innermost_call(debugger, event->thread, &(int){0});
  if (!call || call->frame_count != frame_count || call->exit.id) return;
  if (instruction.op == OP_RETURN)
    return close_calls(debugger, event->thread, frame_count - 1, "returned", (Value){0});
  call->exit = request_set(debugger->target, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE,
                           &(Filter){.thread = event->thread});
}

// How many frames will be left once the exception is caught.
static uint32_t frames_after_catch(Target *target, const Event *event) {
  Method *method;
  for (Frame frame = {event->thread, 0}; (method = frame_location(target, frame).method); frame.level++)
    if (method == event->catch_location.method)
      return thread_frame_count(target, event->thread) - frame.level;
  return 0;
}

void trace_observe(Debugger *debugger, const Event *event) {
  vec_each (call, &debugger->traced_calls) {
    if (event_answers(event, call->exit))
      return close_calls(debugger, call->thread, call->frame_count - 1, "returned", event->value);
    if (event_answers(event, call->exceptions))
      return close_calls(debugger, call->thread, frames_after_catch(debugger->target, event), "threw",
                         event->object);
  }
}
