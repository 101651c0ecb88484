#include "analyzer/graph/landmarks.h"

#include "analyzer/graph/bitmap.h"

typedef struct Placing {
  const Reach *reach;
  const Snapshot *snapshot;
  Landmarks *landmarks;
  uint64_t *climbed, *placed; // Bitmaps.
  Map numbers;                // From a landmark's object to one more than its index.
} Placing;

static const JavaClass *class_of(const Snapshot *snapshot, ObjectId object) {
  return snapshot->classes.all.items[stamps_class(&snapshot->stamps, object)];
}

// Climbs OUTPOST_STEPS steps, or to a landmark, and gives the landmark shortcuts to there. Fails where the
// path starts sooner, and where a `twig` joins a path that has been climbed.
static bool climb_stretch(Placing *placing, Landmark *landmark, bool twig) {
  const Classes *classes = &placing->snapshot->classes;
  ObjectId object = landmark->object;
  const JavaClass *class = class_of(placing->snapshot, object);
  bool passes[SHORTCUT_KIND_COUNT] = {true, true, !class_is_hub(classes, class)};
  uint32_t steps = 0;
  do {
    if (twig && bitmap_get(placing->climbed, object)) return false;
    bitmap_set(placing->climbed, object);
    object = placing->reach->via[object] - 1;
    if (object == NO_OBJECT) return false;
    const JavaClass *holder = class_of(placing->snapshot, object);
    passes[OVER_NO_OWNER] &= !class_may_own(classes, holder, class);
    passes[OVER_ONE_CLASS] &= holder == class;
    class = holder;
  } while (++steps < OUTPOST_STEPS && !bitmap_get(placing->placed, object));
  for (ShortcutKind kind = 0; kind < SHORTCUT_KIND_COUNT; kind++)
    landmark->shortcuts[kind] = (Shortcut){object, passes[kind] ? steps : 0};
  return true;
}

// The topmost landmark gets no shortcuts, so that there are always steps left to show how a path starts.
static void extend_shortcuts(const Placing *placing, Landmark *landmark) {
  uintptr_t number = (uintptr_t)map_get(&placing->numbers, landmark->shortcuts[OVER_ANYTHING].to);
  for (ShortcutKind kind = 0; kind < SHORTCUT_KIND_COUNT; kind++) {
    Shortcut *own = &landmark->shortcuts[kind];
    if (!number || !own->steps) {
      *own = (Shortcut){0};
      continue;
    }
    Shortcut onward = placing->landmarks->items[number - 1].shortcuts[kind];
    if (onward.steps) *own = (Shortcut){onward.to, own->steps + onward.steps};
  }
}

static void place_from(Placing *placing, ObjectId outpost) {
  Landmarks *landmarks = placing->landmarks;
  size_t first = landmarks->count;
  Landmark next = {.object = outpost};
  while (!bitmap_get(placing->placed, next.object) && climb_stretch(placing, &next, next.object == outpost)) {
    vec_push(landmarks, next);
    bitmap_set(placing->placed, next.object);
    map_put(&placing->numbers, next.object, (void *)landmarks->count);
    next.object = next.shortcuts[OVER_ANYTHING].to;
  }
  for (size_t i = landmarks->count; i-- > first;) extend_shortcuts(placing, &landmarks->items[i]);
}

static int compare_landmarks(const void *a, const void *b) {
  return COMPARE(((const Landmark *)a)->object, ((const Landmark *)b)->object);
}

bool landmarks_find(Landmarks *landmarks, const Reach *reach, const Snapshot *snapshot) {
  Scratch *scratch = snapshot->scratch;
  size_t words = bitmap_words(snapshot->graph.object_count);
  Placing placing = {reach, snapshot, landmarks, scratch_array(scratch, uint64_t, words),
                     .placed = scratch_array(scratch, uint64_t, words)};
  if (!scratch_focus(scratch, placing.climbed, placing.placed, reach->via, snapshot->stamps.by_object))
    return false;
  for (uint32_t i = reach->outpost_count; i-- > 0;) place_from(&placing, reach->outposts[i]);
  vec_sort(landmarks, compare_landmarks);
  map_destroy(&placing.numbers);
  scratch_free(scratch, placing.climbed);
  scratch_free(scratch, placing.placed);
  return true;
}
