#include "vm/os/sync.h"

#include "common/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void futex_wait(uint32_t *word, uint32_t expected, int64_t deadline_nanos) {
  struct timespec deadline = {deadline_nanos / NANOS_PER_SECOND, deadline_nanos % NANOS_PER_SECOND};
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
          deadline_nanos == NO_DEADLINE ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake_all(uint32_t *word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0); }
