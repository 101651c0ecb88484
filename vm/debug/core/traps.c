#include "vm/debug/core/traps.h"

#include "common/map.h"
#include "vm/interp/interp.h"

static Map owner_counts; // By location.

// Returns how many owners the trap has afterwards.
static uintptr_t add_owners(Location location, int change) {
  uint64_t key = location_key(location);
  uintptr_t count = (uintptr_t)map_remove(&owner_counts, key) + change;
  if (count) map_put(&owner_counts, key, (void *)count);
  return count;
}

void trap_set_add(Thread *t, TrapSet *set, Location location) {
  vec_push(set, location);
  if (add_owners(location, 1) == 1) interp_set_trap(t, location.method, location.bci, true);
}

static void release(Thread *t, Location location) {
  if (add_owners(location, -1) == 0 && t) interp_set_trap(t, location.method, location.bci, false);
}

void trap_set_clear(Thread *t, TrapSet *set) {
  vec_each (location, set) release(t, *location);
  vec_destroy(set);
}

void trap_set_remove_class(Thread *t, TrapSet *set, const Class *cls) {
  size_t kept = 0;
  vec_each (location, set) {
    if (location->method->holder == cls)
      release(t, *location);
    else
      set->items[kept++] = *location;
  }
  set->count = kept;
}

void trap_set_forget_class(TrapSet *set, const Class *cls) { trap_set_remove_class(NULL, set, cls); }
