#include "debugger/control/motion.h"

#include "common/clock.h"
#include "common/text.h"
#include "debugger/target/flow.h"

#include <fnmatch.h>

// HotSpot does not compile a method that has a trap. After this long, `finish` traps the caller instead.
enum { HAND_OVER_MILLIS = 30 };
enum { HITS_PER_FRAME = 4, LEAST_FRAMES_COUNTED = 16 };

static Target *target_of(const Motion *motion) { return motion->debugger->target; }

void motion_end(Motion *motion) {
  Target *target = target_of(motion);
  if (target) {
    requests_clear(target, &motion->traps);
    requests_clear(target, &motion->handler_traps);
    request_clear(target, &motion->step);
    request_clear(target, &motion->exit);
    request_clear(target, &motion->exceptions);
  }
  vec_destroy(&motion->traps);
  vec_destroy(&motion->handler_traps);
  motion->certain_hits = 0;
}

static bool is_skipped_by_user(const Motion *motion, const Method *method, bool by_package) {
  const char *holder = method->holder->name,
             *full = arena_printf(&target_of(motion)->scratch, "%s.%s", holder, method->name);
  vec_each (skip, &motion->debugger->skips) {
    bool matches = name_matches(holder, *skip) || name_matches(full, *skip) || fnmatch(*skip, full, 0) == 0;
    if (matches && (by_package || !skip_is_package(*skip))) return true;
  }
  return false;
}

static bool is_skipped(const Motion *motion, Method *method) {
  if (method == motion->first_method) return false;
  return method_is_generated(method) || is_skipped_by_user(motion, method, true) ||
         (!motion->enters_library && name_is_library(method->holder->name));
}

// The VM passes over excluded classes by itself, and still stops in what they call back.
static const char *const *excluded_classes(const Motion *motion) {
  Strings patterns = {0};
  for (const char *const *pattern = LIBRARY_PATTERNS; *pattern && !motion->enters_library; pattern++)
    vec_push(&patterns, *pattern);
  vec_each (skip, &motion->debugger->skips) {
    if (skip_is_package(*skip) && fnmatch(*skip, motion->first_method->holder->name, 0))
      vec_push(&patterns, *skip);
  }
  vec_push(&patterns, NULL);
  const char *const *list =
      arena_copy(&target_of(motion)->scratch, patterns.items, patterns.count * sizeof *patterns.items);
  vec_destroy(&patterns);
  return list;
}

static bool request_step(Motion *motion, JdwpStepSize size, JdwpStepDepth depth) {
  Filter filter = {.thread = motion->thread, .step_size = size, .step_depth = depth};
  if (size == JDWP_STEP_LINE) filter.excluded_classes = excluded_classes(motion);
  motion->step = request_set(target_of(motion), JDWP_EVENT_SINGLE_STEP, &filter);
  return motion->step.id;
}

static bool plant(Motion *motion, Requests *traps, Method *method, Bcis *bcis) {
  bool ok = true;
  vec_each (bci, bcis) {
    vec_push(traps, request_set(target_of(motion), JDWP_EVENT_BREAKPOINT,
                                &(Filter){.thread = motion->thread, .location = {method, *bci}}));
    ok &= vec_last(traps).id != 0;
  }
  vec_destroy(bcis);
  return ok;
}

static void trap_handlers(Motion *motion) {
  Target *target = target_of(motion);
  request_clear(target, &motion->exceptions);
  motion->certain_hits = 0;
  uint32_t frame_count = thread_frame_count(target, motion->thread);
  Map seen = {0};
  Method *method;
  for (Frame frame = {motion->thread, frame_count - MIN(frame_count, motion->height)};
       (method = frame_location(target, frame).method); frame.level++) {
    if (map_get(&seen, (uintptr_t)method)) continue;
    map_put(&seen, (uintptr_t)method, method);
    Bcis handlers = {0};
    flow_handlers(method, &handlers);
    plant(motion, &motion->handler_traps, method, &handlers);
  }
  map_destroy(&seen);
}

// Whether a motion by lines is over on getting here, in its own frame.
static bool is_destination(const Motion *motion, Location location) {
  if (motion->kind == MOTION_FINISH || !location_starts_line(location)) return false;
  SourceLine here = location_source(location), origin = location_source(motion->origin);
  // An inline function's body is passed over like any other call.
  return !source_lines_equal(here, origin) && (!here.is_inlined || origin.is_inlined) &&
         (motion->kind != MOTION_UNTIL || location.bci > motion->origin.bci);
}

typedef struct ExitSearch {
  const Motion *motion;
  Bcis exits;
} ExitSearch;

static bool visit_until_exit(void *context, const Bytecode *instruction) {
  ExitSearch *search = context;
  bool is_exit = opcode_is_return(instruction->op) ||
                 is_destination(search->motion, (Location){search->motion->origin.method, instruction->bci});
  if (is_exit) vec_push(&search->exits, instruction->bci);
  return !is_exit;
}

