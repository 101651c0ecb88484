// The views of how memory is shared out.
#include "analyzer/report/views.h"

#include "analyzer/analysis/values.h"
#include "analyzer/store/children.h"

static int compare_totals(const Totals *a, const Totals *b, const char *a_name, const char *b_name) {
  return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : strcmp(a_name, b_name);
}

static int compare_reachable(const void *left, const void *right) {
  const JavaClass *a = *(const JavaClass *const *)left, *b = *(const JavaClass *const *)right;
  return compare_totals(&a->reachable, &b->reachable, a->name, b->name);
}

static int compare_unreachable(const void *left, const void *right) {
  const JavaClass *a = *(const JavaClass *const *)left, *b = *(const JavaClass *const *)right;
  return compare_totals(&a->unreachable, &b->unreachable, a->name, b->name);
}

static void show_classes(Page *page, bool reachable) {
  ClassList classes = {0};
  vec_each (class, &page->analysis->heap->classes.all) {
    bool wanted = !page->query.target || class_name_matches((*class)->name, page->query.target);
    if (wanted && (reachable ? (*class)->reachable : (*class)->unreachable).objects)
      vec_push(&classes, *class);
  }
  vec_sort(&classes, reachable ? compare_reachable : compare_unreachable);
  size_t limit = page_limit(page, 25, SIZE_MAX);
  output_table(page->out, "classes", NULL, TABLE_PLAIN,
               reachable ? "class objects shallow retained" : "class objects shallow");
  for (size_t i = 0; i < MIN(classes.count, limit); i++) {
    Totals totals = reachable ? classes.items[i]->reachable : classes.items[i]->unreachable;
    Cell cells[] = {cell_text(classes.items[i]->name), cell_count(totals.objects), cell_bytes(totals.bytes),
                    cell_bytes(totals.retained_bytes)};
    output_cells(page->out, cells, COUNT_OF(cells) - !reachable);
  }
  output_omitted(page->out, classes.count, limit);
  vec_destroy(&classes);
}

static void show_groups(Page *page) {
  Heap *heap = page->analysis->heap;
  bool by_package = page->query.by == BY_PACKAGE;
  sqlite3_stmt *query =
      database_prepare(&heap->database, by_package ? "SELECT * FROM packages ORDER BY shallow DESC, name"
                                                   : "SELECT * FROM loaders ORDER BY shallow DESC, address");
  output_table(page->out, "groups", NULL, TABLE_PLAIN,
               by_package ? "package objects shallow retained" : "loader objects shallow retained address");
  size_t limit = page_limit(page, 25, SIZE_MAX), count = 0;
  while (database_step(&heap->database, query)) {
    Object loader =
        heap_object(heap, by_package ? NO_OBJECT : heap_find(heap, (uint64_t)sqlite3_column_int64(query, 0)));
    const char *name = by_package ? database_text(query, 0) : object_title(&loader, &page->arena);
    if ((page->query.target && !class_name_matches(name, page->query.target)) || count++ >= limit) continue;
    Cell cells[] = {cell_text(*name ? name : "<default>"), cell_count(sqlite3_column_int64(query, 1)),
                    cell_bytes(sqlite3_column_int64(query, 2)), cell_bytes(sqlite3_column_int64(query, 3)),
                    cell_address(loader.address)};
    output_cells(page->out, cells, COUNT_OF(cells) - by_package);
  }
  sqlite3_finalize(query);
  output_omitted(page->out, count, limit);
}

bool view_histogram(Page *page) {
  if (page->query.by == BY_CLASS) {
    show_classes(page, true);
  } else {
    show_groups(page);
  }
  return true;
}

bool view_unreachable(Page *page) {
  const Summary *summary = &page->analysis->heap->summary;
  output_note(page->out, "%s (%s) could have been collected. They are in no other total.",
              counted(&page->arena, summary->unreachable_objects, "object", "objects"),
              bytes_text(&page->arena, summary->unreachable_bytes));
  show_classes(page, false);
  return true;
}

static void show_dominator(Page *page, Position position, unsigned depth) {
  Heap *heap = page->analysis->heap;
  Object object = tree_object_at(heap, position);
  output_row(page->out, cell_integer(depth), cell_text(object_title(&object, &page->arena)),
             cell_text(page_describe(page, &object)), cell_bytes(tree_shallow(heap, position)),
             cell_bytes(tree_retained(heap, position)), page_share(page, tree_retained(heap, position)),
             cell_address(object.address));
}

static void show_sum(Page *page, unsigned depth, const char *text, uint64_t retained_bytes) {
  output_row(page->out, cell_integer(depth), cell_text(text), cell_null(), cell_null(),
             cell_bytes(retained_bytes), page_share(page, retained_bytes), cell_null());
}

