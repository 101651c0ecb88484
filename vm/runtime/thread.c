#include "vm/runtime/thread.h"

#include "common/clock.h"
#include "vm/heap/heap.h"
#include "vm/os/memory.h"
#include "vm/runtime/call.h"
#include "vm/runtime/carriers.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"
#include "vm/runtime/solo.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/thread_object.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

__thread Thread *current_thread;
Thread *first_thread;
Mutex threads_lock;
ThreadCounts thread_counts;

// Under threads_lock.
static Thread *last_thread, *spare_threads;
static uint32_t last_serial;
static Condition thread_left;

enum {
  MAX_HANDLES = 4 << 20,
  // Each of the two stacks is this many times -Xss, so that what fits HotSpot's stack fits ours however calls
  // alternate between interpreted and compiled code.
  STACK_SCALE = 2,
  // C stack that Java code leaves for native methods and the VM.
  NATIVE_HEADROOM_BYTES = 96 * KIB,
  // A call checks only where its frame starts. The largest frame takes 512 KiB.
  FRAMES_SLACK_BYTES = 2 * MIB,
  SPARE_MEMORY_COUNT = 16,
  MIN_STACK_BYTES = 128 * KIB,
  MAX_STACK_BYTES = 1 << 30,
};

static size_t stack_bytes_for(int64_t requested_bytes) {
  if (requested_bytes <= 0)
    requested_bytes = flags.ThreadStackSize ? flags.ThreadStackSize * (int64_t)KIB : (int64_t)MIB;
  return align_up(MIN(MAX(requested_bytes, MIN_STACK_BYTES), MAX_STACK_BYTES), 64 * KIB) * STACK_SCALE;
}

// The handles and interpreter frames of a few ended threads, which spares the next ones mapping and faulting.
static char *spare_memory[SPARE_MEMORY_COUNT];
static size_t spare_memory_count; // Under threads_lock.

static size_t memory_bytes_for(size_t stack_bytes) {
  return MAX_HANDLES * sizeof(Object *) + stack_bytes + FRAMES_SLACK_BYTES;
}

static bool is_usual_size(size_t size_bytes) { return size_bytes == memory_bytes_for(stack_bytes_for(0)); }

static char *take_memory(size_t size_bytes) {
  if (is_usual_size(size_bytes)) {
    LOCK_SCOPE(&threads_lock);
    if (spare_memory_count) return spare_memory[--spare_memory_count];
  }
  return memory_reserve(size_bytes);
}

static void give_back_memory(char *start, size_t size_bytes) {
  if (is_usual_size(size_bytes)) {
    LOCK_SCOPE(&threads_lock);
    if (spare_memory_count < SPARE_MEMORY_COUNT) {
      spare_memory[spare_memory_count++] = start;
      return;
    }
  }
  memory_release(start, size_bytes);
}

// The new thread is in the list, and blocked.
static Thread *thread_new(size_t stack_bytes, bool daemon, bool internal) {
  char *memory = take_memory(memory_bytes_for(stack_bytes));
  if (!memory) return NULL;
  HeldLock *locks = (HeldLock *)xcalloc(1, sizeof *locks) + 1;
  char *frames = memory + MAX_HANDLES * sizeof(Object *);

  LOCK_SCOPE(&threads_lock);
  Thread *thread = spare_threads ? spare_threads : xmalloc(sizeof *thread);
  if (spare_threads) spare_threads = thread->next;
  *thread = (Thread){.jni_functions = jni_function_table,
                     .state = THREAD_BLOCKED,
                     .status = STATUS_RUNNABLE,
                     .created_nanos = monotonic_nanos(),
                     .daemon = daemon,
                     .internal = internal};
  thread->locks = thread->locks_top = thread->locks_end = locks;
  thread->handles = thread->handles_top = (Object **)memory;
  thread->handles_end = thread->handles + MAX_HANDLES;
  thread->frames = frames;
  thread->frames_limit = frames + stack_bytes;
  thread->frames_end = thread->frames_limit + FRAMES_SLACK_BYTES;

  safepoint_admit(thread);
  thread->serial = ++last_serial;
  thread->previous = last_thread;
  *(last_thread ? &last_thread->next : &first_thread) = thread;
  last_thread = thread;
  if (!internal) {
    thread_counts.started++;
    thread_counts.daemons += daemon;
    fetch_add(&thread_counts.live, 1);
    thread_counts.peak = MAX(thread_counts.peak, thread_counts.live);
  }
  return thread;
}

