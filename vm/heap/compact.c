// An object's new address follows from the bitmap: where its 64 words' first live word goes, plus the live
// words before it among them. So references are updated and objects moved in the same pass, region by region.
#include "vm/heap/full.h"
#include "vm/heap/marks.h"
#include "vm/heap/pages.h"
#include "vm/heap/roots.h"
#include "vm/heap/workers.h"

enum { REGION_BITMAP_WORDS = REGION_WORDS / 64 };

static Ref first_moved;    // Objects below stay where they are.
static size_t next_region; // An index into marks.used.

static inline Ref destination(Ref ref) {
  if (ref < first_moved) return ref;
  return marks.destinations[ref / 64] +
         __builtin_popcountll(marks.bits[ref / 64] & ~(UINT64_MAX << ref % 64));
}

static size_t region_dead_words(uint32_t region) {
  const uint64_t *bits = marks.bits + (size_t)region * REGION_BITMAP_WORDS;
  size_t dead = REGION_WORDS;
  for (size_t i = 0; i < REGION_BITMAP_WORDS; i++) dead -= __builtin_popcountll(bits[i]);
  return dead;
}

// The end of the longest run of first regions that holds little enough garbage, in all and for its length.
static Ref dense_prefix_end(size_t tolerated_bytes) {
  enum { LEAST_WORDS_PER_DEAD_WORD = 16 };
  Ref start = ref_encode((Object *)spaces.old.start), top = ref_encode((Object *)spaces.old.top), end = start;
  size_t dead = 0;
  for (Ref at = start; tolerated_bytes && at + REGION_WORDS <= top; at += REGION_WORDS) {
    size_t dead_here = region_dead_words(at / REGION_WORDS);
    dead += dead_here;
    if (dead << REF_SHIFT > tolerated_bytes) break;
    if (MAX(dead * REGION_WORDS / (at + REGION_WORDS - start), dead_here) * LEAST_WORDS_PER_DEAD_WORD <=
        REGION_WORDS)
      end = at + REGION_WORDS;
  }
  return end;
}

// Turns the garbage that starts below `end` into live fillers, and returns the first dead word after that.
static Ref fill_gaps(Ref end) {
  Ref top = ref_encode((Object *)spaces.old.top), at = ref_encode((Object *)spaces.old.start);
  while ((at = marks_find(at, top, false)) < end) {
    Ref gap_end = marks_find(at, top, true);
    if (gap_end > end) break;
    spaces_fill((char *)ref_decode(at), (char *)ref_decode(gap_end));
    marks_set_range(at, gap_end);
  }
  return at;
}

// Returns the new top of the old generation.
static Ref plan_destinations(void) {
  Ref next = first_moved / REGION_WORDS * REGION_WORDS;
  vec_each (region, &marks.used) {
    if (*region < first_moved / REGION_WORDS) continue;
    for (size_t i = (size_t)*region * REGION_BITMAP_WORDS, end = i + REGION_BITMAP_WORDS; i < end; i++) {
      marks.destinations[i] = next;
      next += __builtin_popcountll(marks.bits[i]);
    }
  }
  return next;
}

typedef struct RootUpdate {
  Object **slot, *value;
} RootUpdate;

typedef struct RootUpdates {
  RootVisitor base;
  VEC(RootUpdate) list;
} RootUpdates;

static void plan_root_update(RootVisitor *visitor, Object **slot) {
  Object *moved = ref_decode(destination(ref_encode(*slot)));
  if (moved != *slot) vec_push(&((RootUpdates *)visitor)->list, (RootUpdate){slot, moved});
}

// In two steps, since a slot may be shown twice.
static void update_roots(void) {
  RootUpdates updates = {.base = {plan_root_update}};
  roots_visit_all(&updates.base, true);
  vec_each (update, &updates.list) *update->slot = update->value;
  vec_destroy(&updates.list);
}

static inline void update_slot(Ref *slot, void *context UNUSED) {
  if (*slot >= first_moved) *slot = destination(*slot);
}

// For the objects that start from `at` up to `end`. Returns where the last of them ends, or `end`.
static Ref update_objects(Ref at, Ref end) {
  for (Ref to = destination(at); at < end && (is_marked(at) || (at = marks_find(at, end, true)) < end);) {
    Object *object = ref_decode(at);
    size_t size_bytes = is_filler(object) ? filler_bytes(object) : object_bytes(object);
    if (!is_filler(object)) object_each_slot(object, update_slot, NULL);
    old_record_object(ref_decode(to), size_bytes);
    at += size_bytes >> REF_SHIFT;
    to += size_bytes >> REF_SHIFT;
  }
  return at;
}

// Waits until the regions before `index` that lie below `end` have moved. `*cleared` counts those known to
// have.
static void await_room(size_t index, Ref end, size_t *cleared) {
  for (uint32_t spins = 0; *cleared < index && marks.used.items[*cleared] * REGION_WORDS < end;) {
    if (load_acquire(&marks.regions[marks.used.items[*cleared]].moved))
      ++*cleared;
    else
      workers_back_off(&spins);
  }
}

static void compact_region(size_t index, size_t *cleared) {
  uint32_t region = marks.used.items[index];
  Ref end = (region + 1) * REGION_WORDS, at = marks_find(region_first_word(region), end, true);
  if (at == end || (end <= first_moved && marks.regions[region].highest < first_moved)) return;
  end = update_objects(at, end);
  for (at = MAX(at, first_moved); (at = marks_find(at, end, true)) < end;) {
    Ref words = marks_find(at, end, false) - at, to = destination(at);
    await_room(index, to + words, cleared);
    memmove(ref_decode(to), ref_decode(at), (size_t)words << REF_SHIFT);
    at += words;
  }
}

static void compact_regions(uint32_t worker UNUSED) {
  size_t cleared = 0;
  for (size_t index; (index = fetch_add(&next_region, 1)) < marks.used.count;) {
    compact_region(index, &cleared);
    store_release(&marks.regions[marks.used.items[index]].moved, true);
  }
}

void compact_marked(uint32_t worker_count, size_t tolerated_bytes) {
  first_moved = fill_gaps(dense_prefix_end(tolerated_bytes));
  Ref top = plan_destinations();
  pages_prepare((char *)ref_decode(first_moved), (size_t)(top - first_moved) << REF_SHIFT);
  update_roots();
  next_region = 0;
  workers_run(worker_count, compact_regions);
  marks_clear();
  spaces_restart_at((char *)ref_decode(top));
}
