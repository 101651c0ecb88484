#include "analyzer/analysis/candidates.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/store/children.h"

enum {
  DESCENT_PERCENT = 70,
  COMMON_PATH_PERCENT = 80,
  MAX_DESCENT = 1000,
  MAX_HUB_DEPTH = 16,
  GROUP_SAMPLES = 256,
  MAX_SAMPLE_STEPS = 64,
  // Classes together retain a tenth of any small heap, and half of a tiny one.
  SUSPICIOUS_CLASSES_BYTES = 64 << 20,
  SUSPICIOUS_HALF_BYTES = 8 << 20,
};

// Children of one hub that belong together: the parts of a structure, or objects of a class.
typedef struct Pile {
  uint64_t bytes;
  Subtrees subtrees;
  Position largest;
  uint64_t largest_bytes;
} Pile;

typedef struct Hunt {
  Analysis *analysis;
  Heap *heap;
  uint64_t threshold_bytes;
  Candidates found;
  Arena arena;
  Map fragments; // From a structure to the Pile of its parts that it does not dominate.
  Map heads;     // From a holder and a class to one more than the head that stands for their chain.
} Hunt;

static bool examine(Hunt *hunt, Position hub, int depth);

static void pile_add(Hunt *hunt, Map *piles, uint64_t key, Position position, uint64_t bytes) {
  Pile *pile = map_get(piles, key);
  if (!pile) map_put(piles, key, pile = arena_new(&hunt->arena, Pile));
  pile->bytes += bytes;
  vec_push(&pile->subtrees, position);
  if (bytes < pile->largest_bytes || (bytes == pile->largest_bytes && pile->largest)) return;
  pile->largest = position;
  pile->largest_bytes = bytes;
}

static void piles_destroy(Map *piles) {
  map_each (entry, piles) vec_destroy(&((Pile *)entry->value)->subtrees);
  map_destroy(piles);
}

static void add_subtrees(Candidate *candidate, const Pile *pile) {
  vec_each (top, &pile->subtrees) vec_push(&candidate->subtrees, *top);
}

// The candidate for one object, with the parts that were split from it.
static Candidate *candidate_at(Hunt *hunt, ObjectId point) {
  vec_each (candidate, &hunt->found) {
    if (candidate->point == point && candidate->kind == SUSPECT_OBJECT) return candidate;
  }
  vec_push(&hunt->found, (Candidate){SUSPECT_OBJECT, point, .members = 1});
  Candidate *candidate = &vec_last(&hunt->found);
  vec_push(&candidate->subtrees, heap_position(hunt->heap, point));
  const Pile *fragments = map_get(&hunt->fragments, point);
  if (fragments) add_subtrees(candidate, fragments);
  return candidate;
}

// Something that holds many unrelated things, and so is never itself the answer: a class, a thread, a class
// loader or its list of classes.
static bool is_hub(const Hunt *hunt, ObjectId object) {
  Heap *heap = hunt->heap;
  const JavaClass *class = reachable_class(heap, object);
  if (class_is_hub(&heap->classes, class)) return true;
  if (!(class->traits & TRAIT_LIBRARY)) return false;
  Object list = heap_object(heap, class->is_array ? heap_via(heap, object) : object);
  Object holder = heap_object(heap, heap_via(heap, list.id)), loader = object_jdk_part(&holder);
  return loader.class->traits & TRAIT_LOADER && object_field(heap, &loader, "classes").bits == list.address;
}

// A list that is linked both ways and held at both ends has two heads. The first found stands for both.
static ObjectId whole_structure(Hunt *hunt, ObjectId part) {
  ObjectId head = structure_of(hunt->analysis, part);
  const JavaClass *class = reachable_class(hunt->heap, head);
  if (head == part || class != reachable_class(hunt->heap, part)) return head;
  uint64_t key = (uint64_t)heap_via(hunt->heap, head) << 32 | class->number;
  if (!map_get(&hunt->heads, key)) map_put(&hunt->heads, key, (void *)((uintptr_t)head + 1));
  return (uintptr_t)map_get(&hunt->heads, key) - 1;
}

// Steps to the largest child for as long as it retains most of its parent, and no further than a hub if
// `to_hub`. If that runs along a chain, it returns the head; inside a collection, the collection.
static ObjectId descend(Hunt *hunt, Position start, bool to_hub) {
  Heap *heap = hunt->heap;
  Position walk[MAX_DESCENT] = {start};
  size_t count = 1;
  for (; count < MAX_DESCENT; count++) {
    Position last = walk[count - 1];
    if (to_hub && is_hub(hunt, tree_object(heap, last))) return tree_object(heap, last);
    Children children = heap_children(heap, last, 1);
    Ranked largest = children.largest.count ? children.largest.items[0] : (Ranked){0};
    children_destroy(&children);
    if (!largest.position || largest.retained_bytes * 100 < tree_retained(heap, last) * DESCENT_PERCENT)
      break;
    walk[count] = largest.position;
  }
  Position point = walk[count - 1];
  for (size_t i = 0; i < count; i++) {
    const JavaClass *class = tree_class(heap, walk[i]);
    size_t repeats = 0;
    for (size_t j = i + 1; j < count; j++) repeats += tree_class(heap, walk[j]) == class;
    bool dwindles = count == MAX_DESCENT ||
                    tree_retained(heap, point) * 100 < tree_retained(heap, walk[i]) * DESCENT_PERCENT;
    if (repeats < (count == MAX_DESCENT ? MAX_DESCENT / 16 : 2) || !dwindles) continue;
    point = walk[i];
    break;
  }
  return whole_structure(hunt, tree_object(heap, point));
}

