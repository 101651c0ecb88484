#include "analyzer/analysis/paths.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/values.h"
#include "common/text.h"

enum {
  MIXED_LANDMARKS = 3, // Past so many without a chain of one class, the middle of a path is only counted.
  SHORTEST_FOLDED_RUN = 4,
  STEPS_AT_EACH_END = 16,
  DETOUR_STEPS = 12,
  DETOUR_WRAPPERS = 2,
  DETOUR_REFERRERS = 1 << 20,
  DETOUR_REFERRERS_OF_A_CLASS = 4,
  DETOUR_CLASSES = 256,
  DETOUR_CHECKED_STEPS = 1024,
};

// An object on a path, and how many between it and the one before are left out.
typedef struct Stop {
  ObjectId object;
  uint64_t skipped;
} Stop;

typedef VEC(Stop) Stops;

// The path to `object`, from the root on.
static Stops trace_stops(Heap *heap, ObjectId object) {
  Stops stops = {0};
  for (unsigned mixed = 0; object != NO_OBJECT;) {
    Shortcut any = heap_shortcut(heap, object, OVER_ANYTHING);
    Shortcut taken = any.steps ? heap_shortcut(heap, object, OVER_ONE_CLASS) : any;
    if (any.steps && !taken.steps && ++mixed >= MIXED_LANDMARKS) taken = any;
    if (stops.count < 2 * (size_t)STEPS_AT_EACH_END) taken.steps = 0; // The last steps are always shown.
    vec_push(&stops, (Stop){object, taken.steps ? taken.steps - 1 : 0});
    object = taken.steps ? taken.to : heap_via(heap, object);
  }
  for (size_t i = 0; i < stops.count / 2; i++) {
    Stop near = stops.items[i];
    stops.items[i] = stops.items[stops.count - 1 - i];
    stops.items[stops.count - 1 - i] = near;
  }
  return stops;
}

// Leaves out the stops from `first` up to but not including `end`.
static void fold(Stops *stops, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) stops->items[end].skipped += 1 + stops->items[i].skipped;
  memmove(stops->items + first, stops->items + end, (stops->count - end) * sizeof(Stop));
  stops->count -= end - first;
}

static void fold_chains(Heap *heap, Stops *stops) {
  for (size_t first = 0; first < stops->count; first++) {
    const JavaClass *class = reachable_class(heap, stops->items[first].object);
    size_t end = first + 1;
    while (end < stops->count && reachable_class(heap, stops->items[end].object) == class) end++;
    if (end - first >= SHORTEST_FOLDED_RUN) fold(stops, first + 1, end - 1);
  }
  if (stops->count > 2 * STEPS_AT_EACH_END + 1)
    fold(stops, STEPS_AT_EACH_END, stops->count - STEPS_AT_EACH_END);
}

const char *via_text(Heap *heap, const Slot *slot, Arena *arena) {
  bool is_users;
  char storage[16];
  return slot->kind == LINK_LOCAL ? local_label(heap, slot->local, arena, &is_users)
                                  : arena_strdup(arena, slot_name(slot, storage));
}

bool is_inner_part(Analysis *analysis, const Object *holder, const Object *held, const char *via) {
  if (holder->class->traits & TRAIT_LOADER) return text_equals(via, "classes");
  if (held->class->traits & TRAIT_NODE)
    return !(holder->class->traits & TRAIT_THREAD) && holder->kind != OBJECT_CLASS;
  if (class_is_wrapper(analysis, holder->class)) return class_is_collection(analysis, held->class);
  return held->class->is_array &&
         (holder->class->traits & TRAIT_NODE ? !text_starts_with(via, "val") && !text_equals(via, "item")
                                             : class_is_collection(analysis, holder->class));
}

static Step make_step(Analysis *analysis, const Stop *stop, bool first, Arena *arena) {
  Heap *heap = analysis->heap;
  Step step = {heap_object(heap, stop->object), heap_retained(heap, stop->object), .skipped = stop->skipped};
  if (first) return step;
  Object holder = heap_object(heap, stop->skipped ? heap_via(heap, stop->object) : stop[-1].object);
  Slot slot = best_slot(heap, &holder, &step.object);
  step.via = via_text(heap, &slot, arena);
  step.link = slot.kind;
  step.strength = slot_strength(&holder, &slot);
  step.owner = owner_through(analysis, &holder, &step.object);
  step.is_inner = is_inner_part(analysis, &holder, &step.object, step.via);
  return step;
}

// Destroys the stops.
static Path make_path(Analysis *analysis, Stops *stops, Arena *arena) {
  Heap *heap = analysis->heap;
  fold_chains(heap, stops);
  Step *steps = arena_array(arena, Step, stops->count);
  Path path = {root_label(heap, stops->items[0].object), steps, stops->count, STRONG, NULL};
  for (size_t i = 0; i < stops->count; i++) {
    steps[i] = make_step(analysis, &stops->items[i], i == 0, arena);
    path.weakest = MAX(path.weakest, steps[i].strength);
    if (steps[i].owner) path.owner = steps[i].owner;
  }
  if (!path.owner) path.owner = owner_of(analysis, stops->items[0].object);
  vec_destroy(stops);
  return path;
}

// The steps that are left out may have the owner, or the weakest link.
Path path_to(Analysis *analysis, ObjectId object, Arena *arena) {
  if (object == NO_OBJECT) object = BOOT_LOADER;
  Stops stops = trace_stops(analysis->heap, object);
  Path path = make_path(analysis, &stops, arena);
  path.owner = owner_of(analysis, object);
  path.weakest = MAX(path.weakest, heap_weakness(analysis->heap, object));
  return path;
}

