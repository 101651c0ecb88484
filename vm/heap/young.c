// An even task is the address of a slot that holds a young object. The header of a copied object is replaced
// by the copy's Ref and LOCK_FORWARDED.
#include "vm/heap/young.h"

#include "common/clock.h"
#include "vm/heap/cards.h"
#include "vm/heap/cells.h"
#include "vm/heap/references.h"
#include "vm/heap/roots.h"
#include "vm/heap/spaces.h"
#include "vm/heap/worklist.h"

enum { COPY_BUFFER_BYTES = 32 * KIB };

typedef union Header {
  Object fields;
  uint64_t bits;
} Header;

// Where one worker copies to.
typedef struct CopyBuffer {
  char *next, *end;
} CopyBuffer;

typedef struct Stranded {
  Object *object;
  Header header;
} Stranded;

typedef struct __attribute__((aligned(64))) Copier {
  Worklist *work;
  uint32_t worker;
  CopyBuffer survivors, old;
  size_t bytes_by_age[AGE_MAX + 1], promoted_bytes_by_age[AGE_MAX + 1];
  VEC(Stranded) stranded; // Forwarded to themselves for want of room.
} Copier;

static Copier copiers[MAX_WORKERS];
static YoungPlan plan;
static char *old_top_before;
static uintptr_t next_stripe; // Its first card.

static void release_buffer(CopyBuffer *buffer, Space *space) {
  char *end = buffer->end;
  if (!compare_exchange(&space->top, &end, buffer->next)) spaces_fill(buffer->next, buffer->end);
  *buffer = (CopyBuffer){0};
}

// Returns room for one object, or NULL. A long one goes beside the buffer rather than waste the rest of it.
static __attribute__((noinline)) char *claim_slowly(CopyBuffer *buffer, Space *space, size_t size_bytes) {
  char *limit = space == &spaces.to ? space->start + plan.survivor_bytes : space->end;
  if (limit - load_relaxed(&space->top) < (ptrdiff_t)size_bytes) return NULL;
  if (plan.worker_count > 1 && buffer->end - buffer->next > COPY_BUFFER_BYTES / 32)
    return space_claim(space, limit, size_bytes, &size_bytes);
  release_buffer(buffer, space);
  size_t claimed_bytes = MAX(size_bytes, COPY_BUFFER_BYTES);
  char *start = space_claim(space, limit, size_bytes, &claimed_bytes);
  if (start) *buffer = (CopyBuffer){start + size_bytes, start + claimed_bytes};
  return start;
}

SPECIALIZED char *claim(CopyBuffer *buffer, Space *space, size_t size_bytes) {
  char *start = buffer->next;
  if (UNLIKELY(size_bytes > (size_t)(buffer->end - start))) return claim_slowly(buffer, space, size_bytes);
  buffer->next = start + size_bytes;
  return start;
}

SPECIALIZED void push_slot(Copier *copier, Ref *slot) {
  Object *object = ref_decode(*slot);
  if (!is_young(object)) return;
  __builtin_prefetch(object, 1);
  worklist_push(copier->work, (Task)slot);
}

SPECIALIZED void push_run(Copier *copier, SlotRun run) {
  while (run.end > run.start) push_slot(copier, --run.end);
}

static void push_unusual_slots(Copier *copier, Object *object, const Class *cls) {
  if (cls->shape == SHAPE_OBJECT_ARRAY) {
    push_run(copier, worklist_slice_array(copier->work, object, 0));
  } else if (cls->shape == SHAPE_MIRROR) {
    push_run(copier, object_slot_run(object, cls));
  } else if (is_young(ref_decode(*referent_slot(object))) &&
             !reference_discover(copier->worker, object, cls->strength)) {
    push_slot(copier, referent_slot(object));
  }
}

