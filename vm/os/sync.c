#include "vm/os/sync.h"

#include "common/clock.h"
#include "vm/os/fatal.h"

#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

bool light_fence_is_free;

// Registering takes milliseconds once a process has a second thread, which launchers start after loading the
// VM.
__attribute__((constructor)) static void register_for_fences(void) {
  light_fence_is_free = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void fence_heavy(void) {
  fence_full();
  if (light_fence_is_free && syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
    fatal("the system has stopped allowing membarrier");
}

void futex_wait(uint32_t *word, uint32_t expected, int64_t deadline_nanos) {
  struct timespec deadline = {deadline_nanos / NANOS_PER_SECOND, deadline_nanos % NANOS_PER_SECOND};
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
          deadline_nanos == NO_DEADLINE ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake_all(uint32_t *word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0); }
