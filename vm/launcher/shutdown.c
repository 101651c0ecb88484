#include "vm/launcher/shutdown.h"

#include "vm/classes/archive.h"
#include "vm/debug/debug.h"
#include "vm/jdk/entry.h"
#include "vm/launcher/argument_list.h"
#include "vm/launcher/sharing/dump.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"
#include "vm/service/service.h"

#include <stdio.h>
#include <unistd.h>

// Only the first thread to come here goes on. No other runs Java code afterwards, so the C library may exit.
static void stop_vm(Thread *t) {
  static bool stopping;
  debug_vm_dying(t);
  if (exchange(&stopping, true)) {
    BLOCKING_SCOPE(t);
    for (;;) pause();
  }
  world_stop(t);
  if (flags.DumpLoadedClassList) sharing_write_list();
  service_exit();
  archive_supply_if_missing();
}

void shutdown_when_idle(Thread *t) {
  threads_await_others(t);
  t->exception = NULL;
  call_static_named(t, JAVA_LANG "Shutdown", "shutdown", "()V");
  t->exception = NULL;
  stop_vm(t);
  thread_become_safe(t, THREAD_NATIVE);
  current_thread = NULL;
}

void shutdown_abandon(void) {
  fflush(NULL);
  if (embedder_hooks.abort) embedder_hooks.abort();
  _exit(1);
}

JVM_EXPORT void JVM_BeforeHalt(void) {}

void vm_halt(Thread *t, int32_t status) {
  stop_vm(t);
  thread_become_safe(t, THREAD_NATIVE);
  if (embedder_hooks.exit) embedder_hooks.exit(status);
  exit(status);
}

JVM_EXPORT void JVM_Halt(jint status) {
  ENTER_VM(env_of_thread(current_thread));
  vm_halt(t, status);
}
