#include "vm/debug/record/travel.h"

#include "vm/debug/core/observers.h"
#include "vm/debug/record/past_events.h"

// A moment, by how many of its page's there are up to and including it.
typedef struct Position {
  size_t page, count;
} Position;

// What the search backwards needs to know of a moment.
typedef struct Mark {
  DebugThread *thread; // NULL if it is hidden.
  Location location;
  int32_t from_bci;
  uint32_t frame_count;
  bool is_arrival, would_stop;
} Mark;

typedef VEC(Mark) Marks;

// The last thread to run stands where it last arrived, so that moment is the present. It is found on the way
// back.
static Position present;
static bool present_is_known;
// The thread that ran last, and the one that the debugger was last shown.
static uint32_t present_serial, focus_serial;

static void restart_steps(Thread *t) {
  each_request (request, JDWP_EVENT_SINGLE_STEP)
    if (!request->spent) step_begin(t, &request->step);
}

static void frames_have_changed(Thread *t) {
  each_debug_thread (record) record->generation++;
  restart_steps(t);
}

void travel_to_present(Thread *t) {
  if (!history.is_shown) return;
  replay_end(t);
  frames_have_changed(t);
}

// Returns whether the debugger now has a stop. It replaces the suspension that the debugger meant to end.
static bool report(Thread *t, Encounter *encounter, const Track *track) {
  bool stops = false;
  vec_each (match, &encounter->set.matches) stops |= match->request->policy != JDWP_SUSPEND_NONE;
  if (stops) {
    focus_serial = track->serial;
    replay_list_ghosts();
  }
  encounter->set.suspends_all = stops;
  event_set_report(t, &encounter->set);
  arena_destroy(&encounter->events);
  if (!stops) return false;
  debug_resume_all();
  frames_have_changed(t);
  return true;
}

static DebugThread *thread_to_show(void) {
  DebugThread *any = NULL;
  each_debug_thread (record) {
    if (!debug_thread_location(record).method) continue;
    if (record->thread->serial == focus_serial) return record;
    if (!any) any = record;
  }
  return any;
}

static void report_end(Thread *t, JdwpHistoryEnd end) {
  Event event = {.kind = JDWP_EVENT_HISTORY_END, .thread = thread_to_show(), .history_end = end};
  if (event.thread) event.location = debug_thread_location(event.thread);
  observers_report_unasked(t, &event, JDWP_SUSPEND_ALL);
  debug_resume_all();
}

static Location location_of(const Moment *moment) {
  const PastFrame *top = past_stack_top(&moment->track->shown);
  return (Location){top->method, top->bci};
}

static void offer_step(Thread *t, Encounter *encounter, Request *request, Location location) {
  Event event = {.kind = JDWP_EVENT_SINGLE_STEP, .thread = request->step.thread, .location = location};
  encounter_offer(t, encounter, request, &event);
}

static bool stops_going_forwards(Thread *t, const Moment *moment) {
  HANDLE_SCOPE(t);
  Encounter encounter = {0};
  each_request (request, JDWP_EVENT_SINGLE_STEP) {
    Step *step = &request->step;
    if (request->spent || step->thread != moment->track->record) continue;
    Location location = location_of(moment);
    if (moment->kind == MOMENT_RETURN) step_notice_return(t, step, location.method);
    if (moment->kind != MOMENT_ARRIVAL || !step_ends_at(t, step, location)) continue;
    offer_step(t, &encounter, request, location);
    step_begin(t, step);
  }
  encounter_moment(t, &encounter, moment);
  return encounter.events.blocks && report(t, &encounter, moment->track);
}

static bool is_present(void) {
  return replay_page() == present.page && replay_moment_count() == present.count;
}

static void travel_forwards(Thread *t) {
  for (Moment moment;;) {
    while (replay_next(&moment) && !is_present())
      if (moment.track->record && stops_going_forwards(t, &moment)) return;
    if (is_present() || replay_page() + 1 == history.pages.count) break;
    replay_open(replay_page() + 1);
  }
  focus_serial = present_serial;
  travel_to_present(t);
  report_end(t, JDWP_HISTORY_PRESENT);
}

