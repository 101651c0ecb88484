// ThreadMXBean: what threads are doing, what they hold, and what they have used.
#include "common/clock.h"
#include "common/map.h"
#include "vm/heap/heap.h"
#include "vm/jdk/lang/stack_trace.h"
#include "vm/jdk/management/management.h"
#include "vm/runtime/call.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/thread_object.h"
#include "vm/service/deadlocks.h"

#define THREAD_INFO "java/lang/management/ThreadInfo"

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000 };

bool management_times_contention;

static jlong id_of(const Thread *thread) { return field_long(thread->object, OFFSET(Thread, tid)); }

// These two need threads_lock or the world stopped.
static Thread *find_thread(jlong id) {
  each_thread (thread) {
    if (thread_is_listed(thread) && id_of(thread) == id) return thread;
  }
  return NULL;
}

static Map threads_by_id(void) {
  Map threads = {0};
  each_thread (thread) {
    if (thread_is_listed(thread)) map_put(&threads, id_of(thread), thread);
  }
  return threads;
}

static const jlong *long_elements(jlongArray array) { return array_data(object_of(array)); }

// ---- Counters

typedef jlong (*Measure)(const Thread *thread);

// Linux numbers a thread's clocks by its id.
static jlong thread_clock(const Thread *thread, unsigned which) {
  enum { PER_THREAD = 4 };
  return thread->os_id ? clock_nanos((clockid_t)(~(unsigned)thread->os_id << 3 | PER_THREAD | which)) : 0;
}

static jlong total_time(const Thread *thread) { return thread_clock(thread, 2); }

// It advances by whole ticks, and so may run ahead of the total.
static jlong user_time(const Thread *thread) {
  jlong user = thread_clock(thread, 1), total = total_time(thread);
  return MIN(user, total);
}

static jlong allocation(const Thread *thread) { return (jlong)heap_allocated_bytes(thread); }

// The id 0 stands for the current thread.
static jlong measure_one(JNIEnv *env, jlong id, Measure measure) {
  ENTER_VM(env);
  if (!id) return measure(t);
  LOCK_SCOPE(&threads_lock);
  const Thread *thread = find_thread(id);
  return thread ? measure(thread) : -1;
}

static void measure_each(JNIEnv *env, jlongArray ids, jlongArray results, Measure measure) {
  ENTER_VM(env);
  LOCK_SCOPE(&threads_lock);
  Map threads = threads_by_id();
  for (int32_t i = 0; i < array_length(object_of(ids)); i++) {
    const Thread *thread = map_get(&threads, long_elements(ids)[i]);
    if (thread) field_set_long(object_of(results), array_offset(3, i), measure(thread));
  }
  map_destroy(&threads);
}

static jlong get_one_time(JNIEnv *env, jlong id, jboolean with_system) {
  return measure_one(env, id, with_system ? total_time : user_time);
}

static void get_times(JNIEnv *env, jlongArray ids, jlongArray results, jboolean with_system) {
  measure_each(env, ids, results, with_system ? total_time : user_time);
}

static jlong get_one_allocation(JNIEnv *env, jlong id) { return measure_one(env, id, allocation); }

static void get_allocations(JNIEnv *env, jlongArray ids, jlongArray results) {
  measure_each(env, ids, results, allocation);
}

static jlong get_total_allocation(JNIEnv *env) {
  ENTER_VM(env);
  LOCK_SCOPE(&threads_lock);
  // Threads are read while they allocate, and the sum must never seem to fall.
  static jlong highest;
  jlong sum = (jlong)thread_counts.allocated_by_ended_bytes;
  each_thread (thread) sum += allocation(thread);
  return highest = MAX(highest, sum);
}

static jint get_internal_times(JNIEnv *env UNUSED, jobjectArray names UNUSED, jlongArray times UNUSED) {
  return 0;
}

void management_reset_contention_times(jlong id) {
  LOCK_SCOPE(&threads_lock);
  each_thread (thread) {
    if (!id || (thread_is_listed(thread) && id_of(thread) == id))
      thread->blocked_nanos = thread->waited_nanos = 0;
  }
}

// ---- ThreadInfo

typedef struct Wanted {
  size_t max_depth;
  bool monitors, synchronizers;
} Wanted;

