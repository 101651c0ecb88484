#include "vm/jit/log.h"

#include "common/clock.h"
#include "vm/jit/jit.h"
#include "vm/runtime/options.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static char *method_label(const Method *method) {
  return xasprintf("%s::%s", class_java_name(method->holder)->text, method->name->text);
}

bool method_matches(const Method *method, const char *pattern) {
  if (!pattern) return false;
  char *label = method_label(method);
  bool matches = !fnmatch(pattern, label, 0);
  free(label);
  return matches;
}

// The columns are HotSpot's: milliseconds since the start, a serial number, and % for a loop.
static void print_event(const Method *method, int32_t loop_bci, uint32_t serial, char *event) {
  char *label = method_label(method), at[16] = "";
  if (loop_bci >= 0) snprintf(at, sizeof at, " @ %d", loop_bci);
  dprintf(STDOUT_FILENO, "%7" PRId64 " %5u %c %s%s (%u bytes)   %s\n",
          (monotonic_nanos() - options.start_nanos) / NANOS_PER_MILLI, serial,
          loop_bci >= 0              ? '%'
          : method_is_native(method) ? 'n'
                                     : ' ',
          label, at, method->code_length, event);
  free(label);
  free(event);
}

// perf looks for this very path.
static void add_to_perf_map(const void *start, size_t size_bytes, const char *name, const char *suffix) {
  static int map = -1;
  if (map < 0) {
    char *path = xasprintf("/tmp/perf-%d.map", getpid());
    unlink(path);
    map = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (map < 0) perror(path);
    free(path);
    flags.PerfMap = map >= 0;
    if (map < 0) return;
  }
  dprintf(map, "%" PRIxPTR " %zx %s%s\n", (uintptr_t)start, size_bytes, name, suffix);
}

void log_stub(const char *name, const void *start, size_t size_bytes) {
  if (flags.PerfMap) add_to_perf_map(start, size_bytes, name, " (stub)");
}

static int64_t total_nanos;

int64_t jit_total_nanos(void) { return load_relaxed(&total_nanos); }

void log_compiled(const CompiledCode *code, int64_t nanos) {
  fetch_add(&total_nanos, nanos);
  if (flags.PerfMap) {
    char *label = method_label(code->method);
    add_to_perf_map(code->start, code->size_bytes, label, code->loop_bci >= 0 ? " (loop)" : "");
    free(label);
  }
  if (!flags.PrintCompilation) return;
  print_event(code->method, code->loop_bci, code->serial,
              xasprintf("%u bytes of code in %" PRId64 " us", code->size_bytes, nanos / 1000));
}

void log_abandoned(const Method *method, int32_t loop_bci, const char *reason) {
  if (flags.PrintCompilation) print_event(method, loop_bci, 0, xasprintf("COMPILE SKIPPED: %s", reason));
}

void log_retired(const CompiledCode *code, const char *reason) {
  if (flags.PrintCompilation)
    print_event(code->method, code->loop_bci, code->serial, xasprintf("made not entrant: %s", reason));
}

static const char *failure_text(const Site *site) {
  if (site->kind != SITE_TRAP) return "exception handler";
  switch (site->failure) {
  case FAILED_CHECK: return "failed check";
  case FAILED_GUESS: return "wrong guess";
  case FAILED_HOISTING:
  case FAILED_HOISTING_AGAIN: return "hoisted guard";
  case FAILED_RANGE: return "hoisted range check";
  case FAILED_ALIASING: return "hoisted element of an array that the loop writes";
  case FAILED_BREAKPOINT: return "debugger";
  default: return "new code";
  }
}

void log_trap(const CompiledCode *code, const Site *site) {
  if (!flags.TraceDeoptimization) return;
  const FrameRecord *newest = map_first_frame(site_map(code, site));
  bool is_trap = site->kind == SITE_TRAP;
  char *label = method_label(is_trap ? (Method *)(uintptr_t)site->blamed_method : record_method(newest));
  print_event(
      code->method, code->loop_bci, code->serial,
      xasprintf("trap: %s at %s @ %u", failure_text(site), label, is_trap ? site->blamed_bci : newest->bci));
  free(label);
}