// Replays the page from its start, for at most `limit` moments.
static void mark_moments(Thread *t, size_t page, size_t limit, Marks *marks) {
  replay_open(page);
  marks->count = 0;
  for (Moment moment; marks->count < limit && replay_next(&moment);) {
    HANDLE_SCOPE(t);
    Encounter trial = {.is_trial = true};
    if (moment.track->record) encounter_moment(t, &trial, &moment);
    vec_push(marks, (Mark){.thread = moment.track->record,
                           .location = location_of(&moment),
                           .from_bci = moment.from_bci,
                           .frame_count = moment.track->shown.frames.count,
                           .is_arrival = moment.kind == MOMENT_ARRIVAL,
                           .would_stop = trial.would_stop});
  }
}

static void find_present(size_t page, Marks *marks) {
  while (marks->count && !vec_last(marks).thread) marks->count--;
  if (!marks->count) return;
  present_is_known = true;
  focus_serial = present_serial = vec_last(marks).thread->thread->serial;
  if (!vec_last(marks).is_arrival) return;
  present = (Position){page, marks->count};
  marks->count--;
}

static bool begins_line(const Mark *mark) {
  const Method *method = mark->location.method;
  return mark->from_bci < 0 ||
         method_line_at(method, mark->from_bci) != method_line_at(method, mark->location.bci);
}

// Is shown the moments from the newest on, and keeps the step's frame_count at the least that it has seen.
static bool step_back_ends_at(Step *step, const Mark *mark) {
  if (!mark->is_arrival || step->thread != mark->thread) return false;
  bool is_deeper = mark->frame_count > step->frame_count, is_caller = mark->frame_count < step->frame_count;
  step->frame_count = MIN(step->frame_count, mark->frame_count);
  if (step->depth == JDWP_STEP_OUT ? !is_caller : is_deeper && step->depth == JDWP_STEP_OVER) return false;
  return step_enters(step, mark->location.method) &&
         (step->depth == JDWP_STEP_OUT || step->size == JDWP_STEP_MIN || begins_line(mark));
}

static bool stops_going_backwards(Thread *t, const Mark *mark, Position position) {
  Request *ended = NULL;
  each_request (request, JDWP_EVENT_SINGLE_STEP)
    if (!request->spent && step_back_ends_at(&request->step, mark)) ended = request;
  if (!ended && !mark->would_stop) return false;
  replay_open(position.page);
  Moment moment;
  do replay_next(&moment);
  while (replay_moment_count() < position.count);
  HANDLE_SCOPE(t);
  Encounter encounter = {0};
  if (ended) offer_step(t, &encounter, ended, mark->location);
  if (mark->would_stop) encounter_moment(t, &encounter, &moment);
  return report(t, &encounter, moment.track);
}

static bool search_backwards(Thread *t, Marks *marks) {
  size_t limit = MAX(replay_moment_count(), 1) - 1;
  for (size_t page = replay_page() + 1; page--; limit = SIZE_MAX) {
    mark_moments(t, page, limit, marks);
    if (!present_is_known) find_present(page, marks);
    for (size_t count = marks->count; count; count--)
      if (stops_going_backwards(t, &marks->items[count - 1], (Position){page, count})) return true;
  }
  return false;
}

static void travel_backwards(Thread *t) {
  if (!history.is_shown) {
    replay_begin();
    present_is_known = false;
    present = (Position){.page = SIZE_MAX};
    restart_steps(t); // The past has no native frames to count.
  }
  Marks marks = {0};
  bool stopped = search_backwards(t, &marks);
  vec_destroy(&marks);
  if (stopped) return;
  replay_open(0);
  replay_list_ghosts();
  frames_have_changed(t);
  report_end(t, history.has_dropped ? JDWP_HISTORY_DROPPED : JDWP_HISTORY_START);
}

void travel(Thread *t, bool backwards) { (backwards ? travel_backwards : travel_forwards)(t); }
