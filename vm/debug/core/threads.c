#include "vm/debug/core/threads.h"

#include "vm/debug/core/ids.h"
#include "vm/heap/cells.h"
#include "vm/interp/interp.h"

DebugThreads debug_threads;
static DebugThreads dormant_threads;
static Mutex lists_lock; // For threads that enter or leave the lists while the world runs.
static bool adopting;
static uint32_t all_suspend_count, all_stepping_demands;

static DebugThread *new_record(void) {
  DebugThread *record = xcalloc(1, sizeof *record);
  record->suspend_count = all_suspend_count;
  return record;
}

static DebugThread **find_dormant(const Object *object) {
  vec_each (record, &dormant_threads)
    if (*(*record)->dormant == object) return record;
  return NULL;
}

static void update_stepping(Thread *t, DebugThread *record) {
  bool stepping = record->stepping_demands || all_stepping_demands;
  if (record->thread->stepping != stepping) interp_set_stepping(t, record->thread, stepping);
}

void debug_thread_list(DebugThread *record, bool listed) {
  vec_each (other, &debug_threads) {
    if (*other != record) continue;
    if (!listed) vec_remove(&debug_threads, other - debug_threads.items);
    return;
  }
  if (listed) vec_push(&debug_threads, record);
}

// Threads are listed in the order in which they were started, whichever ran first.
static void insert_in_order(DebugThread *record) {
  vec_push(&debug_threads, record);
  DebugThread **at = &vec_last(&debug_threads);
  for (; at > debug_threads.items && at[-1]->thread->serial > record->thread->serial; at--) *at = at[-1];
  *at = record;
}

static void adopt(Thread *t, Thread *thread) {
  DebugThread **dormant = find_dormant(thread->object);
  DebugThread *record = dormant ? *dormant : new_record();
  if (dormant) {
    cell_free(record->dormant);
    vec_remove(&dormant_threads, dormant - dormant_threads.items);
  }
  record->thread = thread;
  thread->debug = record;
  insert_in_order(record);
  if (record->suspend_count) thread_suspend(thread);
  update_stepping(t, record);
}

static bool needs_record(const Thread *thread) {
  return adopting && !thread->debug && thread_is_observable(thread) && thread->object;
}

void debug_adopt_threads(Thread *t, bool on) {
  adopting = on;
  each_thread (thread)
    if (needs_record(thread)) adopt(t, thread);
}

Thread *debug_stop_world(Thread *t) {
  world_stop(t);
  debug_adopt_threads(t, adopting);
  return t;
}

// A Thread's memory is never freed, only reused, so it can be asked even if it has just ended.
DebugThread *debug_thread_find_parked(const Object *object) {
  const Thread *thread = thread_of(object);
  bool is_parked = thread && (load_ordered(&thread->poll) & POLL_SUSPEND) &&
                   load_ordered(&thread->state) != THREAD_RUNNING;
  return is_parked && thread->object == object ? thread->debug : NULL;
}

DebugThread *debug_thread_find(const Object *object) {
  const Thread *thread = object ? thread_of(object) : NULL;
  if (thread && thread->object == object && thread->debug) return thread->debug;
  each_debug_thread (record)
    if (record->thread->object == object) return record;
  DebugThread **dormant = find_dormant(object);
  return dormant ? *dormant : NULL;
}

DebugThread *debug_thread_get(Object *object) {
  DebugThread *record = debug_thread_find(object);
  if (record) return record;
  record = new_record();
  record->dormant = cell_new_weak(object);
  vec_push(&dormant_threads, record);
  return record;
}

void debug_thread_begin(Thread *t) {
  LOCK_SCOPE(&lists_lock);
  if (needs_record(t)) adopt(t, t);
}

void debug_thread_end(Thread *t) {
  if (t->stepping) interp_set_stepping(t, t, false);
  LOCK_SCOPE(&lists_lock);
  debug_thread_list(t->debug, false);
  free(t->debug);
  t->debug = NULL;
}

void debug_suspend(DebugThread *record) {
  if (record->suspend_count++ == 0 && record->thread) thread_suspend(record->thread);
}

void debug_resume(DebugThread *record) {
  if (!record->suspend_count || --record->suspend_count) return;
  record->generation++;
  if (record->thread) thread_resume(record->thread);
}

static void for_all_records(void (*change)(DebugThread *record)) {
  each_debug_thread (record) change(record);
  vec_each (record, &dormant_threads) change(*record);
}

void debug_suspend_all(void) {
  all_suspend_count++;
  ids_retain(RETAIN_ALL);
  for_all_records(debug_suspend);
}

void debug_resume_all(void) {
  if (all_suspend_count && --all_suspend_count == 0) ids_retain(RETAIN_PINNED);
  for_all_records(debug_resume);
}

uint32_t debug_all_suspend_count(void) { return all_suspend_count; }

bool debug_all_are_suspended(void) {
  each_debug_thread (record)
    if (!record->suspend_count) return false;
  return true;
}

void debug_release_all(void) {
  each_debug_thread (record) record->suspend_count = MIN(record->suspend_count, 1);
  all_suspend_count = MIN(all_suspend_count, 1);
  debug_resume_all();
  vec_each (record, &dormant_threads) {
    cell_free((*record)->dormant);
    free(*record);
  }
  vec_destroy(&dormant_threads);
}

void debug_demand_stepping(Thread *t, DebugThread *record, bool demanded) {
  record->stepping_demands += demanded ? 1 : -1;
  update_stepping(t, record);
}

void debug_demand_stepping_of_all(Thread *t, bool demanded) {
  all_stepping_demands += demanded ? 1 : -1;
  each_debug_thread (record) update_stepping(t, record);
}

bool debug_frames_first(const DebugThread *record, StackFrame *frame) {
  if (LIKELY(!record->past)) return frames_first(record->thread, frame);
  *frame = (StackFrame){.activation = record->past};
  return record->past->kind->newest(frame);
}

bool debug_frame_at(const DebugThread *record, uint32_t depth, StackFrame *frame) {
  bool found = debug_frames_first(record, frame);
  for (; found && depth; depth--) found = frames_next(frame);
  return found;
}

uint32_t debug_frames_count(const DebugThread *record) {
  uint32_t count = 0;
  StackFrame frame;
  for (bool more = debug_frames_first(record, &frame); more; more = frames_next(&frame)) count++;
  return count;
}

Location debug_thread_location(const DebugThread *record) {
  StackFrame frame;
  return debug_frames_first(record, &frame) ? (Location){frame.method, frame.bci} : (Location){0};
}