static bool may_pass_through(Heap *heap, ObjectId object, ObjectId other) {
  for (int i = 0; i < DETOUR_CHECKED_STEPS && object != NO_OBJECT && object != other; i++)
    object = heap_via(heap, object);
  return object != NO_OBJECT;
}

// A few strongly held referrers of each class: a pool's queue, say, is also referred to by each of its tasks.
static Numbers varied_referrers(Heap *heap, ObjectId held) {
  Numbers referrers = {0};
  Map counts = {0};
  ReferrerCursor cursor = heap_referrers(heap, held);
  for (int i = 0; i < DETOUR_REFERRERS && heap_next_referrer(heap, &cursor); i++) {
    const JavaClass *class = reachable_class(heap, cursor.object);
    uintptr_t count = (uintptr_t)map_get(&counts, class->number);
    if (count == (class == heap->classes.class_class ? DETOUR_CLASSES : DETOUR_REFERRERS_OF_A_CLASS))
      continue;
    map_put(&counts, class->number, (void *)(count + 1));
    if (!heap_weakness(heap, cursor.object) && !may_pass_through(heap, cursor.object, held))
      vec_push(&referrers, cursor.object);
  }
  map_destroy(&counts);
  return referrers;
}

// A path to `held` on which an owner of the user's refers to it, or does so through a few of a library's
// plain objects, as through the wrapper around an executor. It is empty if there is none.
static Stops users_route(Analysis *analysis, const Object *held, bool through_local, int wrappers) {
  Heap *heap = analysis->heap;
  Numbers referrers = varied_referrers(heap, held->id);
  Stops stops = {0};
  vec_each (referrer, &referrers) {
    Object holder = heap_object(heap, *referrer);
    const Owner *owner = owner_through(analysis, &holder, held);
    bool wraps = holder.kind == OBJECT_INSTANCE && holder.class->traits == TRAIT_LIBRARY &&
                 !holder.class->referent_strength;
    if (!wrappers && owner && owner->is_users && (through_local || owner->kind != OWNER_LOCAL))
      stops = trace_stops(heap, holder.id);
    if (wrappers && wraps) stops = users_route(analysis, &holder, through_local, wrappers - 1);
    if (stops.count) break;
  }
  if (stops.count) vec_push(&stops, (Stop){held->id, 0});
  vec_destroy(&referrers);
  return stops;
}

// Replaces the path with one that joins it near its end, if there is any.
static bool take_detour(Analysis *analysis, Path *path, bool through_local, int wrappers, Arena *arena) {
  for (size_t i = path->count; i-- > 1 && path->count - i <= DETOUR_STEPS;) {
    const Object *joint = &path->steps[i].object;
    if (joint->kind == OBJECT_CLASS) break;
    Stops stops = users_route(analysis, joint, through_local, wrappers);
    if (!stops.count) continue;
    for (size_t j = i + 1; j < path->count; j++)
      vec_push(&stops, (Stop){path->steps[j].object.id, path->steps[j].skipped});
    Path detour = make_path(analysis, &stops, arena);
    if (detour.weakest > LOCAL) continue;
    *path = detour;
    return true;
  }
  return false;
}

// Fields are better than locals, and a direct reference is better than one through wrappers.
Path path_through_owner(Analysis *analysis, ObjectId object, Arena *arena) {
  Path path = path_to(analysis, object, arena);
  if (path.owner->is_users || path.weakest > LOCAL) return path;
  for (int wrappers = 0; wrappers <= DETOUR_WRAPPERS; wrappers++) {
    if (take_detour(analysis, &path, false, wrappers, arena) ||
        take_detour(analysis, &path, true, wrappers, arena))
      return path;
  }
  const Step *last = &path.steps[path.count - 1];
  if (path.owner->kind == OWNER_ROOT && path.count > 1 && last->link == LINK_FIELD && !last->skipped)
    path.owner = owner_by_field(analysis, &last[-1].object, &last->object);
  return path;
}

const char *path_weakness(const Path *path) {
  static const char *const words[STRENGTH_COUNT] = {
      [SOFT] = "softly", [WEAK] = "weakly", [FINAL] = "finalizer", [PHANTOM] = "phantom"};
  return words[path->weakest];
}

const char *step_label(const Step *step, Arena *arena) {
  static const char *const suffixes[STRENGTH_COUNT] = {"",          "", " (soft)", " (weak)", " (finalizer)",
                                                       " (phantom)"};
  const char *prefix = step->link == LINK_STATIC ? "static " : step->link == LINK_FIELD ? "." : "";
  return arena_printf(arena, "%s%s%s", prefix, step->via, suffixes[step->strength]);
}

static const char *join_vias(const char *before, const Step *step, Arena *arena) {
  enum { MAX_JOINED_BYTES = 40 };
  bool trails_off = text_ends_with(before, "...");
  if (step->skipped || strlen(before) > MAX_JOINED_BYTES)
    return trails_off ? before : arena_printf(arena, "%s...", before);
  return arena_printf(arena, "%s%s%s", before, step->link == LINK_FIELD && !trails_off ? "." : "", step->via);
}

Path path_in_brief(const Path *path, Arena *arena) {
  Path brief = *path;
  Step *steps = arena_array(arena, Step, path->count);
  brief.steps = steps;
  brief.count = 0;
  for (const Step *step = path->steps; step < path->steps + path->count; step++) {
    Step *last = brief.count ? &steps[brief.count - 1] : NULL, joined = *step;
    if (!last || !last->is_inner) {
      steps[brief.count++] = joined;
      continue;
    }
    joined.via = join_vias(last->via, step, arena);
    if (step->object.kind == OBJECT_CLASS && text_starts_with(last->via, "classes")) joined.via = "classes";
    joined.link = last->link;
    joined.skipped = last->skipped;
    joined.strength = MAX(last->strength, step->strength);
    *last = joined;
  }
  return brief;
}
