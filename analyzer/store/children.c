#include "analyzer/store/children.h"

static int compare_groups(const void *left, const void *right) {
  const ChildGroup *a = left, *b = right;
  return a->retained_bytes != b->retained_bytes ? COMPARE(b->retained_bytes, a->retained_bytes)
                                                : COMPARE(a->class_number, b->class_number);
}

static Children count_children(Heap *heap, Position parent, size_t limit) {
  Ranking ranking = {.limit = limit};
  Map groups = {0};
  Arena arena = {0};
  ChildGroup *group = NULL;
  uint32_t count = 0;
  for (Position child = parent + 1, end = tree_end(heap, parent), next; child < end; child = next) {
    next = tree_end(heap, child);
    uint64_t bytes = tree_range_bytes(heap, child, next);
    uint32_t class_number = column_get(&heap->columns, COLUMN_CLASS, child);
    if (!group || group->class_number != class_number) group = map_get(&groups, class_number);
    if (!group) map_put(&groups, class_number, group = arena_new(&arena, ChildGroup));
    *group = (ChildGroup){group->retained_bytes + bytes, class_number, group->count + 1};
    ranking_offer(&ranking, child, bytes);
    count++;
  }
  ranking_finish(&ranking);
  Children children = {count, .largest = ranking.largest};
  map_each (entry, &groups) vec_push(&children.groups, *(ChildGroup *)entry->value);
  vec_sort(&children.groups, compare_groups);
  children.groups.count = MIN(children.groups.count, limit);
  map_destroy(&groups);
  arena_destroy(&arena);
  return children;
}

static bool load_children(Heap *heap, Position parent, size_t limit, Children *children) {
  sqlite3_stmt *query =
      database_ask(&heap->database, "SELECT children, largest, groups FROM cj_wide_nodes WHERE position = ?",
                   CELLS(cell_integer(parent)));
  if (!database_step(&heap->database, query)) return false;
  children->count = (uint32_t)sqlite3_column_int64(query, 0);
  vec_from_cell(&children->largest, database_cell(query, 1), limit);
  vec_from_cell(&children->groups, database_cell(query, 2), limit);
  return true;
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
  if (limit <= SAVED_RANKS && may_be_wide(heap, parent) && load_children(heap, parent, limit, &children))
    return children;
  return count_children(heap, parent, limit);
}

void children_ungroup(Heap *heap, Children *children, const Ranked *child) {
  vec_each (group, &children->groups) {
    if (group->class_number != tree_class(heap, child->position)->number) continue;
    group->retained_bytes -= child->retained_bytes;
    group->count--;
  }
}

void children_destroy(Children *children) {
  vec_destroy(&children->largest);
  vec_destroy(&children->groups);
}

void children_save(Heap *heap, const Numbers *wide_positions) {
  sqlite3_stmt *insert = database_prepare(&heap->database, "INSERT INTO cj_wide_nodes VALUES (?, ?, ?, ?)");
  vec_each (position, wide_positions) {
    Children children = count_children(heap, *position, SAVED_RANKS);
    database_insert(&heap->database, insert, cell_integer(*position), cell_count(children.count),
                    cell_of_vec(&children.largest), cell_of_vec(&children.groups));
    children_destroy(&children);
  }
  sqlite3_finalize(insert);
}