// The children without a row of their own: by class where that makes `floor_bytes`, and then all the others.
static void show_rest(Page *page, const Children *children, unsigned depth, uint64_t count, uint64_t bytes,
                      uint64_t floor_bytes) {
  Arena *arena = &page->arena;
  vec_each (group, &children->groups) {
    if (group->count < 2 || group->retained_bytes <= floor_bytes) continue;
    const JavaClass *class = page->analysis->heap->classes.all.items[group->class_number];
    show_sum(page, depth, arena_printf(arena, "... %s of %s", count_text(arena, group->count), class->name),
             group->retained_bytes);
    count -= group->count;
    bytes -= group->retained_bytes;
  }
  if (count) show_sum(page, depth, arena_printf(arena, "... %s more", count_text(arena, count)), bytes);
}

// Only children that retain `floor_bytes` are opened, and only their largest shown, so a deep tree stays
// short.
static void show_children(Page *page, Position parent, unsigned depth, unsigned levels, size_t limit,
                          uint64_t floor_bytes) {
  enum { DEEPER_LIMIT = 5 };
  Heap *heap = page->analysis->heap;
  bool is_nested = levels < page->query.depth;
  Children children = heap_children(heap, parent, limit);
  uint64_t rest_bytes = tree_range_bytes(heap, parent + 1, tree_end(heap, parent));
  uint64_t more = children.count;
  vec_each (child, &children.largest) {
    if (is_nested && child > children.largest.items && child->retained_bytes < floor_bytes / 10) break;
    show_dominator(page, child->position, depth);
    children_ungroup(heap, &children, child);
    more--;
    rest_bytes -= child->retained_bytes;
    if (levels > 1 && child->retained_bytes >= floor_bytes) {
      show_children(page, child->position, depth + 1, levels - 1, MIN(limit, DEEPER_LIMIT), floor_bytes);
    }
  }

  if (output_is_for_people(page->out)) show_rest(page, &children, depth, more, rest_bytes, 5 * floor_bytes);
  children_destroy(&children);
}

bool view_dominators(Page *page) {
  Position top = 0;
  if (page->query.target && !page_position(page, &top)) return false;
  output_table(page->out, "dominators", NULL, TABLE_TREE,
               "depth object detail shallow retained share address");
  if (top) show_dominator(page, top, 0);
  show_children(page, top, top != 0, MAX(page->query.depth, 1), page_limit(page, 20, 100),
                tree_retained(page->analysis->heap, top) / 100);
  return true;
}

bool view_instances(Page *page) {
  Heap *heap = page->analysis->heap;
  Target target;
  if (!page_target(page, &target)) return false;
  if (target.object != NO_OBJECT)
    return error_set(page->error, "%s is an object, not a class", page->query.target);
  size_t limit = page_limit(page, 20, 100);
  Ranking ranking = {.limit = limit};
  uint64_t count = 0;
  for (size_t i = 0; i < target.class_count; i++) {
    count += target.classes[i]->reachable.objects;
    heap_rank_instances(heap, target.classes[i], &ranking);
  }
  ranking_finish(&ranking);
  output_table(page->out, "instances", NULL, TABLE_PLAIN, "address object detail shallow retained held_by");
  vec_each (instance, &ranking.largest) {
    Object object = tree_object_at(heap, instance->position);
    output_row(page->out, cell_address(object.address), cell_text(object_title(&object, &page->arena)),
               cell_text(page_describe(page, &object)), cell_bytes(tree_shallow(heap, instance->position)),
               cell_bytes(instance->retained_bytes), cell_text(owner_of(page->analysis, object.id)->label));
  }
  output_omitted(page->out, count, limit);
  vec_destroy(&ranking.largest);
  return true;
}

static Contents retained_by_instances(Page *page, const Target *target) {
  Heap *heap = page->analysis->heap;
  Subtrees subtrees = {0};
  for (size_t i = 0; i < target->class_count; i++) {
    InstanceCursor cursor = heap_instances(heap, target->classes[i]);
    while (heap_next_instance(heap, &cursor)) vec_push(&subtrees, cursor.position);
    instance_cursor_destroy(&cursor);
  }
  subtrees_settle(heap, &subtrees);
  Contents contents = contents_of(page->analysis, &subtrees, &page->arena);
  vec_destroy(&subtrees);
  return contents;
}

bool view_retained(Page *page) {
  Target target;
  Position position = 0;
  if (!page_target(page, &target)) return false;
  if (target.object != NO_OBJECT && !target_position(page->analysis->heap, &target, &position, page->error))
    return false;
  const Suspect *suspect = target_suspect(page->analysis, &target);
  Contents contents = suspect    ? suspect->contents
                      : position ? contents_retained_by(page->analysis, position, &page->arena)
                                 : retained_by_instances(page, &target);
  output_note(page->out, "%s %s (%s bytes) in %s.", position ? "It retains" : "The instances retain",
              bytes_text(&page->arena, contents.bytes), count_text(&page->arena, contents.bytes),
              counted(&page->arena, contents.objects, "object", "objects"));
  size_t limit = page_limit(page, 15, SIZE_MAX);
  show_contents(page, &contents, NULL, limit);
  output_omitted(page->out, contents.class_count, limit);
  if (output_is_for_people(page->out)) show_sites(page, &contents, 3);
  return true;
}
