#include "vm/debug/debug.h"

#include "common/text.h"
#include "vm/debug/core/observers.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/jdwp/server.h"
#include "vm/debug/jdwp/session.h"
#include "vm/runtime/options.h"

#include <stdio.h>
#include <unistd.h>

static AgentOptions jdwp_options;

bool debug_init(Error *error) {
  if (!options.jdwp) return true;
  if (text_equals(options.jdwp, "help")) {
    fputs(agent_options_help, stdout);
    exit(0);
  }
  return agent_options_parse(&jdwp_options, options.jdwp, error) || error_prefix(error, "JDWP");
}

void debug_vm_started(Thread *t) {
  if (options.jdwp) server_start(t, &jdwp_options);
}

void debug_vm_dying(Thread *t) {
  static bool dying;
  if (exchange(&dying, true)) return;
  if (!t->internal) observers_report_death(t);
  commands_refuse_all();
}

void debug_attach(Thread *t, int socket) { server_adopt(t, socket); }

void debug_await_debugger(Thread *t, const char *reason) {
  if (t->internal || !t->object || !session_expect(t, JDWP_SUSPEND_ALL)) return;
  dprintf(STDERR_FILENO, "%s\nWaiting for a debugger: cjdb -p %d\n", reason, getpid());
  session_await(t);
}
