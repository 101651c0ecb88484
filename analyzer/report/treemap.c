// The data for the picture of retained memory, which report.js lays out.
#include "analyzer/report/html.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/values.h"
#include "analyzer/store/children.h"

#include <jansson.h>

enum { SMALLEST_FRACTION = 2000, MAX_CHILDREN = 40, MAX_LEVELS = 24, MAX_BOXES = 3000, MAX_REPEATS = 3 };

typedef struct Treemap {
  Page *page;
  uint64_t floor_bytes;
  size_t boxes;
} Treemap;

static json_t *box_json(const char *name, const char *detail, uint64_t bytes) {
  return json_pack("{ss ss sI s[]}", "name", name, "detail", detail ? detail : "", "bytes", (json_int_t)bytes,
                   "children");
}

// The children that got no box of their own, by class.
static void add_groups(Treemap *map, json_t *list, const Children *children) {
  const Classes *classes = &map->page->analysis->heap->classes;
  vec_each (group, &children->groups) {
    if (!group->count || group->retained_bytes < map->floor_bytes) continue;
    json_array_append_new(list, box_json(classes->all.items[group->class_number]->name,
                                         counted(&map->page->arena, group->count, "object", "objects"),
                                         group->retained_bytes));
  }
}

static json_t *object_json(Treemap *map, Position position, int level, int repeats);

static void add_children(Treemap *map, json_t *list, Position parent, int level, int repeats) {
  Heap *heap = map->page->analysis->heap;
  Children children = heap_children(heap, parent, MAX_CHILDREN);
  vec_each (child, &children.largest) {
    if (child->retained_bytes < map->floor_bytes || map->boxes >= MAX_BOXES) break;
    const JavaClass *class = tree_class(heap, child->position);
    bool repeated = parent && class == tree_class(heap, parent);
    json_array_append_new(list, object_json(map, child->position, level + 1, repeated ? repeats + 1 : 0));
    children_ungroup(heap, &children, child);
  }
  add_groups(map, list, &children);
  children_destroy(&children);
}

// A collection's own array says nothing, so the picture shows its children in its place.
static bool is_transparent(Treemap *map, Position position, const Object *object) {
  Analysis *analysis = map->page->analysis;
  Position parent = tree_parent(analysis->heap, position);
  return parent && object->kind == OBJECT_ARRAY && object->element_type == HPROF_OBJECT &&
         class_is_collection(analysis, tree_class(analysis->heap, parent));
}

static json_t *object_json(Treemap *map, Position position, int level, int repeats) {
  Page *page = map->page;
  Heap *heap = page->analysis->heap;
  Object object = tree_object_at(heap, position);
  json_t *box = box_json(object_title(&object, &page->arena), page_describe(page, &object),
                         tree_retained(heap, position));
  map->boxes++;
  Object holder = heap_object(heap, heap_via(heap, object.id));
  Slot slot = holder.kind == OBJECT_ARRAY ? (Slot){0} : best_slot(heap, &holder, &object);
  if (slot.field) json_object_set_new(box, "field", json_string(slot.field->name));
  json_object_set_new(box, "transparent", json_boolean(is_transparent(map, position, &object)));
  if (page->out->links)
    json_object_set_new(box, "address", json_sprintf("0x%llx", (unsigned long long)object.address));
  if (level < MAX_LEVELS && repeats < MAX_REPEATS)
    add_children(map, json_object_get(box, "children"), position, level, repeats);
  return box;
}

void html_treemap(Page *page, Position top) {
  Heap *heap = page->analysis->heap;
  Treemap map = {page, tree_retained(heap, top) / SMALLEST_FRACTION + 1, 0};
  json_t *root = top ? object_json(&map, top, 0, 0) : box_json("the heap", NULL, heap->summary.bytes);
  if (!top) add_children(&map, json_object_get(root, "children"), 0, 0, 0);
  char *text = json_dumps(root, JSON_COMPACT);
  output_markup(page->out, "<div class=treemap data-boxes=\"");
  html_escape(page->out->file, text ? text : "null");
  output_markup(page->out, "\"></div>\n");
  free(text);
  json_decref(root);
}