// A thread as it was with the world stopped. The monitors and the synchronizers are runs of handles.
typedef struct Snapshot {
  Handle thread, lock, lock_owner; // `thread` is NULL if it is not alive.
  int32_t state;
  int64_t blocked_count, blocked_millis, waited_count, waited_millis;
  CapturedStack stack;
  Handle monitors, synchronizers;
  VEC(int32_t) monitor_depths;
  size_t synchronizer_count;
} Snapshot;

static void capture_lock(Thread *t, Snapshot *snapshot, const Thread *thread) {
  Object *lock = thread->contended ?: thread->awaited, *owner = NULL;
  if (lock) {
    const Thread *holder = monitor_owner(lock);
    owner = holder && holder != thread ? holder->object : NULL;
  } else {
    lock = thread_park_blocker(thread);
    owner = synchronizer_owner(lock);
  }
  snapshot->lock = handle_new(t, lock);
  snapshot->lock_owner = handle_new(t, owner);
}

static void add_monitor(Thread *t, Snapshot *snapshot, const Thread *thread, Object *object, int32_t depth) {
  if (object == thread->awaited || object == thread->contended) return;
  handle_new(t, object);
  vec_push(&snapshot->monitor_depths, depth);
}

// Frames and the lock stack are in the same order. Locks taken through JNI have the depth -1.
static void capture_monitors(Thread *t, Snapshot *snapshot, const Thread *thread) {
  snapshot->monitors = t->handles_top;
  const HeldLock *held = thread->locks_top;
  size_t depth = 0;
  each_frame (frame, thread) {
    if (depth == snapshot->stack.count) break;
    for (; held > thread->locks && (!held[-1].frame || held[-1].frame == frame.position); held--)
      if (held[-1].frame) add_monitor(t, snapshot, thread, held[-1].object, (int32_t)depth);
    depth++;
  }
  for (held = thread->locks; held < thread->locks_top; held++)
    if (!held->frame) add_monitor(t, snapshot, thread, held->object, -1);
}

static void capture(Thread *t, Snapshot *snapshot, const Thread *thread, Wanted wanted,
                    const OwnedSynchronizers *owned) {
  snapshot->thread = handle_new(t, thread->object);
  snapshot->state = (int32_t)thread->status | (thread->state == THREAD_NATIVE ? STATE_IN_NATIVE : 0) |
                    (thread->poll & POLL_SUSPEND ? STATE_SUSPENDED : 0);
  snapshot->blocked_count = (int64_t)thread->blocked_count;
  snapshot->waited_count = (int64_t)thread->waited_count;
  snapshot->blocked_millis = management_times_contention ? thread->blocked_nanos / NANOS_PER_MILLI : -1;
  snapshot->waited_millis = management_times_contention ? thread->waited_nanos / NANOS_PER_MILLI : -1;
  capture_lock(t, snapshot, thread);
  stack_capture(t, thread, wanted.max_depth, true, &snapshot->stack);
  if (wanted.monitors) capture_monitors(t, snapshot, thread);
  snapshot->synchronizers = t->handles_top;
  vec_each (entry, owned) {
    if (entry->owner == thread->object) handle_new(t, entry->synchronizer);
  }
  snapshot->synchronizer_count = t->handles_top - snapshot->synchronizers;
}

typedef VEC(Snapshot) Snapshots;

static void add_snapshot(Thread *t, Snapshots *snapshots, const Thread *thread, Wanted wanted,
                         const OwnedSynchronizers *owned) {
  vec_push(snapshots, (Snapshot){0});
  if (thread) capture(t, &vec_last(snapshots), thread, wanted, owned);
}

// One for each id, or for each thread if there are no ids.
static Snapshots capture_all(Thread *t, jlongArray ids, Wanted wanted) {
  Snapshots snapshots = {0};
  world_stop(t);
  OwnedSynchronizers owned = wanted.synchronizers ? synchronizers_find_owned() : (OwnedSynchronizers){0};
  if (ids) {
    Map threads = threads_by_id();
    for (int32_t i = 0; i < array_length(object_of(ids)); i++)
      add_snapshot(t, &snapshots, map_get(&threads, long_elements(ids)[i]), wanted, &owned);
    map_destroy(&threads);
  } else {
    each_thread (thread) {
      if (thread_is_listed(thread)) add_snapshot(t, &snapshots, thread, wanted, &owned);
    }
  }
  vec_destroy(&owned);
  world_resume(t);
  return snapshots;
}

