#include "vm/service/service.h"

#include "vm/debug/debug.h"
#include "vm/heap/statistics.h"
#include "vm/os/commands.h"
#include "vm/os/fatal.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/safepoint.h"
#include "vm/service/attach.h"
#include "vm/service/counter_file.h"
#include "vm/service/counters.h"
#include "vm/service/gc_log.h"
#include "vm/service/heap_dump.h"
#include "vm/service/histogram.h"
#include "vm/service/sampler.h"
#include "vm/service/thread_dump.h"

#include <stdio.h>
#include <unistd.h>

enum { OUT_OF_MEMORY_STATUS = 3 };

// The world stops first, so that no thread unwinds and lets go of its objects before the dump.
static bool dump_at_first_out_of_memory(Thread *t, const char *message) {
  static bool seen;
  world_stop(t);
  bool first = !seen;
  seen = true;
  if (first && flags.HeapDumpOnOutOfMemoryError) {
    dprintf(STDOUT_FILENO, "java.lang.OutOfMemoryError: %s\n", message);
    heap_dump_by_flags(t, (HeapDumpRequest){.in_place = true, .out_of_memory = true});
  }
  world_resume(t);
  return first;
}

static void on_out_of_memory(Thread *t, const char *message) {
  static Mutex acting; // Other threads that run out wait, or they might end the VM meanwhile.
  bool first = dump_at_first_out_of_memory(t, message);
  {
    BLOCKING_SCOPE(t);
    LOCK_SCOPE(&acting);
    if (first && flags.OnOutOfMemoryError) {
      dprintf(STDOUT_FILENO, "#\n# java.lang.OutOfMemoryError: %s\n", message);
      run_flag_commands("OnOutOfMemoryError", flags.OnOutOfMemoryError);
    }
  }
  if (first && flags.WaitForDebuggerOnOutOfMemoryError) debug_await_debugger(t, message);
  if (!first || !(flags.CrashOnOutOfMemoryError || flags.ExitOnOutOfMemoryError)) return;
  world_stop(t);
  dprintf(STDOUT_FILENO, "%s due to java.lang.OutOfMemoryError: %s\n",
          flags.CrashOnOutOfMemoryError ? "Aborting" : "Terminating", message);
  service_exit();
  if (flags.CrashOnOutOfMemoryError) fatal("OutOfMemory encountered: %s", message);
  _exit(OUT_OF_MEMORY_STATUS);
}

void service_print_state(Thread *t) {
  Buffer text = {0};
  thread_dump_print(t, flags.PrintConcurrentLocks, &text);
  buffer_puts(&text, "Heap\n");
  heap_describe(&text);
  buffer_puts(&text, "\n");
  if (flags.PrintClassHistogram) histogram_print(t, true, &text);
  {
    BLOCKING_SCOPE(t);
    dprintf(STDOUT_FILENO, "%s", buffer_text(&text));
  }
  buffer_destroy(&text);
  if (flags.HeapDumpOnCtrlBreak) heap_dump_by_flags(t, (HeapDumpRequest){.live_only = true});
}

static void on_quit_signal(Thread *t) {
  if (!flags.DisableAttachMechanism && attach_is_requested())
    attach_start(t);
  else
    service_print_state(t);
}

static void before_collection(Thread *t, const Collection *collection) {
  if (collection->kind == COLLECTION_FULL && flags.HeapDumpBeforeFullGC && heap_is_walkable())
    heap_dump_by_flags(t, (HeapDumpRequest){.in_place = true});
}

static void after_collection(Thread *t, const Collection *collection) {
  if (collection->kind == COLLECTION_FULL && flags.HeapDumpAfterFullGC)
    heap_dump_by_flags(t, (HeapDumpRequest){.in_place = true});
}

bool service_prepare(Error *error) {
  if (!collector->collects && !FLAG_IS_SET(ExitOnOutOfMemoryError)) flags.ExitOnOutOfMemoryError = true;
  return gc_log_init(error);
}

void service_init(Thread *t) {
  static CollectionListener listener = {.starting = before_collection, .finished = after_collection};
  heap_add_listener(&listener);
  hooks.out_of_memory = on_out_of_memory;
  hooks.quit_signal = on_quit_signal;
  counters_init();
  if (!FLAG_IS_SET(SampleAllocations))
    flags.SampleAllocations = flags.HeapDumpOnOutOfMemoryError || flags.AllocationSampleBytes || options.jdwp;
  if (flags.SampleAllocations) sampler_start(t, sampler_default_mean_bytes());
  // Without signals, a tool has no way to ask for the listener.
  if (!flags.DisableAttachMechanism && (flags.StartAttachListener || flags.ReduceSignalUsage))
    attach_start(t);
}

void service_exit(void) {
  gc_log_exit();
  attach_stop();
  counter_file_remove();
}
