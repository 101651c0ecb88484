#include "debugger/jdwp/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t raised, ever_raised, final;

static void on_signal(int signal_number) {
  raised = ever_raised = true;
  if (signal_number != SIGINT) final = true;
}

// Without SA_RESTART, so that blocking calls return at once.
void interrupt_install(void) {
  static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
    sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
}

bool interrupt_pending(void) { return raised; }

bool interrupt_has_come(void) { return ever_raised; }

bool interrupt_take(void) {
  bool was_raised = raised;
  raised = final;
  return was_raised;
}

bool interrupt_is_final(void) { return final; }