static Handle array_of_run(Thread *t, Handle first, size_t count) {
  Handle array = library_new_array(t, known.Object, count);
  for (size_t i = 0; array && i < count; i++) array_set_ref(*array, i, first[i]);
  return array;
}

static Object *thread_info_new(Thread *t, const Snapshot *s) {
  if (!s->thread) return NULL;
  HANDLE_SCOPE(t);
  size_t monitor_count = s->monitor_depths.count;
  Class *cls = BOOT_CLASS(t, THREAD_INFO);
  Handle trace = handle_new(t, cls ? stack_trace_new(t, &s->stack) : NULL);
  Handle monitors = *trace ? array_of_run(t, s->monitors, monitor_count) : NULL;
  Handle synchronizers = monitors ? array_of_run(t, s->synchronizers, s->synchronizer_count) : NULL;
  Handle depths = synchronizers ? library_new_array(t, class_of_primitive(TYPE_INT), monitor_count) : NULL;
  if (!depths) return NULL;
  if (monitor_count) memcpy(array_data(*depths), s->monitor_depths.items, monitor_count * sizeof(int32_t));
  return call_new(t, cls,
                  "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                  "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                  s->thread, s->state, s->lock, s->lock_owner, s->blocked_count, s->blocked_millis,
                  s->waited_count, s->waited_millis, trace, monitors, depths, synchronizers);
}

// Fills the array, or a new one for NULL.
static Handle describe_threads(Thread *t, jlongArray ids, Wanted wanted, Handle infos) {
  Snapshots snapshots = capture_all(t, ids, wanted);
  if (!infos) infos = library_new_array(t, BOOT_CLASS(t, THREAD_INFO), snapshots.count);
  vec_each (snapshot, &snapshots) {
    if (infos && !PUT_ELEMENT(t, infos, snapshot - snapshots.items, thread_info_new(t, snapshot)))
      infos = NULL;
    vec_destroy(&snapshot->stack);
    vec_destroy(&snapshot->monitor_depths);
  }
  vec_destroy(&snapshots);
  return infos;
}

static size_t depth_limit(jint max_depth) { return max_depth < 0 ? SIZE_MAX : (size_t)max_depth; }

static jint get_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos) {
  ENTER_VM_SCOPED(env);
  return describe_threads(t, ids, (Wanted){.max_depth = depth_limit(max_depth)}, (Handle)infos) ? 0 : -1;
}

static jobjectArray dump_threads(JNIEnv *env, jlongArray ids, jboolean monitors, jboolean synchronizers,
                                 jint max_depth) {
  ENTER_VM_SCOPED(env);
  RETURN_REF(
      handle_get(describe_threads(t, ids, (Wanted){depth_limit(max_depth), monitors, synchronizers}, NULL)));
}

static jobjectArray find_deadlocks(JNIEnv *env, jboolean monitors_only) {
  ENTER_VM_SCOPED(env);
  Handle first = t->handles_top;
  world_stop(t);
  ThreadList cycles = deadlocks_find(!monitors_only);
  vec_each (thread, &cycles) {
    if (*thread) handle_new(t, (*thread)->object);
  }
  vec_destroy(&cycles);
  world_resume(t);
  RETURN_REF(first == t->handles_top ? NULL : library_array_of_handles(t, known.Thread, first));
}

static jobjectArray find_monitor_deadlocks(JNIEnv *env) { return find_deadlocks(env, true); }

void management_add_threads(void **slots) {
  slots[SLOT_THREAD_INFO] = get_thread_info;
  slots[SLOT_DUMP_THREADS] = dump_threads;
  slots[SLOT_DEADLOCKS] = find_deadlocks;
  slots[SLOT_MONITOR_DEADLOCKS] = find_monitor_deadlocks;
  slots[SLOT_ONE_THREAD_TIME] = get_one_time;
  slots[SLOT_THREAD_TIMES] = get_times;
  slots[SLOT_ONE_THREAD_ALLOCATION] = get_one_allocation;
  slots[SLOT_THREAD_ALLOCATIONS] = get_allocations;
  slots[SLOT_TOTAL_ALLOCATION] = get_total_allocation;
  slots[SLOT_INTERNAL_THREAD_TIMES] = get_internal_times;
}
