#include "vm/debug/debug.h"

#include "common/text.h"
#include "vm/classes/loader.h"
#include "vm/debug/agents/agents.h"
#include "vm/debug/agents/jvmti.h"
#include "vm/debug/core/observers.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/jdwp/connection.h"
#include "vm/debug/jdwp/server.h"
#include "vm/debug/jdwp/session.h"
#include "vm/jdk/jni/interface.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"

#include <stdio.h>
#include <unistd.h>

static AgentOptions jdwp_options;

bool debug_init(Thread *t, Error *error) {
  vec_each (agent, &options.agents)
    if (!agent_load(t, agent, error)) return false;
  if (!options.jdwp) return true;
  if (text_equals(options.jdwp, "help")) {
    fputs(agent_options_help, stdout);
    exit(0);
  }
  return agent_options_parse(&jdwp_options, options.jdwp, error) || error_prefix(error, "JDWP");
}

// Debuggers count on what HotSpot has loaded by now: its own exceptions, and the classes that its agent looks
// up.
static void load_expected_classes(Thread *t) {
  static const char *const names[] = {
      JAVA_LANG "NullPointerException",         JAVA_LANG "ClassCastException",
      JAVA_LANG "ArrayStoreException",          JAVA_LANG "ArithmeticException",
      JAVA_LANG "IllegalMonitorStateException", JAVA_LANG "IllegalArgumentException"};
  for (size_t i = 0; i < COUNT_OF(names) && !t->exception; i++) class_load_boot(t, names[i]);
  const Class *looked_up[] = {known.Class,  known.ClassLoader, known.String,
                              known.System, known.Thread,      known.ThreadGroup};
  for (size_t i = 0; i < COUNT_OF(looked_up) && !t->exception; i++)
    class_load(t, jni_default_loader, looked_up[i]->name);
  t->exception = NULL;
}

void debug_vm_started(Thread *t) {
  if (options.jdwp) {
    load_expected_classes(t);
    server_start(t, &jdwp_options);
  }
  jvmti_vm_started(t);
}

void debug_vm_dying(Thread *t) {
  static bool dying;
  if (exchange(&dying, true)) return;
  jvmti_vm_dying(t);
  if (!t->internal) observers_report_death(t);
  commands_refuse_all();
  if (debug_client) connection_flush(t); // A debugger that has just let go awaits its reply.
}

bool debug_has_debugger(void) { return connection_is_open(); }

void debug_attach(Thread *t, int socket) { server_adopt(t, socket); }

void debug_await_debugger(Thread *t, const char *message) {
  if (!thread_is_observable(t) || !t->object || !session_expect(t, JDWP_SUSPEND_ALL)) return;
  dprintf(STDERR_FILENO, "java.lang.OutOfMemoryError: %s\nWaiting for a debugger: cjdb -p %d\n", message,
          getpid());
  session_await(t);
}
