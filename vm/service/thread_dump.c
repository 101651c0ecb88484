#include "vm/service/thread_dump.h"

#include "common/clock.h"
#include "vm/heap/cells.h"
#include "vm/runtime/access.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"
#include "vm/service/deadlocks.h"
#include "vm/service/names.h"

#include <inttypes.h>

#define ADDRESS "0x%016" PRIxPTR

static const struct StatusWords {
  ThreadStatus status;
  const char *doing, *state;
} status_words[] = {
    {STATUS_RUNNABLE, "runnable", "RUNNABLE"},
    {STATUS_SLEEPING, "waiting on condition", "TIMED_WAITING (sleeping)"},
    {STATUS_WAITING, "in Object.wait()", "WAITING (on object monitor)"},
    {STATUS_WAITING_TIMED, "in Object.wait()", "TIMED_WAITING (on object monitor)"},
    {STATUS_PARKED, "waiting on condition", "WAITING (parking)"},
    {STATUS_PARKED_TIMED, "waiting on condition", "TIMED_WAITING (parking)"},
    {STATUS_BLOCKED, "waiting for monitor entry", "BLOCKED (on object monitor)"},
    {STATUS_TERMINATED, "runnable", "TERMINATED"},
};

static const struct StatusWords *words_for(ThreadStatus status) {
  for (size_t i = 0; i < COUNT_OF(status_words); i++)
    if (status_words[i].status == status) return &status_words[i];
  return &status_words[0];
}

static void print_name(Buffer *out, const Thread *thread) {
  buffer_puts(out, "\"");
  if (thread->object) print_string(out, field_ref(thread->object, OFFSET(Thread, name)));
  buffer_puts(out, "\"");
}

static void print_lock(Buffer *out, const char *relation, const Object *object) {
  buffer_printf(out, "\t- %s<" ADDRESS "> (a ", relation, (uintptr_t)object);
  print_class_name(out, object_class(object));
  if (object_class(object) == known.Class) {
    buffer_puts(out, " for ");
    print_class_name(out, class_of_mirror(object));
  }
  buffer_puts(out, ")\n");
}

static void print_frame(Buffer *out, const StackFrame *frame) {
  const Method *method = frame->method;
  buffer_puts(out, "\tat ");
  print_class_name(out, method->holder);
  buffer_puts(out, ".");
  print_symbol(out, method->name);
  buffer_puts(out, "(");
  print_module_of(out, method->holder, "", "/");
  const Symbol *file = method_is_native(method) ? SYM("Native Method") : class_source_file(method->holder);
  print_symbol(out, file ?: SYM("Unknown Source"));
  int32_t line = method_line_at(method, frame->bci);
  if (file && line >= 0) buffer_printf(out, ":%d", line);
  buffer_puts(out, ")\n");
}

static void print_what_it_awaits(Buffer *out, const Thread *thread) {
  if (thread->contended)
    print_lock(out, thread->awaited ? "waiting to re-lock in wait() " : "waiting to lock ",
               thread->contended);
  else if (thread->awaited)
    print_lock(out, "waiting on ", thread->awaited);
  else if (thread_park_blocker(thread))
    print_lock(out, "parking to wait for  ", thread_park_blocker(thread));
}

static void print_stack(Buffer *out, const Thread *thread) {
  const HeldLock *held = thread->locks_top;
  int64_t depth = 0;
  StackFrame next;
  for (bool more = frames_first(thread, &next); more;) {
    StackFrame frame = next;
    more = frames_next(&next);
    print_frame(out, &frame);
    if (depth++ == 0) print_what_it_awaits(out, thread);
    // Inlined methods share a position; their locks are shown under the outermost.
    if (more && next.position == frame.position) continue;
    for (; held > thread->locks && (!held[-1].frame || held[-1].frame == frame.position); held--)
      if (held[-1].object) print_lock(out, "locked ", held[-1].object);
    if (flags.MaxJavaStackTraceDepth && depth >= flags.MaxJavaStackTraceDepth) break;
  }
}