// Under threads_lock. A thread stops counting before those who join it go on.
static void uncount(Thread *thread) {
  if (thread->internal) return;
  thread->internal = true;
  fetch_add(&thread_counts.live, -1);
  thread_counts.daemons -= thread->daemon;
  condition_broadcast(&thread_left);
}

static void thread_free(Thread *thread) {
  char *memory = (char *)thread->handles, *memory_end = thread->frames_end;
  {
    LOCK_SCOPE(&threads_lock);
    uncount(thread);
    solo_dismiss(thread);
    thread_counts.allocated_by_ended_bytes += heap_allocated_bytes(thread);
    *(thread->previous ? &thread->previous->next : &first_thread) = thread->next;
    *(thread->next ? &thread->next->previous : &last_thread) = thread->previous;
    free(thread->locks - 1);
    thread->next = spare_threads;
    spare_threads = thread;
  }
  give_back_memory(memory, memory_end - memory);
}

static void adopt_os_thread(Thread *t) {
  current_thread = t;
  t->os_id = gettid();
  t->os_thread = pthread_self();
  pthread_attr_t attributes;
  void *start = NULL;
  size_t size_bytes = 0;
  if (pthread_getattr_np(t->os_thread, &attributes) != 0)
    cannot_continue("there is no memory, or no /proc, to find a thread's stack");
  pthread_attr_getstack(&attributes, &start, &size_bytes);
  pthread_attr_destroy(&attributes);
  t->stack_start = start;
  t->stack_end = t->stack_start + size_bytes;
  char *lowest = t->stack_start + MIN(NATIVE_HEADROOM_BYTES, size_bytes / 2);
  t->stack_limit = MAX(lowest, (char *)__builtin_frame_address(0) - (t->frames_limit - t->frames));
  t->compiled_limit = (uintptr_t)t->stack_limit << COMPILED_LIMIT_SHIFT;
  thread_become_running(t);
}

Thread *thread_attach(bool daemon, bool internal) {
  Thread *t = thread_new(stack_bytes_for(0), daemon, internal);
  if (t) adopt_os_thread(t);
  return t;
}

