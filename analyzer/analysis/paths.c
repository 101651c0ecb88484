#include "analyzer/analysis/paths.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/values.h"
#include "common/text.h"

enum {
  KEPT_AT_EACH_END = 1024, // Of a longer path, the middle is only counted.
  SHORTEST_FOLDED_RUN = 4,
  STEPS_AT_EACH_END = 16,
  DETOUR_STEPS = 12,
  DETOUR_REFERRERS = 256,
};

// An object on a path, and how many between it and the one before are left out.
typedef struct Stop {
  ObjectId object;
  uint64_t skipped;
} Stop;

typedef VEC(Stop) Stops;

// Appends the path to `object`, from the root on.
static void trace_stops(Heap *heap, ObjectId object, Stops *stops) {
  ObjectId near[KEPT_AT_EACH_END], far[KEPT_AT_EACH_END];
  uint64_t near_count = 0, far_count = 0;
  for (; object != NO_OBJECT && near_count < KEPT_AT_EACH_END; object = heap_via(heap, object))
    near[near_count++] = object;
  for (; object != NO_OBJECT; object = heap_via(heap, object)) far[far_count++ % KEPT_AT_EACH_END] = object;
  uint64_t skipped = far_count - MIN(far_count, KEPT_AT_EACH_END);
  while (far_count > skipped) vec_push(stops, (Stop){far[--far_count % KEPT_AT_EACH_END], 0});
  for (; near_count; skipped = 0) vec_push(stops, (Stop){near[--near_count], skipped});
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

Path path_to(Analysis *analysis, ObjectId object, Arena *arena) {
  Stops stops = {0};
  trace_stops(analysis->heap, object == NO_OBJECT ? BOOT_LOADER : object, &stops);
  assert(stops.count);
  return make_path(analysis, &stops, arena);
}

static bool passes_through(Heap *heap, ObjectId object, ObjectId other) {
  while (object != NO_OBJECT && object != other) object = heap_via(heap, object);
  return object == other;
}

// A referrer through which the user's code holds the object, or NO_OBJECT. Fields are better than locals.
static ObjectId users_referrer(Analysis *analysis, const Object *held) {
  Heap *heap = analysis->heap;
  ObjectId local = NO_OBJECT;
  ReferrerCursor cursor = heap_referrers(heap, held->id);
  for (int i = 0; i < DETOUR_REFERRERS && heap_next_referrer(heap, &cursor); i++) {
    Object holder = heap_object(heap, cursor.object);
    const Owner *owner = owner_through(analysis, &holder, held);
    if (!owner || !owner->is_users || passes_through(heap, holder.id, held->id)) continue;
    if (owner->kind != OWNER_LOCAL) return holder.id;
    local = holder.id;
  }
  return local;
}

Path path_through_owner(Analysis *analysis, ObjectId object, Arena *arena) {
  Heap *heap = analysis->heap;
  Path path = path_to(analysis, object, arena);
  if (path.owner->is_users || path.weakest > LOCAL) return path;
  for (size_t i = path.count;
       i-- > 1 && path.count - i <= DETOUR_STEPS && path.steps[i].object.kind != OBJECT_CLASS;) {
    ObjectId referrer = users_referrer(analysis, &path.steps[i].object);
    if (referrer == NO_OBJECT) continue;
    Stops stops = {0};
    trace_stops(heap, referrer, &stops);
    for (size_t j = i; j < path.count; j++)
      vec_push(&stops, (Stop){path.steps[j].object.id, j > i ? path.steps[j].skipped : 0});
    Path detour = make_path(analysis, &stops, arena);
    if (detour.weakest <= LOCAL) return detour;
  }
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

Path path_in_brief(const Path *path, Arena *arena) {
  enum { MAX_JOINED_BYTES = 40 };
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
    bool elided = step->skipped || strlen(last->via) > MAX_JOINED_BYTES;
    joined.via =
        !elided ? arena_printf(arena, "%s%s%s", last->via, step->link == LINK_FIELD ? "." : "", step->via)
        : text_ends_with(last->via, "...") ? last->via
                                           : arena_printf(arena, "%s...", last->via);
    if (step->object.kind == OBJECT_CLASS && text_starts_with(last->via, "classes")) joined.via = "classes";
    joined.link = last->link;
    joined.skipped = last->skipped;
    joined.strength = MAX(last->strength, step->strength);
    *last = joined;
  }
  return brief;
}