static void print_heading(Buffer *out, const Thread *thread) {
  clockid_t clock;
  int64_t cpu_nanos = pthread_getcpuclockid(thread->os_thread, &clock) == 0 ? clock_nanos(clock) : 0;
  const struct StatusWords *words = words_for(thread->status);
  print_name(out, thread);
  buffer_printf(out,
                " #%" PRId64 "%s prio=%d os_prio=0 cpu=%.2fms elapsed=%.2fs tid=" ADDRESS
                " nid=0x%x %s  [" ADDRESS "]\n",
                field_long(thread->object, OFFSET(Thread, tid)), thread->daemon ? " daemon" : "",
                thread_object_get(thread->object, "priority").i, (double)cpu_nanos / NANOS_PER_MILLI,
                (double)(monotonic_nanos() - thread->created_nanos) / NANOS_PER_SECOND, (uintptr_t)thread,
                thread->os_id, words->doing, (uintptr_t)thread->stack_end);
  buffer_printf(out, "   java.lang.Thread.State: %s\n", words->state);
}

static void print_synchronizers(Buffer *out, const Thread *thread, const OwnedSynchronizers *all) {
  buffer_puts(out, "   Locked ownable synchronizers:\n");
  size_t length = out->length;
  vec_each (owned, all)
    if (owned->owner == thread->object) print_lock(out, "", owned->synchronizer);
  buffer_puts(out, out->length == length ? "\t- None\n\n" : "\n");
}

static void print_wait(Buffer *out, const Thread *thread) {
  print_name(out, thread);
  const Object *lock = thread->contended ?: thread_park_blocker(thread);
  if (thread->contended)
    buffer_printf(out, ":\n  waiting to lock monitor " ADDRESS " (object " ADDRESS ", a ", (uintptr_t)lock,
                  (uintptr_t)lock);
  else
    buffer_printf(out, ":\n  waiting for ownable synchronizer " ADDRESS ", (a ", (uintptr_t)lock);
  print_class_name(out, object_class(lock));
  buffer_puts(out, "),\n  which is held by ");
  print_name(out, thread_blocker(thread, true));
  buffer_puts(out, "\n\n");
}

// Returns the place after the cycle's NULL.
static Thread **print_deadlock(Buffer *out, Thread **cycle) {
  buffer_puts(out, "\nFound one Java-level deadlock:\n=============================\n");
  for (Thread **member = cycle; *member; member++) print_wait(out, *member);
  buffer_puts(out, "Java stack information for the threads listed above:\n"
                   "===================================================\n");
  for (; *cycle; cycle++) {
    print_name(out, *cycle);
    buffer_puts(out, ":\n");
    print_stack(out, *cycle);
  }
  return cycle + 1;
}

static void print_deadlocks(Buffer *out) {
  ThreadList cycles = deadlocks_find(true);
  uint32_t count = 0;
  for (Thread **at = cycles.items; at && at < cycles.items + cycles.count; count++)
    at = print_deadlock(out, at);
  if (count) buffer_printf(out, "\nFound %u deadlock%s.\n\n", count, count == 1 ? "" : "s");
  vec_destroy(&cycles);
}

typedef struct CellCounter {
  RootVisitor base;
  size_t count;
} CellCounter;

static void count_cell(RootVisitor *visitor, Object **slot UNUSED) { ((CellCounter *)visitor)->count++; }

static int compare_serials(const void *a, const void *b) {
  return COMPARE((*(Thread *const *)a)->serial, (*(Thread *const *)b)->serial);
}

static void print_threads(Buffer *out, bool with_synchronizers) {
  ThreadList threads = {0};
  each_thread (thread)
    if (thread->object && !thread->internal) vec_push(&threads, thread);
  vec_sort(&threads, compare_serials);
  OwnedSynchronizers synchronizers =
      with_synchronizers ? synchronizers_find_owned() : (OwnedSynchronizers){0};
  vec_each (thread, &threads) {
    print_heading(out, *thread);
    print_stack(out, *thread);
    buffer_puts(out, "\n");
    if (with_synchronizers) print_synchronizers(out, *thread, &synchronizers);
  }
  vec_destroy(&synchronizers);
  vec_destroy(&threads);
}

void thread_dump_print(Thread *t, bool with_synchronizers, Buffer *out) {
  char now[32];
  strftime(now, sizeof now, "%F %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  buffer_printf(out, "%s\nFull thread dump cjvm (" CJ_VERSION " %s):\n\n", now,
                options_property("java.vm.info"));
  world_stop(t);
  print_threads(out, with_synchronizers);
  CellCounter globals = {.base = {count_cell}};
  cells_visit(CELL_GLOBAL, &globals.base);
  buffer_printf(out, "JNI global refs: %zu\n\n", globals.count);
  print_deadlocks(out);
  world_resume(t);
}
