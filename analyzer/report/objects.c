// The views of one object, and of why objects are alive.
#include "analyzer/report/views.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/merged_paths.h"
#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"

static void show_overview(Page *page, const Object *object) {
  Heap *heap = page->analysis->heap;
  Position position = heap_position(heap, object->id), parent = tree_parent(heap, position);
  const Root *root = heap_root_of(heap, object->id);
  StackTrace trace = allocation_trace(heap, position);
  output_table(page->out, "object", NULL, TABLE_SEQUENCE,
               "address object value shallow retained dominator held_by root allocated_at");
  output_row(page->out, cell_address(object->address), cell_text(object_title(object, &page->arena)),
             cell_text(object_preview(page->analysis, object, &page->arena)),
             cell_if(position, cell_bytes(tree_shallow(heap, position))),
             cell_if(position, cell_bytes(tree_retained(heap, position))),
             cell_if(parent, cell_address(heap_address(heap, tree_object(heap, parent)))),
             cell_text(position && !root ? owner_of(page->analysis, object->id)->label : NULL),
             cell_text(root ? root_label(heap, object->id) : NULL),
             cell_text(trace.count ? own_frame_text(&page->arena, trace) : NULL));
  if (!position) output_warning(page->out, "It is unreachable: garbage that was not yet collected.");
}

static void show_value(Page *page, const char *name, Value value, bool even_if_zero) {
  Heap *heap = page->analysis->heap;
  Arena *arena = &page->arena;
  if (value.type != HPROF_OBJECT) {
    output_row(page->out, cell_text(name), cell_text(hprof_type_name(value.type)),
               cell_text(primitive_text(value, arena)), cell_null(), cell_null());
    return;
  }
  Object object = heap_object(heap, value.bits || even_if_zero ? heap_find(heap, value.bits) : NO_OBJECT);
  const char *absent = value.bits ? "<not in the dump>" : "null";
  output_row(page->out, cell_text(name), cell_text(object.kind ? object_title(&object, arena) : NULL),
             cell_text(object.kind ? object_preview(page->analysis, &object, arena) : absent),
             cell_if(object.kind, cell_bytes(heap_retained(heap, object.id))),
             cell_if(object.kind, cell_address(object.address)));
}

// Of an array of references, only those that are not null.
static void show_fields(Page *page, const Object *object, size_t limit) {
  Heap *heap = page->analysis->heap;
  output_table(page->out, "fields", object->kind == OBJECT_ARRAY ? "Elements" : "Fields", TABLE_SEQUENCE,
               "name type value retained address");
  SlotCursor cursor = object_slots(object);
  size_t shown = 0;
  char storage[16];
  for (Slot slot; object_next_slot(heap, &cursor, &slot);) {
    if (slot.value.type == HPROF_OBJECT && !slot.value.bits &&
        (slot.kind == LINK_ELEMENT || slot.kind == LINK_SUPER || slot.kind == LINK_CLASS))
      continue;
    if (slot.kind == LINK_ELEMENT && shown++ == limit) {
      output_omitted(page->out, object->length, slot.index);
      return;
    }
    show_value(page,
               slot.kind == LINK_LOCAL ? via_text(heap, &slot, &page->arena) : slot_name(&slot, storage),
               slot.value, slot.kind == LINK_LOADER);
  }
}

typedef struct Listing {
  Page *page;
  bool is_map;
  size_t shown, limit;
} Listing;

static const char *element_text(Page *page, const Object *element) {
  if (!element->kind) return "null";
  const char *title = object_title(element, &page->arena),
             *preview = object_preview(page->analysis, element, &page->arena);
  if (!preview) return title;
  return *preview == '"' || class_is_box(element->class)
             ? preview
             : arena_printf(&page->arena, "%s (%s)", title, preview);
}

static bool show_element(void *context, uint64_t key_address, uint64_t value_address) {
  Listing *listing = context;
  Page *page = listing->page;
  Heap *heap = page->analysis->heap;
  Object key = heap_object_at(heap, key_address), value = heap_object_at(heap, value_address);
  output_row(page->out,
             cell_text(listing->is_map ? element_text(page, &key)
                                       : arena_printf(&page->arena, "[%zu]", listing->shown)),
             cell_text(element_text(page, &value)),
             cell_if(value.kind, cell_bytes(heap_retained(heap, value.id))),
             cell_if(key.kind, cell_address(key.address)), cell_if(value.kind, cell_address(value.address)));
  return ++listing->shown < listing->limit;
}

