#include "vm/os/faults.h"

#include "vm/os/sync.h"

static FaultFilter filters[8];
static uint32_t filter_count;

void fault_filter_add(FaultFilter filter) {
  uint32_t index = fetch_add(&filter_count, 1);
  assert(index < COUNT_OF(filters));
  store_release(&filters[index], filter);
}

bool fault_filters_run(int signal, siginfo_t *info, ucontext_t *context) {
  for (size_t i = 0; i < COUNT_OF(filters); i++) {
    FaultFilter filter = load_acquire(&filters[i]);
    if (filter && filter(signal, info, context)) return true;
  }
  return false;
}
