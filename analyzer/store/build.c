#include "analyzer/store/build.h"

#include "analyzer/graph/bitmap.h"
#include "analyzer/store/children.h"
#include "analyzer/store/instances.h"
#include "analyzer/store/roots.h"
#include "analyzer/store/tables.h"
#include "analyzer/store/traces.h"
#include "common/parallel.h"

typedef struct Build {
  Database *database;
  pthread_mutex_t database_lock;
  Scratch scratch;
  Snapshot snapshot;
  Reach reach;
  Walk walk;
  Tree tree;
  TreeValues values;
  Census census;
} Build;

// A step reports failure through the scratch or the database.
typedef void Step(Build *build);

typedef struct Stage {
  Build *build;
  Step *const *steps;
} Stage;

static void run_step(void *context, size_t index) {
  const Stage *stage = context;
  if (!stage->build->scratch.failed) stage->steps[index](stage->build);
}

// Runs steps side by side, unless they would compete for memory. Put the longest first.
static bool run_stage(Build *build, const char *name, unsigned to_percent, Step *const *steps, size_t count) {
  progress_enter(build->snapshot.progress, name, to_percent);
  parallel_for_on(build->scratch.on_disk ? 1 : parallel_width(), count, run_step, &(Stage){build, steps});
  return !build->scratch.failed && !build->database->failed;
}

#define STAGE(build, name, to_percent, ...)                   \
  run_stage(build, name, to_percent, (Step *[]){__VA_ARGS__}, \
            sizeof((Step *[]){__VA_ARGS__}) / sizeof(Step *))

static void store(Build *build, const ColumnSource *sources, size_t count) {
  columns_write(build->database, &build->database_lock, parallel_width(), sources, count);
}

static void fill_addresses(const void *index, uint64_t first, size_t count, uint64_t *values) {
  address_index_list(index, first, count, values);
}

static void fill_list_offsets(const void *lists, uint64_t first, size_t count, uint64_t *values) {
  for (size_t i = 0; i < count; i++) values[i] = lists_offset(lists, first + i);
}

static void store_addresses(Build *build) {
  Snapshot *snapshot = &build->snapshot;
  uint32_t count = snapshot->graph.object_count;
  ColumnSource sources[] = {{COLUMN_ADDRESS, fill_addresses, &snapshot->index, count},
                            {COLUMN_RECORD_OFFSET, column_fill_u64, snapshot->offsets, count}};
  store(build, sources, COUNT_OF(sources));
  scratch_free(&build->scratch, snapshot->offsets);
  address_index_destroy(&snapshot->index);
}

static void store_roots(Build *build) {
  pthread_mutex_lock(&build->database_lock);
  roots_save(build->database, &build->snapshot);
  traces_save(build->database, &build->snapshot.catalog);
  pthread_mutex_unlock(&build->database_lock);
}

static void fill_landmarks(const void *landmarks, uint64_t first, size_t count, uint64_t *values) {
  for (size_t i = 0; i < count; i++) values[i] = ((const Landmark *)landmarks)[first + i].object;
}

static void fill_shortcuts(const void *landmarks, uint64_t first, size_t count, uint64_t *values) {
  for (uint64_t i = first; i < first + count; i++) {
    Shortcut shortcut =
        ((const Landmark *)landmarks)[i / SHORTCUT_KIND_COUNT].shortcuts[i % SHORTCUT_KIND_COUNT];
    *values++ = (uint64_t)shortcut.steps << 32 | shortcut.to;
  }
}

static void find_paths(Build *build) {
  Snapshot *snapshot = &build->snapshot;
  Reach *reach = &build->reach;
  Landmarks landmarks = {0};
  if (reach_find_paths(reach, &snapshot->graph, snapshot->catalog.truncated, &build->scratch) &&
      landmarks_find(&landmarks, reach, snapshot)) {
    ColumnSource sources[] = {
        {COLUMN_VIA, column_fill_u32, reach->via, snapshot->graph.object_count},
        {COLUMN_WEAKNESS, column_fill_u8, reach->weakness, snapshot->graph.object_count},
        {COLUMN_LANDMARK, fill_landmarks, landmarks.items, landmarks.count},
        {COLUMN_SHORTCUT, fill_shortcuts, landmarks.items, landmarks.count * SHORTCUT_KIND_COUNT}};
    store(build, sources, COUNT_OF(sources));
  }
  vec_destroy(&landmarks);
  scratch_free(&build->scratch, reach->via);
  scratch_free(&build->scratch, reach->weakness);
  scratch_free(&build->scratch, reach->outposts);
}

static void walk_graph(Build *build) {
  dominators_walk(&build->walk, &build->snapshot.graph, &build->scratch);
}

static void find_referrers(Build *build) {
  reach_find_referrers(&build->reach, &build->snapshot.graph, &build->scratch);
  lists_destroy(&build->snapshot.graph.edges, &build->scratch);
}

static void find_dominators(Build *build) {
  dominators_find(&build->walk, &build->snapshot.graph, &build->reach, &build->scratch);
}

