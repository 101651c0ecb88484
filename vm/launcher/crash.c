#include "vm/launcher/crash.h"

#include "common/clock.h"
#include "vm/jdk/unsafe/faults.h"
#include "vm/os/commands.h"
#include "vm/os/fatal.h"
#include "vm/os/faults.h"
#include "vm/os/symbols.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { REPORT_FRAMES = 200, SUMMARY_FRAMES = 16, REPORT_SECONDS = 20, LINE_BYTES = 2048 };

// The process is damaged, so nothing here allocates or takes a lock, and a fault abandons only one section.
static struct {
  pid_t reporter; // The thread that crashed first.
  sigjmp_buf next_section;
  int signal, fd, max_frames;
  const siginfo_t *info;
  ucontext_t *context;
} crash;

static struct sigaction previous_actions[NSIG];

static PRINTF_LIKE(1) void print(const char *format, ...) {
  char line[LINE_BYTES];
  va_list args;
  va_start(args, format);
  int length = vsnprintf(line, sizeof line, format, args);
  va_end(args);
  if (write(crash.fd, line, MIN((size_t)length, sizeof line - 1)) < 0) crash.fd = STDERR_FILENO;
}

static void print_headline(void) {
  char place[LINE_BYTES / 2];
  print("#\n# A fatal error has been detected by cjvm %s, on JDK %u:\n#\n", CJ_VERSION, options.jdk_release);
  if (*fatal_message) print("#  %s\n", fatal_message);
  print("#  SIG%s", sigabbrev_np(crash.signal));
  if (crash.info->si_code > 0) print(" at address 0x%lx", (uintptr_t)crash.info->si_addr);
  print(", pid=%d, tid=%d\n", getpid(), gettid());
  describe_address(place, sizeof place, *context_pc(crash.context));
  print("#  in %s\n#\n", place);
}

static void print_native_stack(void) {
  void *addresses[REPORT_FRAMES];
  int count = backtrace(addresses, REPORT_FRAMES), first = 0;
  for (int i = count - 1; i >= 0; i--)
    if ((uintptr_t)addresses[i] == *context_pc(crash.context)) first = i;
  print("\nNative frames:\n");
  for (int i = first; i < MIN(count, first + crash.max_frames); i++) {
    char place[LINE_BYTES / 2];
    // A return address may lie past the end of its function.
    describe_address(place, sizeof place, (uintptr_t)addresses[i] - (i > first));
    print("  %s\n", place);
  }
}

static void print_java_stack(void) {
  if (!current_thread) return;
  print("\nJava frames:\n");
  int left = crash.max_frames;
  each_frame (frame, current_thread) {
    const Method *method = frame.method;
    print("  %s.%s%s", method->holder->name->text, method->name->text, method->descriptor->text);
    if (method_is_native(method))
      print(" (native)\n");
    else
      print("+%u, line %d%s\n", frame.bci, method_line_at(method, frame.bci),
            frame.activation->kind->compiled ? " (compiled)" : "");
    if (!--left) break;
  }
}

static void print_registers(void) {
  print("\nRegisters:\n");
#ifdef __x86_64__
  static const char *const names[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rdi",
                                      "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp", "rip"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    print("  %-3s 0x%016llx\n", names[i], crash.context->uc_mcontext.gregs[i]);
#else
  for (int i = 0; i < 31; i++) print("  x%-2d 0x%016llx\n", i, crash.context->uc_mcontext.regs[i]);
#endif
}

static void print_threads(void) {
  static const char *const states[] = {"running", "in native code", "blocked"};
  print("\nThreads:\n");
  each_thread (thread) {
    print("%s tid=%d %s", thread == current_thread ? "=>" : "  ", thread->os_id, states[thread->state]);
    const Object *name = thread->object ? field_ref(thread->object, OFFSET(Thread, name)) : NULL;
    if (name && string_is_latin1(name))
      print(" \"%.*s\"", string_length(name), (const char *)array_data(string_value(name)));
    print("\n");
  }
}

static void print_process(void) {
  print("\nJDK: %s\nUptime: %.3f s\nOptions:", options.java_home,
        (double)(monotonic_nanos() - options.start_nanos) / NANOS_PER_SECOND);
  vec_each (argument, &options.vm_arguments) print(" %s", *argument);
  print("\nCommand: %s\n", options_property("sun.java.command") ?: "");
}

static void print_memory_map(void) {
  print("\nMemory map:\n");
  int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  char block[LINE_BYTES / 2];
  for (ssize_t length; (length = read(fd, block, sizeof block)) > 0;) print("%.*s", (int)length, block);
  close(fd);
}

static void print_section(void (*section)(void)) {
  if (sigsetjmp(crash.next_section, true) == 0)
    section();
  else
    print("\n[This part of the report is incomplete]\n");
}

static void print_stacks(int fd, int max_frames) {
  crash.fd = fd;
  crash.max_frames = max_frames;
  print_section(print_headline);
  print_section(print_native_stack);
  print_section(print_java_stack);
}

// Only a file that the user named may be replaced.
static int open_report(char path[PATH_MAX]) {
  const char *patterns[] = {flags.ErrorFile, "hs_err_pid%p.log", "/tmp/hs_err_pid%p.log"};
  for (size_t i = !flags.ErrorFile; i < COUNT_OF(patterns); i++) {
    expand_process_id(path, PATH_MAX, patterns[i]);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (i == 0 ? O_TRUNC : O_EXCL), 0600);
    if (fd >= 0) return fd;
  }
  return -1;
}

static void write_report(void) {
  print_stacks(STDERR_FILENO, SUMMARY_FRAMES);
  char path[PATH_MAX];
  int fd = open_report(path);
  if (fd < 0) {
    print("\n# The report could not be saved: %s\n", strerrordesc_np(errno));
    return;
  }
  print("\n# The full report is in %s\n", path);
  print_stacks(fd, REPORT_FRAMES);
  print_section(print_registers);
  print_section(print_process);
  print_section(print_threads);
  print_section(print_memory_map);
  close(fd);
}

static bool call_previous_handler(int signal, siginfo_t *info, void *context) {
  const struct sigaction *action = &previous_actions[signal];
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return false;
  if (action->sa_flags & SA_SIGINFO)
    action->sa_sigaction(signal, info, context);
  else
    action->sa_handler(signal);
  return true;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  if (number == SIGBUS) unsafe_recover_from_fault();
  if (fault_filters_run(number, info, context)) return;
  if (!load_relaxed(&crash.reporter) && call_previous_handler(number, info, context) && number != SIGABRT)
    return;
  pid_t reporter = 0;
  if (!compare_exchange(&crash.reporter, &reporter, gettid())) {
    if (reporter == gettid()) siglongjmp(crash.next_section, 1);
    for (;;) pause();
  }
  crash.signal = number;
  crash.info = info;
  crash.context = context;
  // Ends the process if the report meets a lock that the crash left held.
  signal(SIGALRM, SIG_DFL);
  alarm(REPORT_SECONDS);
  write_report();
  alarm(0);
  signal(SIGABRT, SIG_DFL);
  if (flags.OnError) run_flag_commands("OnError", flags.OnError);
  abort();
}

void crash_handlers_install(void) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaction(signals[i], &action, &previous_actions[signals[i]]);
}
