// The graph algorithms, against their definitions on random graphs.
#include "analyzer/graph/address_index.h"
#include "analyzer/graph/bitmap.h"
#include "analyzer/graph/dominators.h"
#include "analyzer/graph/landmarks.h"
#include "common/random.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

typedef struct Edge {
  ObjectId source, target;
} Edge;

typedef VEC(Edge) Edges;

typedef struct Case {
  Scratch scratch;
  Graph graph;
  Reach reach;
  Tree tree;
} Case;

// The first `root_count` objects are the roots. Each object's edges keep their order. Destroys the edges.
static void analyse(Case *it, uint32_t count, uint32_t root_count, Edges *edges, bool on_disk) {
  scratch_init(&it->scratch, scratch_path(""), on_disk ? 64 * KIB + count * sizeof(ObjectId) : GIB);
  scratch_expect(&it->scratch, 64 * MIB);
  Graph *graph = &it->graph;
  *graph = (Graph){count, .roots = scratch_array(&it->scratch, ObjectId, count), root_count, root_count};
  for (uint32_t i = 0; i < root_count; i++) graph->roots[i] = i;
  require(lists_init(&graph->edges, count, &it->scratch));
  vec_each (edge, edges) graph->edges.low_offsets[edge->source]++;
  require(lists_lay_out(&graph->edges, count, &it->scratch));
  uint32_t *filled = scratch_array(&it->scratch, uint32_t, count);
  vec_each (edge, edges) lists_at(&graph->edges, edge->source)[filled[edge->source]++] = edge->target;
  vec_destroy(edges);
  Walk walk;
  require(graph_sort_long_lists(graph, &it->scratch) &&
          reach_find_paths(&it->reach, graph, false, &it->scratch) &&
          reach_find_referrers(&it->reach, graph, &it->scratch) &&
          dominators_walk(&walk, graph, &it->scratch) &&
          dominators_find(&walk, graph, &it->reach, &it->scratch) &&
          dominators_order(&it->tree, &walk, count, &it->scratch));
}

static ObjectId dominator_of(const Case *it, ObjectId object) {
  return it->tree.objects[it->tree.parents[it->tree.positions[object]]];
}

static void mark_reachable(const Graph *graph, ObjectId object, ObjectId removed, bool *reached) {
  if (is_marker(object) || object == removed || reached[object]) return;
  reached[object] = true;
  for (uint32_t i = 0; i < lists_length(&graph->edges, object); i++) {
    mark_reachable(graph, lists_at(&graph->edges, object)[i], removed, reached);
  }
}

enum { MAX_RANDOM_OBJECTS = 120 };

// An object retains exactly what becomes unreachable without it.
static void check_against_definition(const Case *it) {
  const Graph *graph = &it->graph;
  const Position *positions = it->tree.positions;
  for (ObjectId removed = 0; removed <= graph->object_count; removed++) {
    bool reached[MAX_RANDOM_OBJECTS] = {0};
    for (uint32_t i = 0; i < graph->root_count; i++) mark_reachable(graph, graph->roots[i], removed, reached);
    Position top = removed < graph->object_count ? positions[removed] : 0;
    for (ObjectId object = 0; object < graph->object_count; object++) {
      bool retained = top && positions[object] >= top && positions[object] <= top + it->tree.descendants[top];
      assert_int_equal(reached[object], positions[object] && !retained);
    }
  }
  for (Position child = 1; child < it->tree.count; child++) {
    Position parent = child - 1;
    while (parent + it->tree.descendants[parent] < child) parent--;
    assert_int_equal(it->tree.parents[child], parent);
  }
}

static void check_random_graphs(uint64_t seed, int rounds, bool on_disk) {
  Random random = {seed};
  for (int round = 0; round < rounds; round++) {
    uint32_t count = 2 + random_below(&random, MAX_RANDOM_OBJECTS - 1),
             reach = 1 + random_below(&random, count);
    Edges edges = {0};
    for (ObjectId i = 1; i < count && round % 2; i++)
      vec_push(&edges, (Edge){i - 1 - random_below(&random, MIN(i, 3)), i});
    for (uint64_t left = random_below(&random, 3 * (uint64_t)count); left; left--) {
      ObjectId source = random_below(&random, count);
      if (!random_below(&random, 20))
        vec_push(&edges, (Edge){source, strength_marker(LOCAL + random_below(&random, 3))});
      vec_push(&edges, (Edge){source, (source + count - reach / 2 + random_below(&random, reach)) % count});
    }
    Case it;
    analyse(&it, count, 1 + random_below(&random, 2), &edges, on_disk);
    check_against_definition(&it);
    scratch_destroy(&it.scratch);
  }
}

TEST(dominators_match_their_definition) { check_random_graphs(1, 600, false); }
TEST(dominators_are_the_same_through_files) { check_random_graphs(2, 15, true); }