// An instance's edge to its class matters for dominators, but would bury the class's other referrers.
static void drop_instances(Lists *referrers, const JavaClass *class, const Stamps *stamps) {
  ObjectId *entry = lists_at(referrers, class->object), last = NO_OBJECT;
  for (ObjectId *end = entry + lists_length(referrers, class->object); entry < end; entry++) {
    bool repeated = *entry == last; // So it has a field too.
    last = *entry;
    if (!repeated && stamps_class(stamps, last) == class->number) *entry = NO_OBJECT;
  }
}

static void store_referrers(Build *build) {
  Lists *referrers = &build->reach.referrers;
  vec_each (class, &build->snapshot.classes.all) {
    if ((*class)->has_edges) drop_instances(referrers, *class, &build->snapshot.stamps);
  }
  lists_close_up(referrers, build->snapshot.graph.object_count, &build->scratch);
  ColumnSource sources[] = {{COLUMN_REFERRER_OFFSET, fill_list_offsets, referrers,
                             (uint64_t)build->snapshot.graph.object_count + 1},
                            {COLUMN_REFERRER, column_fill_u32, referrers->entries, referrers->entry_count}};
  store(build, sources, COUNT_OF(sources));
  lists_destroy(referrers, &build->scratch);
}

static void arrange_tree(Build *build) {
  dominators_order(&build->tree, &build->walk, build->snapshot.graph.object_count, &build->scratch);
}

static void gather_values(Build *build) {
  tree_values_gather(&build->values, &build->tree, &build->snapshot);
}

static void add_up(Build *build) {
  census_take(&build->census, &build->tree, &build->values, &build->snapshot.classes);
  pthread_mutex_lock(&build->database_lock);
  tables_write_totals(build->database, &build->snapshot, &build->tree, &build->census);
  instances_save(build->database, &build->census);
  pthread_mutex_unlock(&build->database_lock);
}

// An object that is not shared is dominated by its one referrer, which is stored already.
static void fill_parents(const void *context, uint64_t first, size_t count, uint64_t *values) {
  const Build *build = context;
  for (size_t i = 0; i < count; i++) {
    Position position = first + i, parent = build->tree.parents[position];
    values[i] =
        !parent || bitmap_get(build->reach.shared, build->tree.objects[position]) ? (uint64_t)parent + 1 : 0;
  }
}

static void store_tree(Build *build) {
  const Tree *tree = &build->tree;
  const TreeValues *values = &build->values;
  ColumnSource sources[] = {
      {COLUMN_POSITION, column_fill_u32, tree->positions, build->snapshot.graph.object_count},
      {COLUMN_OBJECT, column_fill_u32, tree->objects, tree->count},
      {COLUMN_PARENT, fill_parents, build, tree->count},
      {COLUMN_DESCENDANTS, column_fill_u32, tree->descendants, tree->count},
      {COLUMN_CLASS, column_fill_u32, values->class_numbers, tree->count},
      {COLUMN_BYTES_BEFORE, column_fill_u64, values->bytes_before, (uint64_t)tree->count + 1},
      {COLUMN_TRACE, column_fill_u32, values->trace_serials, values->trace_serials ? tree->count : 0}};
  store(build, sources, COUNT_OF(sources));
}

static bool run_stages(Build *build) {
  if (!STAGE(build, "Saving addresses", 35, store_addresses, store_roots)) return false;
  // In a dump that was cut off, finding the paths also finds roots.
  bool searched =
      build->snapshot.catalog.truncated
          ? STAGE(build, "Finding paths", 42, find_paths) && STAGE(build, "Finding paths", 50, walk_graph)
          : STAGE(build, "Finding paths", 50, walk_graph, find_paths);
  return searched && STAGE(build, "Finding referrers", 58, find_referrers) &&
         STAGE(build, "Finding dominators", 72, find_dominators) &&
         STAGE(build, "Arranging the tree", 80, store_referrers, arrange_tree) &&
         STAGE(build, "Adding up retained sizes", 84, gather_values) &&
         STAGE(build, "Saving the database", 94, add_up, store_tree);
}

bool heap_build(Heap *heap, unsigned snapshot_number, uint64_t memory_bytes, Progress *progress,
                Error *error) {
  Build build = {.database = &heap->database, .database_lock = PTHREAD_MUTEX_INITIALIZER};
  scratch_init(&build.scratch, heap->folder, memory_bytes);
  tables_create(build.database);
  progress_enter(progress, "Checking the dump", 8);
  bool ok = snapshot_survey(&build.snapshot, &heap->dump, snapshot_number, &build.scratch, progress, error) &&
            snapshot_read_objects(&build.snapshot, error) && run_stages(&build);
  if (build.scratch.failed) *error = build.scratch.error;
  snapshot_destroy(&build.snapshot);
  scratch_destroy(&build.scratch);

  progress_enter(progress, "Looking for leaks", 100);
  ok = ok && heap_load(heap, memory_bytes);
  if (ok) children_save(heap, &build.census.wide_positions);
  census_destroy(&build.census);
  return ok && !heap->database.failed;
}
