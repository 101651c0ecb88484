#include "analyzer/graph/totals.h"

#include "common/parallel.h"

enum { GATHER_TASK = 1 << 18 };

typedef struct Gather {
  const Tree *tree;
  const Snapshot *snapshot;
  const TreeValues *values;
} Gather;

// Leaves each object's own size in the `bytes_before` of the next position.
static void gather_part(void *context, size_t part) {
  const Gather *job = context;
  const Stamps stamps = job->snapshot->stamps;
  const TreeValues values = *job->values;
  const ObjectId *objects = job->tree->objects;
  size_t first = MAX(part * GATHER_TASK, 1), end = MIN((part + 1) * GATHER_TASK, job->tree->count);
  for (size_t i = first; i < end; i++) {
    values.class_numbers[i] = stamps_class(&stamps, objects[i]);
    values.bytes_before[i + 1] = stamps_size(&stamps, objects[i]);
  }
  for (size_t i = first; values.trace_serials && i < end; i++)
    values.trace_serials[i] = job->snapshot->trace_serials[objects[i]];
}

static void count_unreachable(const Tree *tree, const Snapshot *snapshot) {
  for (ObjectId object = BOOT_LOADER + 1; object < snapshot->graph.object_count; object++) {
    if (tree->positions[object]) continue;
    Totals *totals = &snapshot->classes.all.items[stamps_class(&snapshot->stamps, object)]->unreachable;
    totals->objects++;
    totals->bytes += stamps_size(&snapshot->stamps, object);
  }
}

bool tree_values_gather(TreeValues *values, const Tree *tree, Snapshot *snapshot) {
  Scratch *scratch = snapshot->scratch;
  count_unreachable(tree, snapshot);
  *values = (TreeValues){scratch_array(scratch, uint32_t, tree->count),
                         scratch_array(scratch, uint64_t, tree->count + 1),
                         snapshot->trace_serials ? scratch_array(scratch, uint32_t, tree->count) : NULL};
  if (!scratch_focus(scratch, snapshot->stamps.by_object, snapshot->trace_serials)) return false;
  parallel_for(tree->count / GATHER_TASK + 1, gather_part, &(Gather){tree, snapshot, values});
  stamps_destroy(&snapshot->stamps, scratch);
  scratch_free(scratch, snapshot->trace_serials);
  uint64_t total = 0, *bytes_before = values->bytes_before;
  for (size_t i = 2; i <= tree->count; i++) bytes_before[i] = total += bytes_before[i];
  return true;
}

// The groups that a class's instances count towards.
typedef struct Membership {
  Group *groups[GROUP_KIND_COUNT];
  uint64_t last_region; // One more than it.
} Membership;

static Membership *form_groups(Census *census, const Classes *classes) {
  Membership *memberships = arena_array(&census->arena, Membership, classes->all.count);
  for (GroupKind kind = 0; kind < GROUP_KIND_COUNT; kind++)
    vec_reserve(&census->groups[kind], classes->all.count);
  TextMap packages = {0};
  Map loaders = {0};
  vec_each (each, &classes->all) {
    const JavaClass *class = *each;
    size_t prefix_bytes = (size_t)(class_simple_name(class->name) - class->name);
    const char *package = arena_strndup(&census->arena, class->name, prefix_bytes ? prefix_bytes - 1 : 0);
    Group **groups = memberships[class->number].groups;
    groups[BY_PACKAGE] = text_map_get(&packages, package);
    groups[BY_LOADER] = map_get(&loaders, class->loader_address);
    for (GroupKind kind = 0; kind < GROUP_KIND_COUNT; kind++) {
      if (groups[kind]) continue;
      vec_push(&census->groups[kind], (Group){.package = package, .loader_address = class->loader_address});
      groups[kind] = &vec_last(&census->groups[kind]);
    }
    text_map_put(&packages, package, groups[BY_PACKAGE]);
    map_put(&loaders, class->loader_address, groups[BY_LOADER]);
  }
  text_map_destroy(&packages);
  map_destroy(&loaders);
  return memberships;
}

static bool is_wide(const Tree *tree, Position position) {
  uint32_t children = 0;
  for (uint64_t child = position + 1; child <= position + tree->descendants[position];) {
    if (++children > WIDE_CHILDREN) return true;
    child += tree->descendants[child] + 1;
  }
  return false;
}

void census_take(Census *census, const Tree *tree, const TreeValues *values, Classes *classes) {
  *census = (Census){0};
  census->instances = arena_array(&census->arena, Whereabouts, classes->all.count);
  for (size_t i = 0; i < classes->all.count; i++) census->instances[i].ranking.limit = SAVED_RANKS;
  Membership *memberships = form_groups(census, classes);
  const uint64_t *bytes_before = values->bytes_before;
  if (is_wide(tree, 0)) vec_push(&census->wide_positions, 0);
  for (Position position = 1; position < tree->count; position++) {
    uint32_t number = values->class_numbers[position], descendants = tree->descendants[position];
    Membership *membership = &memberships[number];
    Position end = position + descendants + 1;
    uint64_t retained_bytes = bytes_before[end] - bytes_before[position];
    ranking_offer(&census->instances[number].ranking, position, retained_bytes);
    membership->groups[BY_CLASS]->totals.objects++;
    membership->groups[BY_CLASS]->totals.bytes += bytes_before[position + 1] - bytes_before[position];
    // An object inside another of its class is also inside one of its package and loader.
    for (GroupKind kind = 0; kind < GROUP_KIND_COUNT; kind++) {
      Group *group = membership->groups[kind];
      if (position < group->covered_until && kind == BY_CLASS) break;
      if (position < group->covered_until) continue;
      group->totals.retained_bytes += retained_bytes;
      group->covered_until = end;
    }
    if (UNLIKELY(membership->last_region != (position >> REGION_BITS) + 1)) {
      membership->last_region = (position >> REGION_BITS) + 1;
      vec_push(&census->instances[number].regions, position >> REGION_BITS);
    }
    if (descendants > WIDE_CHILDREN && is_wide(tree, position)) vec_push(&census->wide_positions, position);
  }
  vec_each (class, &classes->all) {
    Group **groups = memberships[(*class)->number].groups;
    ranking_finish(&census->instances[(*class)->number].ranking);
    (*class)->reachable = groups[BY_CLASS]->totals;
    for (GroupKind kind = BY_PACKAGE; kind < GROUP_KIND_COUNT; kind++) {
      groups[kind]->totals.objects += (*class)->reachable.objects;
      groups[kind]->totals.bytes += (*class)->reachable.bytes;
    }
  }
}

void census_destroy(Census *census) {
  for (size_t i = 0; i < census->groups[BY_CLASS].count; i++) {
    vec_destroy(&census->instances[i].regions);
    vec_destroy(&census->instances[i].ranking.largest);
  }
  for (GroupKind kind = 0; kind < GROUP_KIND_COUNT; kind++) vec_destroy(&census->groups[kind]);
  vec_destroy(&census->wide_positions);
  arena_destroy(&census->arena);
}