static void examine_single(Hunt *hunt, Position position, int depth) {
  ObjectId point = descend(hunt, position, true);
  if (is_hub(hunt, point) && depth < MAX_HUB_DEPTH &&
      examine(hunt, heap_position(hunt->heap, point), depth + 1))
    return;
  candidate_at(hunt, point);
}

static ObjectId holding_structure(Hunt *hunt, ObjectId object) {
  ObjectId holder = heap_via(hunt->heap, object);
  return holder == NO_OBJECT ? holder : structure_of(hunt->analysis, holder);
}

// The nearest structure that most of the members' paths go through, judged from members at even intervals.
static ObjectId common_holder(Hunt *hunt, const Subtrees *members) {
  size_t samples = MIN(members->count, GROUP_SAMPLES);
  Map visits = {0};
  ObjectId common = NO_OBJECT;
  for (size_t i = 0; i < 2 * samples && common == NO_OBJECT;
       i++) { // Counts in one round, and looks in a second.
    ObjectId object = tree_object(hunt->heap, members->items[i % samples * members->count / samples]);
    for (int step = 0; step < MAX_SAMPLE_STEPS && common == NO_OBJECT; step++) {
      object = holding_structure(hunt, object);
      if (object == NO_OBJECT) break;
      uintptr_t count = (uintptr_t)map_get(&visits, object);
      if (i < samples) map_put(&visits, object, (void *)(count + 1));
      if (i >= samples && count * 100 > samples * COMMON_PATH_PERCENT) common = object;
    }
  }
  map_destroy(&visits);
  return common;
}

static bool is_container(Hunt *hunt, ObjectId object) {
  if (object == NO_OBJECT || is_hub(hunt, object)) return false;
  const JavaClass *class = reachable_class(hunt->heap, object);
  return class->is_array || class_is_collection(hunt->analysis, class) || map_get(&hunt->fragments, object);
}

static bool examine_group(Hunt *hunt, const JavaClass *class, const Pile *pile) {
  if (pile->bytes <= hunt->threshold_bytes) return false;
  uint64_t suspicious_bytes =
      2 * pile->bytes > hunt->heap->summary.bytes ? SUSPICIOUS_HALF_BYTES : SUSPICIOUS_CLASSES_BYTES;
  if (class == hunt->heap->classes.class_class && pile->bytes < suspicious_bytes) return false;
  ObjectId holder = class->traits & TRAIT_THREAD ? NO_OBJECT : common_holder(hunt, &pile->subtrees);
  if (is_container(hunt, holder)) {
    add_subtrees(candidate_at(hunt, holder), pile);
    return true;
  }
  Candidate group = {SUSPECT_GROUP, descend(hunt, pile->largest, false), .member_class = class};
  if (2 * heap_retained(hunt->heap, group.point) < pile->largest_bytes)
    group.point = tree_object(hunt->heap, pile->largest);
  // Idle threads, say, are not members of a group of leaking ones.
  vec_each (top, &pile->subtrees)
    group.members += tree_retained(hunt->heap, *top) * 100 >= pile->bytes / pile->subtrees.count * 5;
  add_subtrees(&group, pile);
  vec_push(&hunt->found, group);
  return true;
}

// Sorts the hub's children into fragments of structures, single suspects, and groups by class.
static void sort_children(Hunt *hunt, Position hub, Subtrees *singles, Map *groups) {
  Heap *heap = hunt->heap;
  for (Position child = hub + 1, end = tree_end(heap, hub); child < end; child = tree_end(heap, child)) {
    uint64_t bytes = tree_retained(heap, child);
    ObjectId object = tree_object(heap, child);
    ObjectId structure = whole_structure(hunt, object);
    if (structure != object && !is_hub(hunt, structure)) {
      pile_add(hunt, &hunt->fragments, structure, child, bytes);
    } else if (bytes > hunt->threshold_bytes) {
      vec_push(singles, child);
    } else {
      pile_add(hunt, groups, tree_class(heap, child)->number, child, bytes);
    }
  }
}

// Returns whether anything under the hub is large enough.
static bool examine(Hunt *hunt, Position hub, int depth) {
  Subtrees singles = {0};
  Map groups = {0};
  sort_children(hunt, hub, &singles, &groups);
  bool found = singles.count;
  map_each (entry, &hunt->fragments) {
    const Pile *pile = entry->value;
    uint64_t own_bytes = heap_retained(hunt->heap, entry->key);
    bool under_hub = pile->largest > hub && pile->largest < tree_end(hunt->heap, hub);
    // A structure that is nearly whole is found by the descent, which may go on to something inside it.
    if (!under_hub || own_bytes + pile->bytes <= hunt->threshold_bytes) continue;
    if (own_bytes > hunt->threshold_bytes && pile->bytes < own_bytes / 10) continue;
    candidate_at(hunt, entry->key);
    found = true;
  }
  vec_each (single, &singles) examine_single(hunt, *single, depth);
  map_each (entry, &groups)
    found |= examine_group(hunt, hunt->heap->classes.all.items[entry->key], entry->value);
  vec_destroy(&singles);
  piles_destroy(&groups);
  return found;
}

Candidates candidates_find(Analysis *analysis) {
  Hunt hunt = {analysis, analysis->heap,
               .threshold_bytes = analysis->heap->summary.bytes * SUSPECT_PERCENT / 100};
  examine(&hunt, 0, 0);
  piles_destroy(&hunt.fragments);
  map_destroy(&hunt.heads);
  arena_destroy(&hunt.arena);
  return hunt.found;
}