// Each inner frame that stands where the motion's does has to leave through the traps, unless something is
// thrown. Those hits need no look at the stack, whose depth HotSpot takes milliseconds to count.
static void count_certain_hits(Motion *motion, uint32_t frame_count) {
  Target *target = target_of(motion);
  if (!motion->exceptions.id || motion->after_result.method ||
      frame_count < motion->height + LEAST_FRAMES_COUNTED)
    return;
  Location waiting = frame_location(target, (Frame){motion->thread, frame_count - motion->height});
  if (!waiting.method) return;
  for (Frame frame = {motion->thread, 1}; frame.level < frame_count - motion->height; frame.level++)
    motion->certain_hits += location_equals(frame_location(target, frame), waiting);
}

// Lets the motion's frame, which is at `location`, run on.
static bool run_in_frame(Motion *motion, Location location) {
  Target *target = target_of(motion);
  Bytecode instruction;
  if (!flow_decode(location, &instruction) || opcode_is_return(instruction.op)) {
    if (motion->kind == MOTION_FINISH && *method_result(location.method) != JDWP_TAG_VOID)
      motion->exit =
          request_set(target, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, &(Filter){.thread = motion->thread});
    motion->caller.method = NULL;
    return request_step(motion, JDWP_STEP_MIN, JDWP_STEP_OUT);
  }
  ExitSearch search = {.motion = motion};
  Bcis roots = {0};
  vec_push(&roots, location.bci);
  flow_walk(location.method, &roots, visit_until_exit, &search);
  motion->exceptions = request_set(target, JDWP_EVENT_EXCEPTION,
                                   &(Filter){.thread = motion->thread, .caught = true, .uncaught = true});
  return plant(motion, &motion->traps, location.method, &search.exits);
}

static bool step_by_line(Motion *motion) {
  return request_step(motion, JDWP_STEP_LINE, motion->kind == MOTION_STEP ? JDWP_STEP_INTO : JDWP_STEP_OVER);
}

// Backwards there is nothing to compile, so the VM's own steps do all the work.
static bool begin_backwards(Motion *motion, uint32_t level) {
  return motion->kind == MOTION_FINISH || level ? request_step(motion, JDWP_STEP_MIN, JDWP_STEP_OUT)
                                                : step_by_line(motion);
}

bool motion_begin(Motion *motion, Debugger *debugger, MotionKind kind, Frame frame) {
  Target *target = debugger->target;
  Location origin = frame_location(target, frame);
  uint32_t height = thread_frame_count(target, frame.thread) - frame.level;
  *motion = (Motion){debugger, kind,   frame.thread,  height,
                     origin,   height, origin.method, .start_nanos = monotonic_nanos()};
  if (!origin.method) return false;
  motion->first_path = location_source(origin).path;
  motion->enters_library = debugger->steps_into_library || name_is_library(origin.method->holder->name);
  if (kind == MOTION_STEP_INSTRUCTION || kind == MOTION_NEXT_INSTRUCTION)
    return request_step(motion, JDWP_STEP_MIN,
                        kind == MOTION_STEP_INSTRUCTION ? JDWP_STEP_INTO : JDWP_STEP_OVER);
  if (debugger->backwards) return begin_backwards(motion, frame.level);
  if (kind == MOTION_STEP && (frame.level || thread_abandoned_call(target, frame.thread)))
    motion->kind = MOTION_NEXT;
  if (motion->kind == MOTION_STEP) return step_by_line(motion);
  if (kind == MOTION_FINISH && !target->is_cjvm && flow_has_loop(origin.method))
    motion->caller = frame_location(target, (Frame){frame.thread, frame.level + 1});
  return run_in_frame(motion, origin);
}

// JDWP cannot read the operand stack, so the caller must either get no result or store it in a variable.
void motion_tick(Motion *motion) {
  Location caller = motion->caller;
  if (!caller.method || !motion->traps.count || motion->deeper_hits ||
      monotonic_nanos() - motion->start_nanos < (int64_t)HAND_OVER_MILLIS * NANOS_PER_MILLI)
    return;
  motion->caller.method = NULL;
  Bytecode instruction;
  if (!flow_decode(caller, &instruction) || !opcode_is_invoke(instruction.op) ||
      *motion->origin.method->name == '<')
    return;
  const char *result = method_result(motion->origin.method);
  if (*result != JDWP_TAG_VOID) {
    if (!flow_next(caller.method, &instruction) || !(opcode_table[instruction.op].flags & OPF_STORES)) return;
    motion->result = (Variable){.signature = result, .slot = instruction.index};
  }
  motion->after_result = (Location){caller.method, instruction.bci + instruction.length};
  Requests old_traps = motion->traps;
  Bcis trap = {0};
  vec_push(&trap, motion->after_result.bci);
  motion->traps = (Requests){0};
  motion->certain_hits = 0;
  plant(motion, &motion->traps, caller.method, &trap);
  requests_clear(target_of(motion), &old_traps);
}

