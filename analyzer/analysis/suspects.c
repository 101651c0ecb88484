#include "analyzer/analysis/suspects.h"

#include "analyzer/analysis/candidates.h"
#include "analyzer/analysis/runtime.h"
#include "analyzer/analysis/threads.h"

enum {
  // Unless the JVM ran out of memory, smaller things are not worth a look: the program's, and a library's
  // own.
  SMALLEST_LEAK_BYTES = 1 << 20,
  SMALLEST_LIBRARY_LEAK_BYTES = 16 << 20,
  SMALLEST_NATIVE_LEAK_BYTES = 8 << 20,
  // So many leaked loaders are a suspect at any size, since their classes take memory outside the heap.
  MANY_STOPPED_LOADERS = 3,
  MANY_TWIN_LOADERS = 10,
  MANY_GENERATED_LOADERS = 1000,
  SHORTEST_CHAIN = 8,
};

typedef struct Draft {
  Suspect suspect;
  Subtrees subtrees;
} Draft;

typedef VEC(Draft) Drafts;

const char *suspect_kind_name(SuspectKind kind) {
  static const char *const names[] = {"object", "chain", "group", "class_loaders", "off_heap"};
  return names[kind];
}

// Takes the candidate's subtrees. Candidates of one class with one owner, such as a ThreadLocal's list in
// each thread of a pool, become one group.
static void add_draft(Analysis *analysis, Drafts *drafts, Candidate candidate) {
  Draft draft = {{candidate.kind, heap_object(analysis->heap, candidate.point), candidate.members,
                  candidate.member_class,
                  .path = path_through_owner(analysis, candidate.point, &analysis->arena)},
                 candidate.subtrees};
  Suspect *suspect = &draft.suspect;
  suspect->owner = suspect->path.owner;
  if (suspect->kind == SUSPECT_LOADERS) suspect->loader_state = loader_at(analysis, candidate.point).state;
  suspect->retained_bytes = subtrees_settle(analysis->heap, &draft.subtrees);
  vec_each (other, drafts) {
    Suspect *alike = &other->suspect;
    if (alike->owner != suspect->owner || alike->point.class != suspect->point.class ||
        suspect->owner->kind == OWNER_ROOT || alike->kind == SUSPECT_LOADERS ||
        suspect->kind == SUSPECT_LOADERS || suspect->point.kind == OBJECT_CLASS) {
      continue;
    }
    bool overlaps = subtrees_overlap(analysis->heap, &draft.subtrees, &other->subtrees);
    vec_each (top, &draft.subtrees) vec_push(&other->subtrees, *top);
    vec_destroy(&draft.subtrees);
    alike->retained_bytes = subtrees_settle(analysis->heap, &other->subtrees);
    if (overlaps) return;
    alike->kind = SUSPECT_GROUP;
    alike->member_class = alike->point.class;
    alike->members += suspect->members;
    return;
  }
  vec_push(drafts, draft);
}

// The example is one of those that are pinned in the commonest way.
static void add_leaked_loaders(Analysis *analysis, Drafts *drafts, LoaderState state, uint64_t many) {
  Heap *heap = analysis->heap;
  const Loaders *loaders = loaders_of(analysis);
  Candidate candidate = {.kind = SUSPECT_LOADERS};
  Ledger pins = {0};
  for (const Loader *loader = loaders->items; loader < loaders->items + loaders->count; loader++) {
    if (loader->state != state || !loader->strongly_held) continue;
    candidate.members++;
    loader_add_subtrees(heap, loader, &candidate.subtrees);
    ledger_charge(analysis, &pins, loader->object.id, loader->retained_bytes);
  }
  ledger_sort(&pins);
  bool large = subtrees_settle(heap, &candidate.subtrees) * 100 > heap->summary.bytes * SUSPECT_PERCENT;
  if (pins.count &&
      (candidate.members >= many || (large && (state == LOADER_STOPPED || candidate.members > 2)))) {
    candidate.point = pins.items[0].example;
    add_draft(analysis, drafts, candidate);
  } else {
    vec_destroy(&candidate.subtrees);
  }
  vec_destroy(&pins);
}

static uint64_t weight_of(const Suspect *suspect) {
  return MAX(suspect->retained_bytes, suspect->native_bytes);
}

static int compare_by_size(const void *left, const void *right) {
  const Suspect *a = left, *b = right;
  return weight_of(a) != weight_of(b) ? COMPARE(weight_of(b), weight_of(a))
                                      : COMPARE(a->point.id, b->point.id);
}

// Of two suspects for the same memory, the earlier explains it better.
static int compare_by_claim(const void *left, const void *right) {
  const Suspect *a = &((const Draft *)left)->suspect, *b = &((const Draft *)right)->suspect;
  bool a_loaders = a->kind == SUSPECT_LOADERS, b_loaders = b->kind == SUSPECT_LOADERS;
  return a_loaders != b_loaders ? COMPARE(b_loaders, a_loaders) : compare_by_size(a, b);
}

static bool is_claimed(Heap *heap, const Draft *draft, const Draft *first) {
  uint64_t claimed_bytes = 0;
  for (; first < draft; first++) claimed_bytes += subtrees_overlap(heap, &draft->subtrees, &first->subtrees);
  return 2 * claimed_bytes > draft->suspect.retained_bytes;
}

