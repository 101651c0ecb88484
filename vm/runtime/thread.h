// A Java thread, which is one OS thread. It is either running, and may then touch the heap but must poll for
// safepoints, or safe (in native code or blocked), and must then leave the heap alone.
#pragma once

#include "common/vec.h"
#include "vm/os/sync.h"
#include "vm/runtime/types.h"

typedef enum ThreadState {
  THREAD_RUNNING,
  THREAD_NATIVE,
  THREAD_BLOCKED,
  THREAD_STOPPED, // Held at a poll, by a stopped world or a suspension.
} ThreadState;

// Reasons for a thread to leave its fast path at the next poll.
enum {
  POLL_SAFEPOINT = 1,
  POLL_SUSPEND = 2,
  POLL_ASYNC_EXCEPTION = 4,
  POLL_TURN = 8,    // Only one thread may run, and it is not this one.
  POLL_SAMPLE = 16, // The compiler would like to know what code is running.
  POLL_SOLO = 32,   // Another thread runs solo or, for that thread itself, another wants to run (solo.h).
};

// The values of Thread.threadStatus, which are JVMTI's thread states.
typedef enum ThreadStatus {
  STATUS_NEW = 0,
  STATUS_TERMINATED = 0x2,
  STATUS_RUNNABLE = 0x5,
  STATUS_SLEEPING = 0xe1,
  STATUS_WAITING = 0x191,
  STATUS_WAITING_TIMED = 0x1a1,
  STATUS_PARKED = 0x291,
  STATUS_PARKED_TIMED = 0x2a1,
  STATUS_BLOCKED = 0x401,
} ThreadStatus;

// The thread's allocation buffer. It is zeroed from `next` to `limit`; both are NULL when there is none.
typedef struct Tlab {
  char *next, *limit;
  char *start, *zeroed, *end;
  uint64_t retired_bytes;
  uint64_t
      sample_at_bytes; // The allocation that takes the thread's total past this is sampled; 0 if undrawn.
  uint32_t critical_depth;
} Tlab;

// One acquisition of a monitor that the thread holds.
typedef struct HeldLock {
  Object *object;
  const void *frame; // The StackFrame.position of the frame that took it, or NULL for JNI and the VM.
  bool is_first;     // No older entry is for the same object, so leaving this one releases the monitor.
} HeldLock;

enum { COMPILED_LIMIT_SHIFT = 16 };

struct Thread {
  const void *jni_functions; // First, so that a JNIEnv * is the Thread *.
  // stack_limit << COMPILED_LIMIT_SHIFT. Its six high bytes and the two low ones of `poll` then read as one
  // word, which is above the stack pointer if the stack is full or a poll is due.
  uintptr_t compiled_limit;
  uint32_t poll;
  uint32_t state; // A ThreadState.
  bool is_solo;   // No other thread can touch the heap before this one's next safepoint (solo.h).
  Tlab tlab;
  Object *exception;             // Pending, or NULL.
  struct Activation *activation; // The newest (runtime/frames.h).
  char *stack_limit; // Java code throws StackOverflowError rather than take the C stack below this.
  HeldLock *locks_top, *locks_end, *locks;
  Object **handles_top, **handles_end, **handles;
  Object **locals_base; // Where the handles of the newest frame of JNI local references begin.

  // The interpreter's frames have a stack of their own, which grows upwards.
  char *frames, *frames_limit, *frames_end;
  bool stepping;        // hooks.instruction runs before every instruction.
  uint8_t frame_action; // What a debugger wants done with the top frame before it goes on.
  Value forced_result;
  bool forced_result_is_ref;
  uint8_t throw_depth; // How many exceptions the VM is constructing, one inside another.

  Object *object;          // The java.lang.Thread; NULL while it is being made.
  Object *async_exception; // From Thread.stop.
  Object *contended;       // The object whose monitor the thread is blocked on entering, or NULL.
  Object *awaited;         // The object on which it called wait, or NULL.
  Object *scoped_values;   // ScopedValue's cache, from JDK 21 on.
  ThreadStatus status;
  bool daemon;
  bool internal;   // One of the VM's own: hidden from Java code and debuggers.
  bool unobserved; // Hidden from debuggers only: it serves tools even while they suspend the program, or is
                   // ending.
  bool only_reads; // Changes nothing in the heap and takes no monitor, so it may run beside a solo.
  uint32_t serial; // Counts from 1 in the order of creation.
  int64_t created_nanos;
  pid_t os_id;
  pthread_t os_thread;
  char *stack_start, *stack_end; // The C stack, low address first.
  uint64_t blocked_count, waited_count;
  int64_t blocked_nanos, waited_nanos;

  uint32_t wakeups; // A futex that changes whenever a sleeping thread should look again.
  bool is_asleep;   // On that futex.
  uint16_t waits_since_miss, spin_backoff;
  uint32_t park_permit;
  Thread *next, *previous;

  // Each belongs to the layer that it names.
  struct JniThread *jni;
  struct DebugThread *debug;
};

// NULL on a thread that is not attached.
extern __thread Thread *current_thread __attribute__((tls_model("initial-exec")));

// Every live thread. The list changes only in a running thread that holds threads_lock; read it under that
// lock or with the world stopped. A Thread that has left the list is reused, never freed, so a late wake-up
// is harmless.
extern Thread *first_thread;
extern Mutex threads_lock;
#define each_thread(thread) for (Thread *thread = first_thread; thread; thread = thread->next)

typedef struct ThreadCounts {
  uint32_t live, daemons, peak; // Internal threads are not counted.
  uint64_t started;
  uint64_t allocated_by_ended_bytes; // By the threads that have left the list.
} ThreadCounts;
extern ThreadCounts thread_counts; // Under threads_lock.

// Makes the calling OS thread a running Thread that has no java.lang.Thread yet. Returns NULL without memory.
Thread *thread_attach(bool daemon, bool internal);
// Gives such a thread its java.lang.Thread, by the constructor (ThreadGroup, String). A NULL name is
// generated.
bool thread_create_object(Thread *t, Handle group, const char *name);
// Reports an uncaught exception, runs Thread.exit, releases locks, wakes joiners and frees the Thread.
void thread_detach(Thread *t);
// Thread.start0. Throws OutOfMemoryError if the system has no thread to give.
bool thread_start(Thread *t, Handle object);
// Starts a daemon of the VM's own in the system group, which runs `body` in the running state. A visible one
// is listed like HotSpot's "Signal Dispatcher"; the others are internal.
bool thread_start_service(Thread *t, const char *name, bool visible, void (*body)(Thread *t, void *context),
                          void *context);
// Blocks until the caller is the only thread that is not a daemon.
void threads_await_others(Thread *t);
// The root of the tree of thread groups, set at start-up.
extern Handle system_thread_group;

// Leaves. The Thread of a java.lang.Thread, or NULL unless it is alive. For any thread but the caller's own,
// use the result only under threads_lock or with the world stopped.
Thread *thread_of(const Object *object);
void thread_set_status(Thread *t, ThreadStatus status);
// The fields that later JDKs keep in Thread.holder: "group", "priority", "daemon", "threadStatus",
// "stackSize".
Value thread_object_get(const Object *object, const char *field);
// With the world stopped. The thread's own fields, handles and locks, but not its frames.
void thread_visit_roots(Thread *thread, RootVisitor *visitor);
