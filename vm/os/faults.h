// Hardware faults (SIGSEGV, SIGBUS, SIGILL, SIGFPE) that the VM causes on purpose. A fault that no filter
// claims is a crash.
#pragma once

#include "common/base.h"

#include <signal.h>
#include <ucontext.h>

// Runs in the signal handler. Returns true once it has changed `context` so that the thread can go on.
typedef bool (*FaultFilter)(int signal, siginfo_t *info, ucontext_t *context);

// Thread-safe.
void fault_filter_add(FaultFilter filter);
// Whether some filter claimed the fault.
bool fault_filters_run(int signal, siginfo_t *info, ucontext_t *context);

static inline uintptr_t *context_pc(ucontext_t *context) {
#ifdef __x86_64__
  return (uintptr_t *)&context->uc_mcontext.gregs[REG_RIP];
#else
  return (uintptr_t *)&context->uc_mcontext.pc;
#endif
}
