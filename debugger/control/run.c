#include "debugger/control/run.h"

#include "common/clock.h"
#include "debugger/control/held_threads.h"
#include "debugger/control/hits.h"
#include "debugger/control/lifecycle.h"
#include "debugger/control/trace.h"
#include "debugger/expr/convert.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/target/invoke.h"

enum { TICK_MILLIS = 20, NUDGE_MILLIS = 300 };

static void judge_exception(Debugger *debugger, const Event *event, Stop *stop) {
  // Each `finally` on its way throws the same error again.
  bool is_reported = event->object.object == debugger->reported_out_of_memory;
  if (is_reported || stop->hits.count || stop->reason == STOP_OUT_OF_MEMORY || debugger->backwards) return;
  // The JDK may run out again while it reports the first time.
  Method *own = frame_location(debugger->target, debugger_own_frame(debugger, event->thread)).method;
  if (debugger->reported_out_of_memory && (!own || method_is_foreign(own))) return;
  stop->reason = event_answers(event, debugger->out_of_memory) ? STOP_OUT_OF_MEMORY : STOP_UNCAUGHT_EXCEPTION;
  stop->exception = event->object;
}

static void judge_events(Debugger *debugger, Motion *motion, Events events, Stop *stop) {
  stop->thread = events.items[0].thread;
  target_set_event_thread(debugger->target, stop->thread);
  stop->exception = (Value){0};
  vec_each (event, &events) {
    hits_judge(debugger, event, stop);
    trace_observe(debugger, event);
  }
  vec_each (event, &events) {
    if (event_answers(event, debugger->uncaught_exceptions) || event_answers(event, debugger->out_of_memory))
      judge_exception(debugger, event, stop);
    if (event->kind != JDWP_EVENT_HISTORY_END) continue;
    stop->reason = STOP_HISTORY_END;
    stop->history_end = event->history_end;
  }
  if (stop->reason == STOP_OUT_OF_MEMORY) debugger->reported_out_of_memory = stop->exception.object;
  if (motion && motion_advance(motion, events) && !stop->reason) stop->reason = STOP_ARRIVED;
  if (stop->hits.count) stop->reason = STOP_HIT;
}

// Returns with no reason to stop at Ctrl-C, or when the deadline (0 for none) has passed.
static void wait_for_stop(Debugger *debugger, Motion *motion, HeldThreads *others, int64_t deadline_nanos,
                          Stop *stop) {
  Target *target = debugger->target;
  for (;;) {
    target_release(target);
    target_receive_events(target, 0);
    held_threads_postpone_events(others, target);
    target_finish_abandoned_calls(target);
    Events events = target_take_events(target);
    if (events.count && !target->dead) judge_events(debugger, motion, events, stop);
    if (!events.count && (target->dead || target->link.lost)) stop->reason = STOP_ENDED;
    if (stop->reason || (!target->events.count && interrupt_take()) ||
        (deadline_nanos && monotonic_nanos() > deadline_nanos))
      return;
    if (target->events.count || link_has_events(&target->link)) continue;
    target_resume(target);
    if (motion) motion_tick(motion);
    if (!link_has_events(&target->link))
      link_poll(&target->link, TICK_MILLIS, relay_input_fd(&debugger->process.relay));
    relay_pump(&debugger->process.relay);
  }
}

// Prefers a thread that is busy in the program's own code, then the one selected before.
static int interest_in(Debugger *debugger, const ThreadInfo *thread) {
  Target *target = debugger->target;
  Method *innermost = frame_location(target, (Frame){thread->id, 0}).method;
  if (!innermost) return 0;
  bool is_busy = thread->status == JDWP_THREAD_STATUS_RUNNING && method_has_code(innermost);
  Method *own = frame_location(target, debugger_own_frame(debugger, thread->id)).method;
  bool has_own_code = own && !method_is_foreign(own);
  return 1 + (thread->id == debugger->frame.thread) + 2 * (is_busy && has_own_code) + 4 * has_own_code;
}

static ThreadInfo most_interesting_thread(Debugger *debugger) {
  Threads threads = target_threads(debugger->target);
  threads_prefetch_stacks(debugger->target, threads);
  ThreadInfo best = {0};
  int best_interest = -1;
  vec_each (thread, &threads) {
    int interest = interest_in(debugger, thread);
    if (interest <= best_interest) continue;
    best = *thread;
    best_interest = interest;
  }
  // Before the program starts, its main thread has no frames and the JDK's own threads do.
  return best_interest > 2 || !threads.count ? best : threads.items[0];
}

// Only a thread that an event has stopped can run calls, so a busy one is moved on by one instruction.
static void suspend_and_nudge(Debugger *debugger, Stop *stop) {
  Target *target = debugger->target;
  target_suspend(target);
  ThreadInfo thread = most_interesting_thread(debugger);
  Method *method = frame_location(target, (Frame){thread.id, 0}).method;
  if (thread.status == JDWP_THREAD_STATUS_RUNNING && method && method_has_code(method) &&
      !debugger->recording) {
    Motion nudge;
    if (motion_begin(&nudge, debugger, MOTION_STEP_INSTRUCTION, (Frame){thread.id, 0}))
      wait_for_stop(debugger, &nudge, &(HeldThreads){0},
                    monotonic_nanos() + (int64_t)NUDGE_MILLIS * NANOS_PER_MILLI, stop);
    motion_end(&nudge);
    target_suspend(target);
  }
  if (stop->reason > STOP_ARRIVED) return;
  stop->reason = target->link.lost ? STOP_ENDED : STOP_INTERRUPTED;
  stop->thread = thread.id;
}

