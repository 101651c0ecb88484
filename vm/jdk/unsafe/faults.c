#include "vm/jdk/unsafe/faults.h"

#include "vm/runtime/exceptions.h"

#include <setjmp.h>
#include <signal.h>

static __thread sigjmp_buf *volatile recovery __attribute__((tls_model("initial-exec")));

Value unsafe_guard(Thread *t, Value (*operation)(Value *args), Value *args) {
  sigjmp_buf here;
  // Saving the signal mask would cost a system call for each access, so the rare recovery repairs it.
  if (sigsetjmp(here, false)) {
    throw_new(t, JAVA_LANG "InternalError", "a fault occurred in an unsafe memory access operation");
    return NO_VALUE;
  }
  recovery = &here;
  Value result = operation(args);
  recovery = NULL;
  return result;
}

void unsafe_recover_from_fault(void) {
  sigjmp_buf *target = recovery;
  if (!target) return;
  recovery = NULL;
  sigset_t fault;
  sigemptyset(&fault);
  sigaddset(&fault, SIGBUS);
  pthread_sigmask(SIG_UNBLOCK, &fault, NULL);
  siglongjmp(*target, 1);
}