SPECIALIZED void push_slots(Copier *copier, Object *object, const Class *cls) {
  if (cls->shape == SHAPE_PRIMITIVE_ARRAY) return;
  if (cls->shape != SHAPE_INSTANCE) push_unusual_slots(copier, object, cls);
  each_field_slot (slot, object, cls) push_slot(copier, slot);
}

static inline bool is_forwarded(Header header) {
  return (header.fields.status & LOCK_MASK) == LOCK_FORWARDED;
}
static inline Object *forwardee(Header header) { return ref_decode(header.fields.class_word); }

// Returns false if another worker came first, and then updates `header`.
SPECIALIZED bool forward(Object *object, Header *header, const Object *copy, bool shared) {
  Header forwarded = {{ref_encode(copy), LOCK_FORWARDED}};
  if (shared) return compare_exchange((uint64_t *)object, &header->bits, forwarded.bits);
  *(uint64_t *)object = forwarded.bits;
  return true;
}

static __attribute__((cold, noinline)) Object *strand(Copier *copier, Object *object, Header header) {
  if (!forward(object, &header, object, true)) return forwardee(header);
  vec_push(&copier->stranded, (Stranded){object, header});
  push_slots(copier, object, object_class(&header.fields));
  return object;
}

SPECIALIZED void copy_body(Object *copy, const Object *object, size_t size_bytes) {
  enum { SHORT_BYTES = 96, STEP_BYTES = 16 };
  if (UNLIKELY(size_bytes > SHORT_BYTES)) {
    memcpy(copy + 1, object + 1, size_bytes - sizeof(Object));
    return;
  }
  size_t at = sizeof(Object);
  for (; at + STEP_BYTES <= size_bytes; at += STEP_BYTES) {
    memcpy(object_at(copy, at), object_at(object, at), STEP_BYTES);
    __asm__(""); // Keeps the compiler from turning the loop into a call.
  }
  if (at < size_bytes) memcpy(object_at(copy, at), object_at(object, at), OBJECT_ALIGNMENT);
}

// Returns where the young object lies from now on.
SPECIALIZED Object *evacuate(Copier *copier, Object *object, bool shared) {
  Header header = {.bits = load_relaxed((uint64_t *)object)};
  if (is_forwarded(header)) return forwardee(header);
  const Class *cls = object_class(&header.fields);
  size_t size_bytes = object_bytes_as(object, cls);
  uint32_t age = header.fields.status >> AGE_SHIFT & AGE_MAX;

  char *room = age < plan.tenuring_threshold ? claim(&copier->survivors, &spaces.to, size_bytes) : NULL;
  bool stays_young = room;
  if (!stays_young && !(room = claim(&copier->old, &spaces.old, size_bytes)))
    return strand(copier, object, header);
  Object *copy = (Object *)room;
  if (UNLIKELY(!forward(object, &header, copy, shared))) {
    spaces_fill(room, room + size_bytes);
    return forwardee(header);
  }
  __builtin_prefetch(object_at(copy, 512), 1);

  if (stays_young) {
    header.fields.status += 1 << AGE_SHIFT;
    copier->bytes_by_age[age + 1] += size_bytes;
  } else {
    old_record_object(copy, size_bytes);
    copier->promoted_bytes_by_age[age] += size_bytes;
  }
  *(uint64_t *)copy = header.bits;
  copy_body(copy, object, size_bytes);
  push_slots(copier, copy, cls);
  return copy;
}

// Objects wait in a short queue while they are fetched into the cache.
SPECIALIZED void drain_as(Copier *copier, bool shared) {
  Worklist *work = copier->work;
  Ref *waiting[PREFETCH_DISTANCE];
  for (size_t added = 0, taken = 0;;) {
    while (added - taken < PREFETCH_DISTANCE && !worklist_is_empty(work)) {
      Task task = worklist_pop(work, shared);
      if (UNLIKELY(task_is_array(task))) {
        push_run(copier, worklist_slice_array(work, task_array(task), task_index(task)));
      } else {
        __builtin_prefetch(ref_decode(*(Ref *)task), 1);
        waiting[added++ % PREFETCH_DISTANCE] = (Ref *)task;
      }
    }
    if (added == taken) return;
    Ref *slot = waiting[taken++ % PREFETCH_DISTANCE];
    Object *copy = evacuate(copier, ref_decode(*slot), shared);
    *slot = ref_encode(copy);
    if (is_young(copy) && !is_young(slot)) barrier_after_store(slot);
  }
}