// Climbing the dominator tree from each element would take 10^11 steps, and recursion would overflow the
// stack.
TEST(a_long_list_whose_elements_are_also_in_an_array) {
  enum { LENGTH = 500000, HEAD = 1, ARRAY = HEAD + 2 * LENGTH };
  Edges edges = {0};
  vec_push(&edges, (Edge){0, HEAD});
  vec_push(&edges, (Edge){0, ARRAY});
  for (ObjectId link = HEAD; link < ARRAY; link += 2) {
    vec_push(&edges, (Edge){link, link + 1});
    vec_push(&edges, (Edge){ARRAY, link + 1});
    if (link + 2 < ARRAY) vec_push(&edges, (Edge){link, link + 2});
  }
  Case it;
  analyse(&it, ARRAY + 1, 1, &edges, false);
  assert_int_equal(it.tree.descendants[it.tree.positions[HEAD]], LENGTH - 1);
  assert_int_equal(dominator_of(&it, ARRAY - 1), 0);
  assert_int_equal(dominator_of(&it, ARRAY - 2), ARRAY - 4);
  scratch_destroy(&it.scratch);
}

TEST(a_path_prefers_fields_to_locals_and_locals_to_weak_references) {
  enum { THREAD, REFERENCE, OWNER, MIDDLE, BY_FIELD, BY_LOCAL, BY_WEAK, COUNT };
  const Edge list[] = {{THREAD, strength_marker(LOCAL)},
                       {THREAD, BY_FIELD},
                       {THREAD, BY_LOCAL},
                       {REFERENCE, strength_marker(WEAK)},
                       {REFERENCE, BY_LOCAL},
                       {REFERENCE, BY_WEAK},
                       {OWNER, MIDDLE},
                       {MIDDLE, BY_FIELD}};
  Edges edges = {0};
  for (size_t i = 0; i < COUNT_OF(list); i++) vec_push(&edges, list[i]);
  Case it;
  analyse(&it, COUNT, OWNER + 1, &edges, false);
  assert_int_equal(it.reach.via[BY_FIELD] - 1, MIDDLE);
  assert_int_equal(it.reach.via[BY_LOCAL] - 1, THREAD);
  assert_int_equal(it.reach.via[BY_WEAK] - 1, REFERENCE);
  assert_int_equal(it.reach.weakness[BY_WEAK], WEAK);
  assert_int_equal(it.reach.weakness[BY_LOCAL], STRONG);
  assert_int_equal(lists_length(&it.reach.referrers, BY_FIELD), 2);
  assert_false(bitmap_get(it.reach.shared, MIDDLE));
  scratch_destroy(&it.scratch);
}

static unsigned depth_of(const Reach *reach, ObjectId object) {
  unsigned depth = 0;
  for (; reach->via[object]; object = reach->via[object] - 1) depth++;
  return depth;
}

// The graph is wide enough for its levels to be sorted, and for its referrers to need several windows.
TEST(a_wide_graph_has_shortest_paths_and_is_the_same_through_files) {
  enum { COUNT = 200000 };
  static Case cases[2];
  for (int on_disk = 0; on_disk <= 1; on_disk++) {
    Random random = {4};
    Edges edges = {0};
    for (ObjectId i = 0; i < 3 * COUNT; i++) vec_push(&edges, (Edge){i / 3, random_below(&random, COUNT)});
    analyse(&cases[on_disk], COUNT, 1, &edges, on_disk);
  }
  const Reach *reach = &cases[0].reach;
  assert_memory_equal(reach->via, cases[1].reach.via, COUNT * sizeof(uint32_t));
  assert_memory_equal(reach->referrers.entries, cases[1].reach.referrers.entries,
                      reach->referrers.entry_count * sizeof(ObjectId));
  assert_memory_equal(cases[0].tree.parents, cases[1].tree.parents, cases[0].tree.count * sizeof(Position));
  for (ObjectId object = 0; object < COUNT; object++) {
    for (uint32_t i = 0; i < lists_length(&reach->referrers, object); i++)
      require(depth_of(reach, object) <= depth_of(reach, lists_at(&reach->referrers, object)[i]) + 1);
  }
  scratch_destroy(&cases[0].scratch);
  scratch_destroy(&cases[1].scratch);
}

static void check_shortcuts(const Landmark *landmark, const Reach *reach, const Snapshot *snapshot) {
  for (ShortcutKind kind = 0; kind < SHORTCUT_KIND_COUNT; kind++) {
    ObjectId object = landmark->object;
    for (uint32_t step = 0; step < landmark->shortcuts[kind].steps; step++) {
      const JavaClass *held = snapshot->classes.all.items[stamps_class(&snapshot->stamps, object)];
      object = reach->via[object] - 1;
      const JavaClass *holder = snapshot->classes.all.items[stamps_class(&snapshot->stamps, object)];
      require(kind != OVER_ONE_CLASS || holder == held);
      require(kind != OVER_NO_OWNER || !class_may_own(&snapshot->classes, holder, held));
    }
    require(!landmark->shortcuts[kind].steps || object == landmark->shortcuts[kind].to);
  }
}