void show_collection(Page *page, const Object *object, size_t limit) {
  Collection collection;
  if (object->kind != OBJECT_INSTANCE || !collection_open(page->analysis, object, &collection)) return;
  output_table(page->out, "contents", "Contents", TABLE_SEQUENCE, "key value retained key_address address");
  Listing listing = {page, collection.is_map, 0, limit};
  collection_each(page->analysis, &collection, show_element, &listing);
  if (listing.shown == limit)
    output_omitted(page->out, (uint64_t)collection_size(page->analysis, &collection), limit);
}

static void show_referrers(Page *page, const Object *object, size_t limit) {
  Heap *heap = page->analysis->heap;
  output_table(page->out, "referrers", "Referred to by", TABLE_PLAIN, "object via detail retained address");
  ReferrerCursor cursor = heap_referrers(heap, object->id);
  for (size_t shown = 0; shown < limit && heap_next_referrer(heap, &cursor); shown++) {
    Object holder = heap_object(heap, cursor.object);
    Slot slot = best_slot(heap, &holder, object);
    output_row(page->out, cell_text(object_title(&holder, &page->arena)),
               cell_text(via_text(heap, &slot, &page->arena)),
               cell_text(object_detail(page->analysis, &holder, &page->arena)),
               cell_bytes(heap_retained(heap, holder.id)), cell_address(holder.address));
  }
  if (cursor.at < cursor.end) output_omitted(page->out, cursor.end, cursor.at);
}

bool view_inspect(Page *page) {
  Target target;
  if (!page_target(page, &target) || !target_as_object(&target, page->error)) return false;
  Object object = heap_object(page->analysis->heap, target.object);
  size_t limit = page_limit(page, 20, 100);
  show_overview(page, &object);
  show_fields(page, &object, limit);
  show_collection(page, &object, limit);
  show_referrers(page, &object, limit);
  return true;
}

// A run of nodes without branches stays at one depth.
static void show_node(Page *page, const PathNode *node, unsigned depth, const MergedPaths *merged,
                      uint64_t floor) {
  const char *via = node->depth == 1 ? arena_printf(&page->arena, "GC root: %s", node->via) : node->via;
  output_row(page->out, cell_integer(depth), cell_text(via), cell_text(node->title),
             cell_count(node->objects), cell_share(share_of(node->objects, merged->instances)),
             cell_address(node->example_address));
  bool branches = !output_is_for_people(page->out) || node->depth == 1 ||
                  (node->children && node->children->objects < node->objects);
  for (const PathNode *child = node->children; child && child->objects >= floor; child = child->sibling) {
    show_node(page, child, depth + branches, merged, floor);
  }
}

bool view_path(Page *page) {
  Target target;
  Position position;
  if (!page_target(page, &target)) return false;
  if (target.object != NO_OBJECT) {
    if (!target_position(page->analysis->heap, &target, &position, page->error)) return false;
    Path path =
        (target.suspect_number ? path_through_owner : path_to)(page->analysis, target.object, &page->arena);
    show_path(page, &path, NULL, false);
    return true;
  }
  MergedPaths merged = paths_merge(page->analysis, target.classes, target.class_count,
                                   page->query.exact ? UINT64_MAX : MERGED_PATHS_SAMPLE, &page->arena);
  output_note(page->out, "The paths from the GC roots to %s:",
              counted(&page->arena, merged.instances, "instance", "instances"));
  output_table(page->out, "paths", NULL, TABLE_TREE, "depth via object instances share example");
  uint64_t floor = merged.instances / page_limit(page, 20, 100), hidden = merged.instances;
  for (const PathNode *root = merged.top->children;
       root && (root->objects >= floor || root == merged.top->children); root = root->sibling) {
    show_node(page, root, 0, &merged, MIN(floor, root->objects / 2));
    hidden -= root->objects;
  }
  output_omitted(page->out, hidden, 0);
  if (merged.examined < merged.instances) {
    output_warning(page->out, "Estimated from %s of them; --exact follows all.",
                   count_text(&page->arena, merged.examined));
  }
  return true;
}
