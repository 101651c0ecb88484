#include "vm/launcher/signals.h"

#include "common/clock.h"
#include "common/text.h"
#include "vm/jdk/entry.h"
#include "vm/os/threads.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

// How jdk.internal.misc.Signal names a Java handler, and a refusal. SIG_DFL and SIG_IGN stand for themselves.
#define JAVA_HANDLER ((void *)2)
#define REFUSED ((void *)-1)

enum { DISPATCHER_STACK_BYTES = 2 * MIB, TICK_NANOS = 50 * NANOS_PER_MILLI };

static uint32_t pending[NSIG];
static uint32_t arrivals; // A futex.

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): errno and the futex system call are safe here.
static void on_signal(int number) {
  int saved_errno = errno;
  fetch_add(&pending[number], 1);
  fetch_add(&arrivals, 1);
  futex_wake_all(&arrivals);
  errno = saved_errno;
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

// Unlike SIG_IGN, a handler is not passed on to child processes.
static void ignore_signal(int number UNUSED) {}

static sighandler_t current_handler(int number) {
  struct sigaction action = {0};
  sigaction(number, NULL, &action);
  return action.sa_handler;
}

void signals_init(void) {
  if (current_handler(SIGPIPE) == SIG_DFL) signal(SIGPIPE, ignore_signal);
  if (current_handler(SIGXFSZ) == SIG_DFL) signal(SIGXFSZ, ignore_signal);
  if (!flags.ReduceSignalUsage) signal(SIGQUIT, on_signal);
}

void signals_release(void) {
  for (int number = 1; number < NSIG; number++)
    if (current_handler(number) == on_signal) signal(number, SIG_DFL);
}

static int await_signal(void) {
  for (;;) {
    uint32_t seen = load_ordered(&arrivals);
    for (int number = 1; number < NSIG; number++) {
      if (!load_ordered(&pending[number])) continue;
      fetch_add(&pending[number], -1);
      return number;
    }
    futex_wait(&arrivals, seen, hooks.tick ? monotonic_nanos() + TICK_NANOS : NO_DEADLINE);
    if (hooks.tick) hooks.tick();
  }
}

static void dispatch(Thread *t, int number) {
  HANDLE_SCOPE(t);
  if (number == SIGQUIT && hooks.quit_signal) hooks.quit_signal(t);
  if (number != SIGQUIT) call_static_named(t, "jdk/internal/misc/Signal", "dispatch", "(I)V", number);
  if (!t->exception) return;
  fprintf(stderr, "cjvm: warning: %s was thrown while SIG%s was being handled\n",
          class_java_name(object_class(exception_take(t)))->text, sigabbrev_np(number) ?: "RT");
}

// Most programs never get a signal, so the thread joins the VM only at the first.
static void *run_dispatcher(void *argument UNUSED) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
  int number = await_signal();
  Thread *t = thread_attach(true, false);
  if (!t) cannot_continue("no memory to handle signal %d", number);
  t->unobserved = true;
  thread_create_object(t, system_thread_group, "Signal Dispatcher");
  t->exception = NULL;
  for (;;) {
    dispatch(t, number);
    BLOCKING_SCOPE(t);
    number = await_signal();
  }
}

void signals_start_dispatcher(void) {
  if (!os_thread_start(&(pthread_t){0}, run_dispatcher, NULL, DISPATCHER_STACK_BYTES))
    cannot_continue("there is no memory or thread for handling signals");
}

static bool is_shutdown_signal(int number) {
  return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

JVM_EXPORT void *JVM_RegisterSignal(jint number, void *handler) {
  if (number == SIGSEGV || number == SIGILL || number == SIGFPE || number == SIGQUIT) return REFUSED;
  if (is_shutdown_signal(number)) {
    if (flags.ReduceSignalUsage) return REFUSED;
    // As under nohup.
    if (current_handler(number) == SIG_IGN) return SIG_IGN;
  }
  sighandler_t previous = signal(number, handler == JAVA_HANDLER ? on_signal : (sighandler_t)handler);
  return previous == on_signal ? JAVA_HANDLER : (void *)previous;
}

JVM_EXPORT jboolean JVM_RaiseSignal(jint number) {
  if (flags.ReduceSignalUsage && (is_shutdown_signal(number) || number == SIGQUIT)) return false;
  if (is_shutdown_signal(number) && current_handler(number) == SIG_IGN) return false;
  raise(number);
  return true;
}

JVM_EXPORT jint JVM_FindSignal(const char *name) {
  if (text_starts_with(name, "SIG")) name += strlen("SIG");
  if (text_equals(name, "IO")) return SIGIO;
  if (text_equals(name, "IOT")) return SIGABRT;
  if (text_equals(name, "CLD")) return SIGCHLD;
  for (int number = 1; number < NSIG; number++)
    if (sigabbrev_np(number) && text_equals(sigabbrev_np(number), name)) return number;
  return -1;
}