static void run_exit_code(Thread *t) {
  HANDLE_SCOPE(t);
  if (t->exception) {
    Handle uncaught = handle_new(t, exception_take(t));
    call_exact(t, known_method(known.Thread, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V"),
               &t->object, uncaught);
  }
  if (t->exception) {
    Object *name = field_ref(t->object, OFFSET(Thread, name));
    char *text = name ? string_to_utf8(name) : xstrdup("");
    dprintf(STDERR_FILENO, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
            class_java_name(object_class(exception_take(t)))->text, text);
    free(text);
  }
  call_exact(t, known_method(known.Thread, "exit", "()V"), &t->object);
  t->exception = NULL;
  if (hooks.thread_ending) hooks.thread_ending(t);
  t->unobserved = true;
}

static void wake_joiners(Thread *t) {
  monitor_enter(t, t->object, NULL);
  {
    LOCK_SCOPE(&threads_lock);
    thread_set_status(t, STATUS_TERMINATED);
    thread_object_bind(t->object, NULL);
    uncount(t);
  }
  monitor_notify(t, t->object, true);
  monitor_exit(t, t->object);
}

void thread_detach(Thread *t) {
  if (t->object && !t->internal) run_exit_code(t);
  t->exception = NULL;
  while (t->locks_top > t->locks) monitor_exit(t, t->locks_top[-1].object);
  if (t->object) wake_joiners(t);
  jni_thread_release(t);
  heap_retire_tlab(t);
  current_thread = NULL;
  thread_free(t);
}

typedef struct Launch {
  Thread *thread;
  void (*body)(Thread *t, void *context);
  void *context;
  char *service_name; // NULL for a thread of the program's.
} Launch;

static void thread_main(void *argument) {
  Launch launch = *(Launch *)argument;
  free(argument);
  Thread *t = launch.thread;
  adopt_os_thread(t);
  if (launch.service_name) {
    prctl(PR_SET_NAME, launch.service_name);
    // A service must also start in a full heap, where it does without an object.
    if (t->internal)
      thread_create_bare_object(t, launch.service_name);
    else
      thread_create_object(t, system_thread_group, launch.service_name);
    t->exception = NULL;
    free(launch.service_name);
  }
  launch.body(t, launch.context);
  thread_detach(t);
}

static bool launch_thread(Launch launch, size_t stack_bytes) {
  Launch *copy = xmalloc(sizeof *copy);
  *copy = launch;
  Object *object = launch.thread->object;
  Load load = {thread_main, copy, stack_bytes + 2 * (size_t)NATIVE_HEADROOM_BYTES,
               object && thread_object_is_virtual(object)};
  if (carrier_start(load, &launch.thread->os_thread)) return true;
  if (object) {
    thread_set_status(launch.thread, STATUS_NEW);
    thread_object_bind(object, NULL);
  }
  thread_free(launch.thread);
  free(launch.service_name);
  free(copy);
  return false;
}

static bool throw_no_thread(Thread *t) {
  return throw_new(
      t, JAVA_LANG "OutOfMemoryError",
      "unable to create native thread: possibly out of memory or process/resource limits reached");
}

static void run_program_thread(Thread *t, void *context UNUSED) {
  char *name = string_to_utf8(field_ref(t->object, OFFSET(Thread, name)));
  prctl(PR_SET_NAME, name);
  free(name);
  if (hooks.thread_started) hooks.thread_started(t);
  // JDK 17 lets a thread be stopped before it is started.
  const Field *stillborn = optional_field(known.Thread, "stillborn");
  if (stillborn && field_get(stillborn, t->object).i) return;
  call_virtual(t, known_method(known.Thread, "run", "()V"), &t->object);
}

bool thread_start(Thread *t, Handle object) {
  if (thread_of(*object)) return throw_new(t, JAVA_LANG "IllegalThreadStateException", NULL);
  size_t stack_bytes = stack_bytes_for(thread_object_get(*object, "stackSize").j);
  Thread *thread = thread_new(stack_bytes, thread_object_get(*object, "daemon").i, false);
  if (!thread) return throw_no_thread(t);
  thread->object = *object;
  thread_object_bind(*object, thread);
  thread_set_status(thread, STATUS_RUNNABLE);
  return launch_thread((Launch){.thread = thread, .body = run_program_thread}, stack_bytes) ||
         throw_no_thread(t);
}

bool thread_start_service(Thread *t, const char *name, bool visible, void (*body)(Thread *t, void *context),
                          void *context) {
  size_t stack_bytes = stack_bytes_for(4 * MIB);
  Thread *thread = thread_new(stack_bytes, true, !visible);
  if (thread) thread->unobserved = true;
  return (thread && launch_thread((Launch){thread, body, context, xstrdup(name)}, stack_bytes)) ||
         throw_no_thread(t);
}

void threads_await_others(Thread *t) {
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&threads_lock);
  uint32_t own_share = !t->daemon && !t->internal;
  while (thread_counts.live - thread_counts.daemons > own_share) condition_wait(&thread_left, &threads_lock);
}

void thread_visit_roots(Thread *thread, RootVisitor *visitor) {
  Object **fields[] = {&thread->object,    &thread->exception, &thread->async_exception,
                       &thread->contended, &thread->awaited,   &thread->scoped_values};
  for (size_t i = 0; i < COUNT_OF(fields); i++) visitor->visit(visitor, fields[i]);
  if (thread->forced_result_is_ref) visitor->visit(visitor, &thread->forced_result.ref);
  for (Object **handle = thread->handles; handle < thread->handles_top; handle++)
    visitor->visit(visitor, handle);
  for (HeldLock *held = thread->locks; held < thread->locks_top; held++)
    visitor->visit(visitor, &held->object);
}
