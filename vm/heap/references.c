#include "vm/heap/references.h"

#include "common/clock.h"
#include "vm/heap/barrier.h"
#include "vm/heap/cells.h"
#include "vm/heap/heap.h"
#include "vm/heap/workers.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"

typedef VEC(Object *) ObjectList;

static struct __attribute__((aligned(64))) {
  ObjectList by_strength[STRENGTH_PHANTOM + 1];
} discovered[MAX_WORKERS];

static int64_t clock_millis;      // The value of SoftReference.clock.
static int64_t soft_lease_millis; // Soft references that were used more recently than this are kept.
static bool kept_soft;

static Handle pending;          // The head of the pending list; NULL until there first is one.
static uint32_t pending_events; // A futex.

static Object *load_field(const Object *reference, uint32_t offset) {
  return ref_decode(*(Ref *)object_at(reference, offset));
}

// The collector's own writes bypass runtime/access.h: they are no business of watchpoints or the undo log.
static void store_field(Object *reference, uint32_t offset, const Object *value) {
  Ref *slot = object_at(reference, offset);
  *slot = ref_encode(value);
  barrier_after_store(slot);
}

void references_begin(SoftPolicy policy, size_t free_heap_bytes) {
  kept_soft = false;
  soft_lease_millis = policy == SOFT_KEEP_ALL ? INT64_MAX
                      : policy == SOFT_CLEAR_ALL
                          ? INT64_MIN
                          : (int64_t)(free_heap_bytes / MIB) * flags.SoftRefLRUPolicyMSPerMB;
}

bool reference_discover(uint32_t worker, Object *reference, Strength strength) {
  // A final reference whose `next` is set is already on its way to the finalizer.
  if (strength == STRENGTH_FINAL && load_field(reference, OFFSET(Reference, next))) return false;
  if (strength == STRENGTH_SOFT) {
    int64_t used_at = *(int64_t *)object_at(reference, OFFSET(SoftReference, timestamp));
    if (clock_millis - used_at <= soft_lease_millis) {
      store_relaxed(&kept_soft, true);
      return false;
    }
  }
  if (strength == STRENGTH_STRONG) return false;
  vec_push(&discovered[worker].by_strength[strength], reference);
  return true;
}

bool references_kept_soft(void) { return kept_soft; }

static void make_pending(Object *reference) {
  if (!pending) pending = cell_new_strong(NULL);
  store_field(reference, OFFSET(Reference, discovered), *pending);
  cell_set(pending, reference);
}

// Updates the referents that have survived. Clears the others, or if `dead` is given, lists their references.
static void sweep(const Tracer *tracer, Strength strength, ObjectList *dead) {
  for (uint32_t worker = 0; worker < MAX_WORKERS; worker++) {
    ObjectList *list = &discovered[worker].by_strength[strength];
    if (!list->count) continue;
    vec_each (reference, list) {
      Object *survivor = tracer->survivor(ref_decode(*referent_slot(*reference)));
      if (!survivor && dead) {
        vec_push(dead, *reference);
        continue;
      }
      store_field(*reference, OFFSET(Reference, referent), survivor);
      if (!survivor) make_pending(*reference);
    }
    list->count = 0;
  }
}

// Returns whether it kept anything, and so may have discovered more references.
static bool keep_for_finalizers(const Tracer *tracer) {
  ObjectList dead = {0};
  sweep(tracer, STRENGTH_FINAL, &dead);
  if (!dead.count) return false;
  vec_each (reference, &dead) {
    store_field(*reference, OFFSET(Reference, referent),
                tracer->keep(ref_decode(*referent_slot(*reference))));
    store_field(*reference, OFFSET(Reference, next), *reference);
    make_pending(*reference);
  }
  vec_destroy(&dead);
  tracer->finish();
  return true;
}

void references_process(const Tracer *tracer) {
  do {
    sweep(tracer, STRENGTH_SOFT, NULL);
    sweep(tracer, STRENGTH_WEAK, NULL);
  } while (keep_for_finalizers(tracer));
  sweep(tracer, STRENGTH_PHANTOM, NULL);
}

void references_end(void) {
  if (known.SoftReference && class_is_initialized(known.SoftReference)) {
    clock_millis = (monotonic_nanos() - options.start_nanos) / NANOS_PER_MILLI;
    *(int64_t *)object_at(class_mirror(known.SoftReference), OFFSET(SoftReference, clock)) = clock_millis;
  }
  if (!heap_has_pending_references()) return;
  fetch_add(&pending_events, 1);
  futex_wake_all(&pending_events);
}

bool heap_has_pending_references(void) { return pending && load_acquire(pending); }

Object *heap_take_pending_references(void) { return pending ? exchange(pending, NULL) : NULL; }

void heap_await_pending_references(Thread *t) {
  for (uint32_t seen; seen = load_acquire(&pending_events), !heap_has_pending_references();) {
    BLOCKING_SCOPE(t);
    futex_wait(&pending_events, seen, NO_DEADLINE);
  }
}