static void conclude(Debugger *debugger, Stop *stop) {
  if (stop->reason == STOP_ENDED) {
    stop->hits.count = 0;
    stop->ending = debugger_await_end(debugger);
    return;
  }
  relay_pause(&debugger->process.relay, &debugger->typed_ahead);
  bool anywhere =
      stop->exception.tag || stop->reason == STOP_INTERRUPTED || stop->reason == STOP_OUT_OF_MEMORY;
  debugger->frame = anywhere ? debugger_own_frame(debugger, stop->thread) : (Frame){stop->thread, 0};
  if (stop->exception.tag) dollars_set(&debugger->dollars, "$exception", stop->exception, &debugger->error);
}

// A VM that was waiting for a debugger says so with a start event: before main, or on cjvm when out of
// memory.
void run_interrupt(Debugger *debugger, Stop *stop) {
  Target *target = debugger->target;
  *stop = (Stop){0};
  target_receive_events(target, 0);
  if (target->events.count && target->events.items[0].kind == JDWP_EVENT_VM_START) {
    stop->thread = target_take_events(target).items[0].thread;
    stop->reason =
        thread_frame_count(target, stop->thread) && target->is_cjvm ? STOP_OUT_OF_MEMORY : STOP_INTERRUPTED;
  } else {
    suspend_and_nudge(debugger, stop);
  }
  conclude(debugger, stop);
}

// A recording decides by itself whose turn it is.
static bool runs_alone(const Debugger *debugger, const Motion *motion) {
  return debugger->locking >= (motion ? LOCKING_STEP : LOCKING_ON) && !debugger->recording &&
         frame_location(debugger->target, debugger->frame).method;
}

static bool proceed(Debugger *debugger, Motion *motion, Stop *stop) {
  *stop = (Stop){0};
  HeldThreads others = {0};
  if (runs_alone(debugger, motion)) held_threads_take(&others, debugger->target, debugger->frame.thread);
  wait_for_stop(debugger, motion, &others, 0, stop);
  if (motion) {
    bool in_thread = stop->reason && stop->reason != STOP_ENDED && stop->thread == motion->thread;
    stop->changed_frame = !in_thread || motion_changed_frame(motion);
    if (in_thread && stop->changed_frame) stop->returned = motion->returned;
    motion_end(motion);
  }
  if (!stop->reason) suspend_and_nudge(debugger, stop);
  held_threads_release(&others, debugger->target);
  conclude(debugger, stop);
  return true;
}

bool run_continue(Debugger *debugger, Stop *stop) {
  return debugger_require_program(debugger) && proceed(debugger, NULL, stop);
}

static bool is_outermost(Debugger *debugger) {
  return debugger->frame.level + 1 >= thread_frame_count(debugger->target, debugger->frame.thread);
}

bool run_motion(Debugger *debugger, MotionKind kind, Stop *stop) {
  if (!debugger_require_program(debugger) || !debugger_require_frame(debugger)) return false;
  if (kind == MOTION_FINISH && is_outermost(debugger))
    return error_set(&debugger->error, "\"finish\" not meaningful in the outermost frame");
  Motion motion;
  if (motion_begin(&motion, debugger, kind, debugger->frame)) return proceed(debugger, &motion, stop);
  motion_end(&motion);
  return false;
}

bool run_to_location(Debugger *debugger, Breakpoint *breakpoint, bool in_inner_frames, Stop *stop) {
  breakpoint->thread = debugger->frame.thread;
  if (!in_inner_frames)
    breakpoint->frame_limit =
        thread_frame_count(debugger->target, debugger->frame.thread) - debugger->frame.level;
  if (!breakpoint_add(debugger, breakpoint, true)) return false;
  bool ok = is_outermost(debugger) ? run_continue(debugger, stop) : run_motion(debugger, MOTION_FINISH, stop);
  for (size_t i = ok ? stop->hits.count : 0; i--;)
    if (stop->hits.items[i].breakpoint == breakpoint) vec_remove(&stop->hits, i);
  breakpoint_delete(debugger, breakpoint);
  if (!ok) return false;
  if (stop->reason == STOP_HIT && !stop->hits.count) stop->reason = STOP_ARRIVED;
  stop->changed_frame = true;
  stop->returned = (Value){0};
  return true;
}

bool run_return(Debugger *debugger, Value value, Stop *stop) {
  Scope scope = debugger_scope(debugger, debugger->frame);
  const char *result = method_result(scope.location.method);
  if (*result == JDWP_TAG_VOID)
    value = (Value){.tag = JDWP_TAG_VOID};
  else if (!convert_for_assignment(&scope, &value, result))
    return false;
  Frame frame = debugger->frame;
  if (frame.level && !frame_pop(debugger->target, (Frame){frame.thread, frame.level - 1})) return false;
  debugger->frame.level = 0;
  return thread_force_return(debugger->target, frame.thread, value) &&
         run_motion(debugger, MOTION_STEP_INSTRUCTION, stop);
}

bool run_reenter(Debugger *debugger, Stop *stop) {
  if (is_outermost(debugger))
    return error_set(&debugger->error, "The outermost frame cannot be entered again");
  if (!frame_pop(debugger->target, debugger->frame)) return false;
  debugger->frame.level = 0;
  return run_motion(debugger, MOTION_STEP_INSTRUCTION, stop);
}