static void drain(Copier *copier) {
  if (plan.worker_count > 1)
    drain_as(copier, true);
  else
    drain_as(copier, false);
}

static bool is_collected(const Object *object) {
  return is_young(object) && !space_contains(&spaces.to, object);
}

static Object *keep(Object *object) {
  return is_collected(object) ? evacuate(&copiers[0], object, true) : object;
}

static void visit_root(RootVisitor *visitor UNUSED, Object **slot) {
  if (is_young(*slot)) *slot = keep(*slot);
}

static void scan_cards(Copier *copier) {
  uintptr_t end = ((uintptr_t)old_top_before + CARD_BYTES - 1) >> CARD_SHIFT;
  for (uintptr_t stripe; (stripe = fetch_add(&next_stripe, STRIPE_CARDS)) < end;) {
    DirtyCards dirty;
    cards_take_dirty(&dirty, stripe, old_top_before);
    while (cards_push_young_slots(&dirty, copier->work)) drain(copier);
  }
}

static void copy_reachable(uint32_t worker) {
  Copier *copier = &copiers[worker];
  copier->worker = worker;
  copier->work = worklist_join(worker);
  if (worker == 0) roots_visit_young(&(RootVisitor){visit_root});
  scan_cards(copier);
  do drain(copier);
  while (worklist_steal(copier->work));
}

static Object *survivor(Object *object) {
  if (!is_collected(object)) return object;
  Header header = {*object};
  return is_forwarded(header) ? forwardee(header) : NULL;
}

static void finish(void) { drain(&copiers[0]); }

static void sweep_weak_cell(RootVisitor *visitor UNUSED, Object **slot) { *slot = survivor(*slot); }

static void settle(Copier *copier, YoungResult *result) {
  release_buffer(&copier->survivors, &spaces.to);
  release_buffer(&copier->old, &spaces.old);
  for (uint32_t age = 0; age <= AGE_MAX; age++) {
    result->bytes_by_age[age] += copier->bytes_by_age[age];
    result->promoted_bytes_by_age[age] += copier->promoted_bytes_by_age[age];
  }
  vec_each (stranded, &copier->stranded) *stranded->object = stranded->header.fields;
  result->failed |= copier->stranded.count > 0;
  vec_destroy(&copier->stranded);
  *copier = (Copier){0};
}

YoungResult young_collect(const YoungPlan *wanted) {
  int64_t start_nanos = clock_nanos(CLOCK_THREAD_CPUTIME_ID);
  plan = *wanted;
  old_top_before = spaces.old.top;
  next_stripe = (uintptr_t)spaces.old.start >> CARD_SHIFT;
  references_begin(SOFT_KEEP_ALL, 0);
  worklists_prepare(plan.worker_count);
  workers_run(plan.worker_count, copy_reachable);
  references_process(&(Tracer){survivor, keep, finish});
  cells_visit_young(CELL_WEAK, &(RootVisitor){sweep_weak_cell});

  YoungResult result = {.work_nanos = clock_nanos(CLOCK_THREAD_CPUTIME_ID) - start_nanos};
  for (uint32_t worker = 0; worker < plan.worker_count; worker++) settle(&copiers[worker], &result);
  result.promoted_bytes = spaces.old.top - old_top_before;
  if (result.failed) return result;
  Space emptied = {spaces.from.start, spaces.from.start, spaces.from.end};
  spaces.from = spaces.to;
  spaces.to = emptied;
  spaces.eden.top = spaces.eden.start;
  return result;
}