// A tree of long branches, some held weakly, along which the class changes now and then.
TEST(shortcuts_are_right_and_make_every_climb_short) {
  enum { COUNT = 30000 };
  Random random = {6};
  Edges edges = {0};
  for (ObjectId i = 1; i < COUNT; i++) {
    ObjectId parent = random_below(&random, 300) ? i - 1 : i - 1 - random_below(&random, MIN(i, 400));
    if (!random_below(&random, 5000)) vec_push(&edges, (Edge){parent, strength_marker(WEAK)});
    vec_push(&edges, (Edge){parent, i});
  }
  Case it;
  analyse(&it, COUNT, 1, &edges, false);
  Snapshot snapshot = {.scratch = &it.scratch, .graph = it.graph};
  static const char *const names[] = {"java.util.One", "java.util.Other", "Own"};
  for (size_t i = 0; i < COUNT_OF(names); i++) classes_add(&snapshot.classes, names[i], 0);
  require(classes_link(&snapshot.classes, 8, &(Error){""}) &&
          stamps_init(&snapshot.stamps, COUNT, COUNT_OF(names), &it.scratch));
  for (ObjectId i = 0, number = 0; i < COUNT; i++) {
    if (!random_below(&random, 700)) number = random_below(&random, COUNT_OF(names));
    stamps_set(&snapshot.stamps, i, number, WORD_BYTES);
  }
  Landmarks landmarks = {0};
  require(landmarks_find(&landmarks, &it.reach, &snapshot));
  assert_in_range(landmarks.count, COUNT / OUTPOST_STEPS / 2, COUNT / OUTPOST_STEPS * 2);
  static Shortcut by_object[COUNT];
  vec_each (landmark, &landmarks) {
    check_shortcuts(landmark, &it.reach, &snapshot);
    by_object[landmark->object] = landmark->shortcuts[OVER_ANYTHING];
  }
  for (ObjectId start = 0; start < COUNT; start++) {
    unsigned steps = 0;
    for (ObjectId object = start; object; steps++)
      object = by_object[object].steps ? by_object[object].to : it.reach.via[object] - 1;
    assert_in_range(steps, 0, 5 * OUTPOST_STEPS);
  }
  vec_destroy(&landmarks);
  snapshot_destroy(&snapshot);
  scratch_destroy(&it.scratch);
}

// All pages share their words, or the index would take a gigabyte.
TEST(more_objects_than_can_be_numbered_are_refused) {
  static AddressWord full[ADDRESS_PAGE_WORDS];
  memset(full, 0xff, sizeof full);
  AddressIndex index = {0};
  for (uint64_t key = 0; key < (uint64_t)1 << (32 - ADDRESS_PAGE_BITS); key++)
    vec_push(&index.pages, (AddressPage){key, full});
  Error error;
  assert_false(address_index_seal(&index, &error));
  assert_string_equal(error.message, "it has 4294967296 objects; the limit is 4294967039");
  vec_destroy(&index.pages);
}

TEST(list_offsets_go_past_32_bits) {
  uint32_t low_offsets[] = {0xfffffff0, 0x10, 0x18};
  Lists lists = {low_offsets, .group_offsets = (uint64_t[]){0x3fffffff0}};
  assert_int_equal(lists_offset(&lists, 1), 0x400000010);
  assert_int_equal(lists_length(&lists, 0), 0x20);
}

TEST(addresses_are_numbered_in_order_wherever_they_are) {
  enum { COUNT = 5000 };
  static uint64_t addresses[COUNT], listed[COUNT];
  static AddressBatch batch;
  Random random = {3};
  for (size_t i = 1; i < COUNT; i++)
    addresses[i] = addresses[i - 1] + 8 * (1 + random_below(&random, i % 100 ? 20 : (uint64_t)1 << 50));
  Scratch scratch;
  AddressIndex index;
  Error error;
  scratch_init(&scratch, scratch_path(""), GIB);
  address_index_init(&index, 3, MIB, &scratch);
  for (size_t i = 0; i < COUNT; i++) address_index_add(&index, &batch, addresses[i * 7 % COUNT]);
  address_index_flush(&index, &batch);
  require(address_index_seal(&index, &error));
  for (ObjectId i = 0; i < COUNT; i++) {
    assert_int_equal(address_index_find(&index, addresses[i]), i);
    assert_int_equal(address_index_find(&index, addresses[i] + 1), NO_OBJECT);
    address_index_list(&index, i, MIN(COUNT - i, 70), listed);
    assert_memory_equal(listed, addresses + i, MIN(COUNT - i, 70) * sizeof *listed);
  }
  assert_int_equal(address_index_find(&index, UINT64_MAX - 7), NO_OBJECT);
  address_index_destroy(&index);
  scratch_destroy(&scratch);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dominators_match_their_definition),
      cmocka_unit_test(dominators_are_the_same_through_files),
      cmocka_unit_test(a_long_list_whose_elements_are_also_in_an_array),
      cmocka_unit_test(a_path_prefers_fields_to_locals_and_locals_to_weak_references),
      cmocka_unit_test(a_wide_graph_has_shortest_paths_and_is_the_same_through_files),
      cmocka_unit_test(shortcuts_are_right_and_make_every_climb_short),
      cmocka_unit_test(more_objects_than_can_be_numbered_are_refused),
      cmocka_unit_test(list_offsets_go_past_32_bits),
      cmocka_unit_test(addresses_are_numbered_in_order_wherever_they_are),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
