#include "vm/runtime/carriers.h"

#include "common/alloc.h"
#include "common/clock.h"
#include "vm/os/sync.h"
#include "vm/os/threads.h"

#include <stdlib.h>
#include <sys/queue.h>

enum { IDLE_NANOS = 200 * NANOS_PER_MILLI };

typedef struct Carrier {
  LIST_ENTRY(Carrier) link;
  pthread_t id;
  Load load;
  uint32_t is_idle; // A futex.
} Carrier;

static Mutex lock;
static LIST_HEAD(, Carrier) idle;

static bool await_load(Carrier *carrier) {
  mutex_lock(&lock);
  carrier->id = pthread_self();
  carrier->is_idle = true;
  LIST_INSERT_HEAD(&idle, carrier, link);
  mutex_unlock(&lock);
  futex_wait(&carrier->is_idle, true, monotonic_nanos() + IDLE_NANOS);
  LOCK_SCOPE(&lock);
  if (carrier->is_idle) LIST_REMOVE(carrier, link);
  return !carrier->is_idle;
}

static void *carry(void *argument) {
  Carrier *carrier = argument;
  do carrier->load.run(carrier->load.argument);
  while (carrier->load.may_share && await_load(carrier));
  free(carrier);
  return NULL;
}

// A futex may be woken after it has been freed.
static bool hand_over(Load load, pthread_t *id) {
  mutex_lock(&lock);
  Carrier *carrier = LIST_FIRST(&idle);
  bool fits = carrier && carrier->load.stack_bytes == load.stack_bytes;
  if (fits) {
    LIST_REMOVE(carrier, link);
    *id = carrier->id;
    carrier->load = load;
    store_release(&carrier->is_idle, false);
  }
  mutex_unlock(&lock);
  if (fits) futex_wake_all(&carrier->is_idle);
  return fits;
}

bool carrier_start(Load load, pthread_t *id) {
  if (load.may_share && hand_over(load, id)) return true;
  Carrier *carrier = xcalloc(1, sizeof *carrier);
  carrier->load = load;
  bool started = os_thread_start(id, carry, carrier, load.stack_bytes);
  if (!started) free(carrier);
  return started;
}
