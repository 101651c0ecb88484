// The commands for threads and their groups, except those about frames.
#include "vm/debug/core/filters.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/runtime/access.h"
#include "vm/runtime/blocking.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/thread_object.h"

static void name(Call *call, Object *thread) {
  put_string_text(call->out, field_ref(thread, OFFSET(Thread, name)));
}

static void suspend(Call *call UNUSED, Object *thread) { debug_suspend(debug_thread_get(thread)); }

static void resume(Call *call UNUSED, Object *thread) {
  DebugThread *record = debug_thread_find(thread);
  if (record) debug_resume(record);
}

static int32_t status_on_wire(ThreadStatus status) {
  enum { NOT_STARTED = -1 };
  switch (status) {
  case STATUS_NEW: return NOT_STARTED;
  case STATUS_TERMINATED: return JDWP_THREAD_STATUS_ZOMBIE;
  case STATUS_RUNNABLE: return JDWP_THREAD_STATUS_RUNNING;
  case STATUS_SLEEPING: return JDWP_THREAD_STATUS_SLEEPING;
  case STATUS_BLOCKED: return JDWP_THREAD_STATUS_MONITOR;
  default: return JDWP_THREAD_STATUS_WAIT;
  }
}

static void status(Call *call, Object *thread) {
  const DebugThread *record = debug_thread_find(thread);
  bool alive = record && record->thread;
  ThreadStatus state = alive && !record->past ? record->thread->status
                                              : (ThreadStatus)thread_object_get(thread, "threadStatus").i;
  put_int(call->out, status_on_wire(state));
  put_int(call->out, alive && record->suspend_count ? JDWP_SUSPEND_STATUS_SUSPENDED : 0);
}

static void suspend_count(Call *call, Object *thread) {
  const DebugThread *record = debug_thread_find(thread);
  put_int(call->out, record ? (int32_t)record->suspend_count : 0);
}

static Object *group_of(const Object *thread) { return thread_object_get(thread, "group").ref; }
static void thread_group(Call *call, Object *thread) { put_object(call->out, group_of(thread)); }
static void is_virtual(Call *call, Object *thread) { put_byte(call->out, thread_object_is_virtual(thread)); }

// Counting from the top, or -1 if native code took the lock.
static int32_t depth_of(const Thread *thread, const HeldLock *held) {
  int32_t depth = 0;
  each_frame (frame, thread) {
    if (frame.position == held->frame) return depth;
    depth++;
  }
  return -1;
}

static bool is_newest_hold(const Thread *thread, const HeldLock *held) {
  for (const HeldLock *newer = held + 1; newer < thread->locks_top; newer++)
    if (newer->object == held->object) return false;
  return true;
}

static void owned_monitors(Call *call, Object *object) {
  const DebugThread *record = require_suspended(call, object);
  if (!record) return;
  const Thread *thread = record->thread;
  List list = list_begin(call->out);
  for (const HeldLock *held = thread->locks_top; held-- > thread->locks;) {
    if (!is_newest_hold(thread, held) || !monitor_hold_count(thread, held->object)) continue;
    list_add(&list);
    put_tagged_object(call->out, held->object);
    if (call->code == JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO) put_int(call->out, depth_of(thread, held));
  }
}

static void contended_monitor(Call *call, Object *object) {
  const DebugThread *record = require_suspended(call, object);
  if (!record) return;
  put_tagged_object(call->out,
                    record->thread->contended ? record->thread->contended : record->thread->awaited);
}

static void stop(Call *call, Object *thread) {
  Object *exception = read_instance(call, known.Throwable, JDWP_ERROR_INVALID_OBJECT);
  if (require(call, thread_of(thread), JDWP_ERROR_INVALID_THREAD)) thread_throw_async(thread, exception);
}

static void interrupt(Call *call, Object *thread) {
  if (require(call, thread_of(thread), JDWP_ERROR_INVALID_THREAD)) thread_interrupt(thread);
}

static Object *read_group(Call *call) {
  return read_instance(call, known.ThreadGroup, JDWP_ERROR_INVALID_THREAD_GROUP);
}

// Zero for a field that this JDK does not have.
static Value group_field(const Object *group, const char *field_name) {
  const Field *field = optional_field(known.ThreadGroup, field_name);
  return group && field ? field_get(field, group) : NO_VALUE;
}

static void group_name(Call *call) { put_string_text(call->out, group_field(read_group(call), "name").ref); }
static void group_parent(Call *call) { put_object(call->out, group_field(read_group(call), "parent").ref); }

// Later JDKs hold most subgroups through weak references.
static void add_subgroups(List *list, const Object *array, int32_t count) {
  for (int32_t i = 0; array && i < MIN(count, array_length(array)); i++) {
    Object *group = array_ref(array, i);
    if (object_is_a(group, known.Reference)) group = field_ref(group, OFFSET(Reference, referent));
    if (!group) continue;
    list_add(list);
    put_object(list->out, group);
  }
}

static void group_children(Call *call) {
  const Object *group = read_group(call);
  List threads = list_begin(call->out);
  each_debug_thread (record) {
    if (group_of(record->thread->object) != group) continue;
    list_add(&threads);
    put_object(call->out, record->thread->object);
  }
  List groups = list_begin(call->out);
  add_subgroups(&groups, group_field(group, "groups").ref, group_field(group, "ngroups").i);
  add_subgroups(&groups, group_field(group, "weaks").ref, group_field(group, "nweaks").i);
}

const Command thread_commands[] = {
    {JDWP_THREAD_NAME, .on_thread = name},
    {JDWP_THREAD_SUSPEND, STOPS_WORLD, .on_thread = suspend},
    {JDWP_THREAD_RESUME, STOPS_WORLD | NEEDS_PRESENT, .on_thread = resume},
    {JDWP_THREAD_STATUS, READS_THREAD, .on_thread = status},
    {JDWP_THREAD_SUSPEND_COUNT, READS_THREAD, .on_thread = suspend_count},
    {JDWP_THREAD_THREAD_GROUP, .on_thread = thread_group},
    {JDWP_THREAD_IS_VIRTUAL, .on_thread = is_virtual},
    {JDWP_THREAD_OWNED_MONITORS, READS_THREAD | NEEDS_PRESENT, .on_thread = owned_monitors},
    {JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO, READS_THREAD | NEEDS_PRESENT, .on_thread = owned_monitors},
    {JDWP_THREAD_CURRENT_CONTENDED_MONITOR, READS_THREAD | NEEDS_PRESENT, .on_thread = contended_monitor},
    {JDWP_THREAD_STOP, STOPS_WORLD | NEEDS_PRESENT, .on_thread = stop},
    {JDWP_THREAD_INTERRUPT, STOPS_WORLD | NEEDS_PRESENT, .on_thread = interrupt},
    {JDWP_THREAD_GROUP_NAME, .handle = group_name},
    {JDWP_THREAD_GROUP_PARENT, .handle = group_parent},
    {JDWP_THREAD_GROUP_CHILDREN, STOPS_WORLD, .handle = group_children},
    {0},
};