typedef enum Progress { GOING_ON, COMPLETE } Progress;

// If a request cannot be made the program would run away, so the motion ends where it is.
static Progress going_on_if(bool requested) { return requested ? GOING_ON : COMPLETE; }

// When a skipped class calls back, HotSpot notices only after the first instruction.
static bool is_near_entry(Location location) {
  Bytecode first;
  return flow_decode((Location){location.method, 0}, &first) && location.bci == first.length &&
         !opcode_is_invoke(first.op);
}

static Progress arrive_stepping(Motion *motion, Location location, uint32_t height) {
  if (height > motion->height && is_skipped_by_user(motion, location.method, false) &&
      location.method != motion->first_method)
    return going_on_if(request_step(motion, JDWP_STEP_MIN, JDWP_STEP_OUT));
  bool skipped = is_skipped(motion, location.method);
  if (!skipped && (location_starts_line(location) || is_near_entry(location))) return COMPLETE;
  // From library code, the way back to the program's own may lead through a call.
  if (skipped) motion->kind = MOTION_STEP;
  motion->height = MIN(motion->height, height);
  return going_on_if(step_by_line(motion));
}

static Progress arrive_in_caller(Motion *motion, Location location, uint32_t height) {
  if (motion->kind == MOTION_FINISH) {
    if (motion->result.signature && location_equals(location, motion->after_result))
      motion->returned = *frame_read(target_of(motion), (Frame){motion->thread, 0}, &motion->result, 1);
    return method_is_generated(location.method) && height > 1
               ? going_on_if(request_step(motion, JDWP_STEP_MIN, JDWP_STEP_OUT))
               : COMPLETE;
  }
  if (is_skipped(motion, location.method)) return arrive_stepping(motion, location, height);
  if (location_starts_line(location)) return COMPLETE;
  // As in gdb, the rest of the caller's line is finished too.
  motion->height = height;
  motion->origin = location;
  return going_on_if(run_in_frame(motion, location));
}

// A plain recursion hits the traps a few times in each frame. Anything more is a tree of calls.
static bool tolerates_deeper_hit(Motion *motion, uint32_t height) {
  if (height <= motion->height || !motion->traps.count) return false;
  motion->deepest_hit = MAX(motion->deepest_hit, height - motion->height);
  return ++motion->deeper_hits <= (uint64_t)HITS_PER_FRAME * motion->deepest_hit;
}

static Progress arrive(Motion *motion, Location location) {
  if (motion->kind == MOTION_STEP_INSTRUCTION || motion->kind == MOTION_NEXT_INSTRUCTION) return COMPLETE;
  if (motion->certain_hits) {
    motion->certain_hits--;
    motion->deeper_hits++;
    return GOING_ON;
  }
  uint32_t height = thread_frame_count(target_of(motion), motion->thread);
  if (tolerates_deeper_hit(motion, height)) {
    count_certain_hits(motion, height);
    return GOING_ON;
  }
  motion_end(motion);
  if (motion->kind == MOTION_STEP) return arrive_stepping(motion, location, height);
  if (height > motion->height ||
      (motion->debugger->backwards && motion->kind == MOTION_FINISH && height == motion->height))
    return going_on_if(request_step(motion, JDWP_STEP_MIN, JDWP_STEP_OUT));
  if (motion->debugger->backwards && motion->kind != MOTION_FINISH)
    return arrive_stepping(motion, location, height);
  if (height < motion->height || location.method != motion->origin.method)
    return arrive_in_caller(motion, location, height);
  return is_destination(motion, location) ? COMPLETE : going_on_if(run_in_frame(motion, location));
}

static bool answers_any(const Event *event, const Requests *requests) {
  vec_each (request, requests)
    if (event_answers(event, *request)) return true;
  return false;
}

bool motion_advance(Motion *motion, Events events) {
  const Event *arrival = NULL;
  vec_each (event, &events) {
    if (event_answers(event, motion->exit) && event->location.method == motion->origin.method) {
      motion->returned = event->value;
      request_clear(target_of(motion), &motion->exit);
    }
    if (event_answers(event, motion->exceptions)) trap_handlers(motion);
    if (event_answers(event, motion->step) || answers_any(event, &motion->traps) ||
        answers_any(event, &motion->handler_traps))
      arrival = event;
  }
  return arrival && arrive(motion, arrival->location) == COMPLETE;
}

bool motion_changed_frame(const Motion *motion) {
  Target *target = target_of(motion);
  Location here = frame_location(target, (Frame){motion->thread, 0});
  return here.method != motion->first_method || location_source(here).path != motion->first_path ||
         thread_frame_count(target, motion->thread) != motion->first_height;
}
