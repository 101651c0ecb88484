#include "analyzer/store/children.h"

enum { SAVED_CHILDREN = 200 };

static int compare_children(const void *left, const void *right) {
  const Child *a = left, *b = right;
  return a->retained_bytes != b->retained_bytes ? COMPARE(b->retained_bytes, a->retained_bytes)
                                                : COMPARE(a->position, b->position);
}

static int compare_groups(const void *left, const void *right) {
  const ChildGroup *a = left, *b = right;
  return a->retained_bytes != b->retained_bytes ? COMPARE(b->retained_bytes, a->retained_bytes)
                                                : COMPARE(a->class_number, b->class_number);
}

void ranking_finish(Ranking *ranking) {
  vec_sort(&ranking->largest, compare_children);
  if (ranking->largest.count <= ranking->limit) return;
  ranking->floor_bytes = ranking->largest.items[ranking->limit].retained_bytes + 1;
  ranking->largest.count = ranking->limit;
}

static Children count_children(Heap *heap, Position parent, size_t limit) {
  Ranking ranking = {.limit = limit};
  Map groups = {0};
  Arena arena = {0};
  ChildGroup *group = NULL;
  for (Position child = parent + 1, end = tree_end(heap, parent), next; child < end; child = next) {
    next = tree_end(heap, child);
    uint64_t bytes = tree_range_bytes(heap, child, next);
    uint32_t class_number = column_get(&heap->columns, COLUMN_CLASS, child);
    if (!group || group->class_number != class_number) group = map_get(&groups, class_number);
    if (!group) map_put(&groups, class_number, group = arena_new(&arena, ChildGroup));
    *group = (ChildGroup){group->retained_bytes + bytes, class_number, group->count + 1};
    ranking_offer(&ranking, child, bytes);
  }
  ranking_finish(&ranking);
  Children children = {ranking.offered, .largest = ranking.largest};
  map_each (entry, &groups) vec_push(&children.groups, *(ChildGroup *)entry->value);
  vec_sort(&children.groups, compare_groups);
  children.groups.count = MIN(children.groups.count, limit);
  map_destroy(&groups);
  arena_destroy(&arena);
  return children;
}

static bool load_children(Heap *heap, Position parent, size_t limit, Children *children) {
  sqlite3_stmt *query = database_prepare(
      &heap->database, "SELECT children, largest, groups FROM cj_wide_nodes WHERE position = ?");
  database_bind(query, CELLS(cell_integer(parent)));
  bool found = database_step(&heap->database, query);
  if (found) {
    children->count = (uint32_t)sqlite3_column_int64(query, 0);
    Cell largest = database_cell(query, 1), groups = database_cell(query, 2);
    for (size_t i = 0; i < MIN(largest.length / sizeof(Child), limit); i++) {
      vec_push(&children->largest, (Child){0});
      memcpy(&vec_last(&children->largest), largest.text + i * sizeof(Child), sizeof(Child));
    }
    for (size_t i = 0; i < MIN(groups.length / sizeof(ChildGroup), limit); i++) {
      ChildGroup group;
      memcpy(&group, groups.text + i * sizeof group, sizeof group);
      if (group.class_number < heap->classes.all.count) vec_push(&children->groups, group);
    }
  }
  sqlite3_finalize(query);
  return found;
}

// Looks at a few children only, which spares a long chain of objects a query for each link.
static bool may_be_wide(Heap *heap, Position parent) {
  enum { FEW = 8 };
  Position child = parent + 1, end = tree_end(heap, parent);
  for (int i = 0; i < FEW && child < end; i++) child = tree_end(heap, child);
  return child < end && end - parent > WIDE_CHILDREN;
}

Children heap_children(Heap *heap, Position parent, size_t limit) {
  Children children = {0};
  if (limit <= SAVED_CHILDREN && may_be_wide(heap, parent) && load_children(heap, parent, limit, &children))
    return children;
  return count_children(heap, parent, limit);
}

void children_destroy(Children *children) {
  vec_destroy(&children->largest);
  vec_destroy(&children->groups);
}

void children_save(Heap *heap, const Numbers *wide_positions) {
  sqlite3_stmt *insert = database_prepare(&heap->database, "INSERT INTO cj_wide_nodes VALUES (?, ?, ?, ?)");
  vec_each (position, wide_positions) {
    Children children = count_children(heap, *position, SAVED_CHILDREN);
    database_insert(&heap->database, insert, cell_integer(*position), cell_count(children.count),
                    cell_blob(children.largest.items, children.largest.count * sizeof(Child)),
                    cell_blob(children.groups.items, children.groups.count * sizeof(ChildGroup)));
    children_destroy(&children);
  }
  sqlite3_finalize(insert);
}