static bool links_to_own_class(Heap *heap, const Object *object) {
  // Through objects of other classes, as in a chain of promises, or directly.
  for (Position position = heap_position(heap, object->id), end = tree_end(heap, position),
                child = position + 1;
       child < end && child - position <= SHORTEST_CHAIN; child++) {
    if (tree_class(heap, child) == object->class) return true;
  }
  SlotCursor cursor = object_slots(object);
  for (Slot slot; object_next_reference(heap, &cursor, &slot);) {
    if (heap_object_at(heap, slot.value.bits).class == object->class) return true;
  }
  return false;
}

static void recognise_chain(Analysis *analysis, Suspect *suspect) {
  const Object *head = &suspect->point;
  if (suspect->kind > SUSPECT_GROUP || head->kind != OBJECT_INSTANCE ||
      class_is_collection(analysis, head->class))
    return;
  if (suspect->kind == SUSPECT_GROUP && suspect->owner->kind != OWNER_STATIC) return;
  for (size_t i = 0; i < suspect->contents.class_count; i++) {
    const ClassShare *share = &suspect->contents.classes[i];
    if (share->class != head->class || share->objects < SHORTEST_CHAIN) continue;
    if (!links_to_own_class(analysis->heap, head)) return;
    suspect->kind = SUSPECT_CHAIN;
    suspect->members = share->objects;
  }
}

static bool is_harmless(Analysis *analysis, const Suspect *suspect, bool is_first) {
  // A dump that was cut off has lost its threads, and the links that would show how large a leak is.
  bool in_trouble = threads_of(analysis)->out_of_memory || analysis->heap->summary.truncated;
  if (suspect->kind == SUSPECT_LOADERS || (is_first && in_trouble)) return false;
  uint64_t users_bytes = 0;
  for (size_t i = 0; i < suspect->contents.class_count; i++) {
    if (!(suspect->contents.classes[i].class->traits & TRAIT_LIBRARY))
      users_bytes += suspect->contents.classes[i].bytes;
  }
  bool is_users = suspect->owner->is_users || users_bytes * 100 > suspect->retained_bytes;
  if (!is_users) return suspect->retained_bytes < SMALLEST_LIBRARY_LEAK_BYTES && suspect->share < 0.8;
  return suspect->retained_bytes < SMALLEST_LEAK_BYTES && suspect->share < 0.5;
}

typedef VEC(Suspect) SuspectList;

// Direct buffers are tiny on the heap, so they are judged by the memory behind them.
static void add_off_heap(Analysis *analysis, SuspectList *suspects) {
  Heap *heap = analysis->heap;
  OffHeap off_heap = off_heap_of(analysis);
  uint64_t total_bytes = heap->summary.bytes + ledger_total(&off_heap.direct).bytes;
  vec_each (charge, &off_heap.direct) {
    if (charge->bytes < SMALLEST_NATIVE_LEAK_BYTES ||
        charge->bytes * 100 <= total_bytes * 2 * SUSPECT_PERCENT)
      break;
    Suspect suspect = {SUSPECT_OFF_HEAP,       heap_object(heap, charge->example),
                       charge->count,          .native_bytes = charge->bytes,
                       .owner = charge->owner, .path = path_to(analysis, charge->example, &analysis->arena)};
    suspect.member_class = suspect.point.class;
    suspect.contents = contents_of(analysis, &(Subtrees){0}, &analysis->arena);
    suspect.retained_bytes = charge->count * suspect.point.class->instance_bytes;
    suspect.share = share_of(suspect.retained_bytes, heap->summary.bytes);
    vec_push(suspects, suspect);
  }
  off_heap_destroy(&off_heap);
}

const Suspects *suspects_of(Analysis *analysis) {
  if (analysis->suspects) return analysis->suspects;
  Drafts drafts = {0};
  add_leaked_loaders(analysis, &drafts, LOADER_STOPPED, MANY_STOPPED_LOADERS);
  add_leaked_loaders(analysis, &drafts, LOADER_TWIN, MANY_TWIN_LOADERS);
  add_leaked_loaders(analysis, &drafts, LOADER_GENERATED, MANY_GENERATED_LOADERS);
  Candidates candidates = candidates_find(analysis);
  vec_each (candidate, &candidates) add_draft(analysis, &drafts, *candidate);
  vec_destroy(&candidates);
  vec_sort(&drafts, compare_by_claim);

  SuspectList kept = {0};
  vec_each (draft, &drafts) {
    if (is_claimed(analysis->heap, draft, drafts.items)) continue;
    Suspect *suspect = &draft->suspect;
    suspect->share = share_of(suspect->retained_bytes, analysis->heap->summary.bytes);
    suspect->contents = contents_of(analysis, &draft->subtrees, &analysis->arena);
    recognise_chain(analysis, suspect);
    if (!is_harmless(analysis, suspect, draft == drafts.items)) vec_push(&kept, *suspect);
  }
  vec_each (draft, &drafts) vec_destroy(&draft->subtrees);
  vec_destroy(&drafts);
  add_off_heap(analysis, &kept);
  vec_sort(&kept, compare_by_size);

  Suspects *suspects = analysis->suspects = arena_new(&analysis->arena, Suspects);
  suspects->count = kept.count;
  suspects->items = vec_into_arena(&kept, &analysis->arena);
  return suspects;
}
