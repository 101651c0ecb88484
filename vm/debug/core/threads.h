// Threads as a debugger sees them, and their nested suspensions.
//
// The stopped world is the debug core's one lock: its records change only while the world is stopped, so a
// running thread reads them freely between two safepoints. Unless a function says otherwise, it needs the
// world stopped by debug_stop_world.
#pragma once

#include "vm/debug/core/code.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/safepoint.h"

typedef struct DebugThread {
  Thread *thread; // NULL for a java.lang.Thread that was suspended before its start or after its end.
  Handle dormant; // That java.lang.Thread, in a weak cell.
  uint32_t suspend_count;
  uint32_t generation; // Changes whenever its frames may have.
  uint32_t stepping_demands;
  bool at_event;    // It is waiting where an event suspended it, and can run an invocation.
  uint32_t muted;   // It is running Java code for the debug core, which causes no events. Its own to change.
  Location visited; // The last instruction that the debug core saw it run. Its own to change.
  struct Invocation *invocation;
  struct Departure *departure;
  struct WaitingWrite *waiting_writes;
  struct NoticedWrite *noticed_write;
  Activation *past; // Its frames at the moment shown, while that is in the recorded past.
} DebugThread;

static inline bool thread_is_observable(const Thread *thread) {
  return !thread->internal && !thread->unobserved;
}

// While this is on, debug_stop_world gives each observable thread its DebugThread, as does turning it on.
void debug_adopt_threads(Thread *t, bool on);
Thread *debug_stop_world(Thread *t);
static inline void debug_resume_world(Thread **t) { world_resume(*t); }
// Keeps the world stopped until the end of the block.
#define STOPPED_WORLD_SCOPE(t) \
  Thread *stopper_ __attribute__((cleanup(debug_resume_world), unused)) = debug_stop_world(t)

// Leaf, for any running thread. NULL for a thread that is hidden from debuggers.
static inline DebugThread *debug_thread(const Thread *thread) { return thread->debug; }

// The live threads in the order of their start, and in the recorded past also those that have ended since.
typedef VEC(DebugThread *) DebugThreads;
extern DebugThreads debug_threads;
// Declares `record`, each of them in turn.
#define each_debug_thread(record)    \
  vec_each (listed_, &debug_threads) \
    for (DebugThread *record = *listed_; record; record = NULL)
void debug_thread_list(DebugThread *record, bool listed);

// By the java.lang.Thread. The first returns NULL for one that is neither alive nor suspended.
DebugThread *debug_thread_find(const Object *object);
DebugThread *debug_thread_get(Object *object);
// Leaf, for the one thread that resumes others. Returns NULL unless the thread is suspended and has stopped
// running. Until the caller's next safepoint it can then be found and read as if the world were stopped.
DebugThread *debug_thread_find_parked(const Object *object);
// Leaves that make and free the current thread's record. They need no stopped world, so that starting many
// threads stays cheap.
void debug_thread_begin(Thread *t);
void debug_thread_end(Thread *t);

void debug_suspend(DebugThread *record);
void debug_resume(DebugThread *record);
// Threads that start meanwhile are suspended too, and objects with identifiers are not collected.
void debug_suspend_all(void);
void debug_resume_all(void);
uint32_t debug_all_suspend_count(void);
bool debug_all_are_suspended(void);
// Undoes every suspension.
void debug_release_all(void);

// A thread is in stepping mode while anything demands it. The first may also be called on oneself while the
// world runs.
void debug_demand_stepping(Thread *t, DebugThread *record, bool demanded);
void debug_demand_stepping_of_all(Thread *t, bool demanded);

// Leaves, for the current thread or a stopped one. Like their namesakes in runtime/frames.h, but they show
// the recorded past when the program is in it.
bool debug_frames_first(const DebugThread *record, StackFrame *frame);
bool debug_frame_at(const DebugThread *record, uint32_t depth, StackFrame *frame);
uint32_t debug_frames_count(const DebugThread *record);
Location debug_thread_location(const DebugThread *record);
