// An even task is the address of an object that was not marked when it was found.
#include "vm/classes/unloading.h"
#include "vm/heap/cells.h"
#include "vm/heap/full.h"
#include "vm/heap/marks.h"
#include "vm/heap/roots.h"
#include "vm/heap/worklist.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/options.h"

typedef struct Marker {
  Worklist *work;
  uint32_t worker;
} Marker;

static Marker leader;
static uint32_t marker_count;

SPECIALIZED void push(Marker *marker, Ref ref) {
  if (ref && !is_marked(ref)) worklist_push(marker->work, (Task)ref_decode(ref));
}

SPECIALIZED void note_highest(const Object *object, Ref ref) {
  Ref *highest = &marks.regions[(uintptr_t)object >> REGION_SHIFT].highest;
  // Rounded up, or objects that refer to their neighbours would nearly all have to write.
  for (Ref seen = load_relaxed(highest); UNLIKELY(ref > seen);)
    if (compare_exchange(highest, &seen, ref | (REGION_WORDS - 1))) break;
}

static void push_run(Marker *marker, const Object *object, SlotRun run) {
  Ref highest = 0;
  while (run.end > run.start) {
    Ref ref = *--run.end;
    highest = MAX(highest, ref);
    push(marker, ref);
  }
  note_highest(object, highest);
}

SPECIALIZED void push_owner(Marker *marker, const Class *cls) {
  if (UNLIKELY(!cls->owner->permanent)) push(marker, ref_encode(loader_anchor(cls->owner)));
}

static void push_unusual_slots(Marker *marker, Object *object, const Class *cls) {
  if (cls->shape == SHAPE_OBJECT_ARRAY) {
    push_run(marker, object, worklist_slice_array(marker->work, object, 0));
  } else if (cls->shape == SHAPE_MIRROR) {
    push_owner(marker, mirrored_class(object));
    push_run(marker, object, object_slot_run(object, cls));
  } else {
    note_highest(object, UINT32_MAX); // Processing may yet link it to any other.
    Ref referent = *referent_slot(object);
    if (referent && !is_marked(referent) && !reference_discover(marker->worker, object, cls->strength))
      push(marker, referent);
  }
}

// Returns false if the object was marked already.
SPECIALIZED bool claim(Ref start, size_t words, bool shared) {
  uint64_t *word = &marks.bits[start / 64], first = (uint64_t)1 << start % 64;
  bool fits = start % 64 + words <= 64;
  uint64_t bits = LIKELY(fits) ? UINT64_MAX >> (64 - words) << start % 64 : first;
  uint64_t seen = load_relaxed(word);
  do {
    if (seen & first) return false;
  } while (shared && !compare_exchange(word, &seen, seen | bits));
  if (!shared) *word = seen | bits;
  if (UNLIKELY(!fits)) marks_set_range(start, start + words);
  return true;
}

SPECIALIZED void mark(Marker *marker, Object *object, bool shared) {
  const Class *cls = object_class(object);
  if (!claim(ref_encode(object), object_bytes_as(object, cls) >> REF_SHIFT, shared)) return;
  if (cls->shape == SHAPE_PRIMITIVE_ARRAY) return;
  push_owner(marker, cls);
  if (cls->shape != SHAPE_INSTANCE) push_unusual_slots(marker, object, cls);
  Ref highest = 0;
  each_field_slot (slot, object, cls) {
    highest = MAX(highest, *slot);
    push(marker, *slot);
  }
  note_highest(object, highest);
}

SPECIALIZED void drain_as(Marker *marker, bool shared) {
  Worklist *work = marker->work;
  Object *waiting[PREFETCH_DISTANCE];
  for (size_t added = 0, taken = 0;;) {
    while (added - taken < PREFETCH_DISTANCE && !worklist_is_empty(work)) {
      Task task = worklist_pop(work, shared);
      if (UNLIKELY(task_is_array(task))) {
        push_run(marker, task_array(task), worklist_slice_array(work, task_array(task), task_index(task)));
      } else {
        __builtin_prefetch((Object *)task);
        waiting[added++ % PREFETCH_DISTANCE] = (Object *)task;
      }
    }
    if (added == taken) return;
    mark(marker, waiting[taken++ % PREFETCH_DISTANCE], shared);
  }
}

static void drain(Marker *marker) {
  if (marker_count > 1)
    drain_as(marker, true);
  else
    drain_as(marker, false);
}

static void push_root(RootVisitor *visitor UNUSED, Object **slot) { push(&leader, ref_encode(*slot)); }

static void push_running_classes(void) {
  if (!first_unloadable_loader) return;
  each_thread (thread)
    each_frame (frame, thread) push_owner(&leader, frame.method->holder);
}

static void drain_together(uint32_t worker) {
  Marker marker = {worklist_join(worker), worker};
  do drain(&marker);
  while (worklist_steal(marker.work));
}

static void push_live_loaders(void) {
  for (Loader *loader = first_unloadable_loader; loader; loader = loader->next) {
    Object *anchor = loader_anchor(loader);
    if (loader->marked || (flags.ClassUnloading && anchor && !is_marked(ref_encode(anchor)))) continue;
    loader->marked = true;
    loader_visit_roots(loader, &(RootVisitor){push_root});
  }
}

// What a live loader holds may make more loaders live.
static void finish(void) {
  do {
    worklists_prepare(marker_count);
    workers_run(marker_count, drain_together);
    push_live_loaders();
  } while (!worklist_is_empty(leader.work));
}

static Object *survivor(Object *object) { return is_marked(ref_encode(object)) ? object : NULL; }

static Object *keep(Object *object) {
  push(&leader, ref_encode(object));
  return object;
}

static void sweep_weak_cell(RootVisitor *visitor UNUSED, Object **slot) { *slot = survivor(*slot); }

void mark_reachable(uint32_t worker_count, SoftPolicy policy, size_t free_heap_bytes) {
  marker_count = worker_count;
  leader.work = worklist_join(0);
  marks_begin();
  references_begin(policy, free_heap_bytes);
  for (Loader *loader = first_unloadable_loader; loader; loader = loader->next) loader->marked = false;
  roots_visit_strong(&(RootVisitor){push_root});
  push_running_classes();
  finish();
  references_process(&(Tracer){survivor, keep, finish});
  cells_visit(CELL_WEAK, &(RootVisitor){sweep_weak_cell});
}
