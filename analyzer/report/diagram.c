#include "analyzer/report/diagram.h"

#include "analyzer/analysis/merged_paths.h"
#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"
#include "analyzer/report/wording.h"
#include "analyzer/store/children.h"

enum {
  MAX_LABEL_CHARACTERS = 64,
  LISTED_CLASSES = 4,
  LISTED_SITES = 3,
  MAX_BOXES = 36,
  TREE_CHILDREN = 4,
  TREE_LEVELS = 4
};

#define PLAIN "fillcolor=\"#f4f6f8\" color=\"#9aa5b1\""
#define ROOT "fillcolor=\"#dcecff\" color=\"#3b78c3\""
#define MARKED "fillcolor=\"#ffe3dc\" color=\"#c9341a\" penwidth=2"
#define FOLDED "fillcolor=white color=\"#9aa5b1\" style=\"rounded,dashed\""
#define SITES "fillcolor=\"#fff6d6\" color=\"#c79a14\""

typedef struct Drawing {
  Page *page;
  Buffer *dot;
  int boxes;
} Drawing;

// Escapes for an HTML-like label, in which Graphviz also reads backslashes. A long text loses its middle.
static void put_text(Drawing *drawing, const char *text) {
  size_t length = 0, index = 0;
  for (const char *at = text; *at; at++) length += (*at & 0xc0) != 0x80;
  for (const char *at = text; *at; at++) {
    bool starts = (*at & 0xc0) != 0x80;
    index += starts;
    if (length > MAX_LABEL_CHARACTERS && index > MAX_LABEL_CHARACTERS / 3 &&
        length - index >= MAX_LABEL_CHARACTERS * 2 / 3) {
      if (starts && index == MAX_LABEL_CHARACTERS / 3 + 1) buffer_puts(drawing->dot, "...");
    } else if (strchr("<>&\"'[]", *at)) {
      buffer_printf(drawing->dot, "&#%d;", *at);
    } else {
      buffer_append(drawing->dot, *at == '\\' ? "\\\\" : at, *at == '\\' ? 2 : 1);
    }
  }
}

static void begin_drawing(Drawing *drawing, const char *direction) {
  buffer_printf(drawing->dot,
                "digraph heap {\n  graph [rankdir=%s ranksep=0.28 nodesep=0.3 pad=0.15 bgcolor=white]\n"
                "  node [shape=box style=\"rounded,filled\" fontname=\"DejaVu Sans\" fontsize=11 "
                "margin=\"0.24,0.07\" height=0.3]\n"
                "  edge [fontname=\"DejaVu Sans\" fontsize=10 color=\"#52606d\" arrowsize=0.7]\n",
                direction);
}

static int begin_box(Drawing *drawing, const char *style) {
  buffer_printf(drawing->dot, "  n%d [%s label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">",
                drawing->boxes, style);
  return drawing->boxes++;
}

typedef enum Emphasis { NORMAL, BOLD, CAPTION } Emphasis;

static void put_line(Drawing *drawing, Emphasis emphasis, const char *text) {
  static const char *const opening[] = {"<font point-size=\"10\">", "<b>",
                                        "<font point-size=\"9\" color=\"#52606d\">"};
  if (!text || !*text) return;
  buffer_printf(drawing->dot, "<tr><td>%s", opening[emphasis]);
  put_text(drawing, text);
  buffer_printf(drawing->dot, "%s</td></tr>", emphasis == BOLD ? "</b>" : "</font>");
}

static void end_box(Drawing *drawing) { buffer_puts(drawing->dot, "</table>>]\n"); }

static void put_arrow(Drawing *drawing, int from, int to, const char *label, const char *style) {
  buffer_printf(drawing->dot, "  n%d -> n%d [%s", from, to, style);
  if (label) {
    buffer_puts(drawing->dot, " label=<&#160;");
    put_text(drawing, label);
    buffer_puts(drawing->dot, "&#160;>");
  }
  buffer_puts(drawing->dot, "]\n");
}

static const char *size_line(Drawing *drawing, const char *verb, uint64_t bytes) {
  Arena *arena = &drawing->page->arena;
  return arena_printf(arena, "%s %s (%s)", verb, bytes_text(arena, bytes),
                      percent_text(arena, page_share(drawing->page, bytes).real));
}

static int put_object(Drawing *drawing, const Object *object, uint64_t retained_bytes, const char *style,
                      const char *caption) {
  int box = begin_box(drawing, style);
  // A suspect also counts what it shares with local variables or other holders.
  bool alone = retained_bytes == heap_retained(drawing->page->analysis->heap, object->id);
  const char *detail = page_describe(drawing->page, object),
             *size = size_line(drawing, alone ? "retains" : "holds", retained_bytes);
  put_line(drawing, CAPTION, caption);
  put_line(drawing, BOLD, object_title(object, &drawing->page->arena));
  put_line(drawing, NORMAL, detail);
  put_line(drawing, NORMAL, size);
  end_box(drawing);
  return box;
}

static int put_folded(Drawing *drawing, const char *text, const char *second_line) {
  int box = begin_box(drawing, FOLDED);
  put_line(drawing, NORMAL, text);
  put_line(drawing, NORMAL, second_line);
  end_box(drawing);
  return box;
}

// Returns the last box.
static int put_path(Drawing *drawing, const Path *whole, const char *last_caption, uint64_t last_bytes) {
  Arena *arena = &drawing->page->arena;
  Path path = path_in_brief(whole, arena);
  int box = -1;
  for (const Step *step = path.steps; step < path.steps + path.count; step++) {
    bool last = step == path.steps + path.count - 1;
    if (step->skipped) {
      put_arrow(drawing, box, drawing->boxes, NULL, "style=dashed");
      box = put_folded(drawing, counted(arena, step->skipped, "more object", "more objects"), NULL);
    }
    bool blamed = step->owner == path.owner && step->via;
    if (step->via) {
      put_arrow(drawing, box, drawing->boxes,
                blamed && path.owner->kind == OWNER_THREAD_LOCAL ? path.owner->label
                                                                 : step_label(step, arena),
                step->strength > LOCAL ? "style=dashed"
                : blamed               ? "color=\"#c9341a\" fontcolor=\"#c9341a\" penwidth=2"
                                       : "");
    }
    const char *caption = !step->via ? arena_printf(arena, "GC root: %s", path.root_kind)
                          : last     ? last_caption
                                     : NULL;
    box = put_object(drawing, &step->object, last ? last_bytes : step->retained_bytes,
                     last        ? MARKED
                     : step->via ? PLAIN
                                 : ROOT,
                     caption);
  }
  return box;
}

static void put_contents(Drawing *drawing, int from, const Contents *contents) {
  Arena *arena = &drawing->page->arena;
  if (contents->objects < 2) return;
  put_arrow(drawing, from, drawing->boxes, NULL, "");
  begin_box(drawing, FOLDED);
  put_line(drawing, CAPTION, "made of");
  for (const ClassShare *share = contents->classes;
       share < contents->classes + MIN(contents->class_count, LISTED_CLASSES); share++) {
    if (share->bytes * 200 < contents->bytes) break;
    put_line(drawing, NORMAL,
             arena_printf(arena, "%s \xc3\x97 %s: %s", count_text(arena, share->objects),
                          class_simple_name(share->class->name), bytes_text(arena, share->bytes)));
  }
  end_box(drawing);
}

static void put_sites(Drawing *drawing, int from, const Contents *contents) {
  Arena *arena = &drawing->page->arena;
  if (!contents->site_count) return;
  put_arrow(drawing, from, drawing->boxes, NULL, "style=dotted arrowhead=none");
  begin_box(drawing, SITES);
  put_line(drawing, CAPTION, "allocated at");
  for (const Site *site = contents->sites; site < contents->sites + MIN(contents->site_count, LISTED_SITES);
       site++) {
    put_line(
        drawing, site == contents->sites ? BOLD : NORMAL,
        arena_printf(arena, "%s %s", percent_text(arena, site->share), own_frame_text(arena, site->trace)));
  }
  end_box(drawing);
}

void diagram_of_suspect(Page *page, const Suspect *suspect, Buffer *dot) {
  Drawing drawing = {page, dot, 0};
  Arena *arena = &page->arena;
  const char *members = count_text(arena, suspect->members), *caption = "accumulation point";
  if (suspect->kind == SUSPECT_CHAIN)
    caption = arena_printf(arena, "accumulation point: head of a chain of %s", members);
  if (suspect->kind > SUSPECT_CHAIN)
    caption = arena_printf(arena, "accumulation point: one of %s, together %s", members,
                           bytes_text(arena, MAX(suspect->retained_bytes, suspect->native_bytes)));
  begin_drawing(&drawing, "TB");
  int point =
      put_path(&drawing, &suspect->path, caption,
               suspect->kind <= SUSPECT_CHAIN ? suspect->retained_bytes
                                              : heap_retained(page->analysis->heap, suspect->point.id));
  put_contents(&drawing, point, &suspect->contents);
  put_sites(&drawing, point, &suspect->contents);
  buffer_puts(dot, "}\n");
}

static const char *child_label(Drawing *drawing, Position parent, const Object *child) {
  Heap *heap = drawing->page->analysis->heap;
  if (!parent || heap_via(heap, child->id) != tree_object(heap, parent)) return NULL;
  Object holder = tree_object_at(heap, parent);
  Slot slot = best_slot(heap, &holder, child);
  return via_text(heap, &slot, &drawing->page->arena);
}

// Children under `floor_bytes` are one box, named after their commonest class.
static void put_subtree(Drawing *drawing, int from, Position parent, unsigned levels, uint64_t floor_bytes) {
  Heap *heap = drawing->page->analysis->heap;
  Arena *arena = &drawing->page->arena;
  Children children = heap_children(heap, parent, TREE_CHILDREN);
  uint64_t rest = children.count, rest_bytes = tree_range_bytes(heap, parent + 1, tree_end(heap, parent));
  vec_each (child, &children.largest) {
    if (child->retained_bytes < floor_bytes || drawing->boxes >= MAX_BOXES || !levels) break;
    Object object = tree_object_at(heap, child->position);
    const char *label = child_label(drawing, parent, &object);
    put_arrow(drawing, from, drawing->boxes, label, label || !parent ? "" : "style=dotted");
    int box = put_object(drawing, &object, child->retained_bytes, PLAIN, NULL);
    bool chained = parent && object.class == tree_class(heap, parent);
    put_subtree(drawing, box, child->position, chained ? 0 : levels - 1, floor_bytes);
    rest--;
    rest_bytes -= child->retained_bytes;
  }
  if (rest && rest_bytes >= floor_bytes) {
    const ChildGroup *group = children.groups.items;
    bool all_hidden = rest == children.count && children.groups.count == 1 && rest > 1;
    const char *text = all_hidden ? arena_printf(arena, "%s \xc3\x97 %s", count_text(arena, rest),
                                                 heap->classes.all.items[group->class_number]->name)
                       : rest == children.count
                           ? counted(arena, tree_end(heap, parent) - parent - 1, "object", "objects")
                           : counted(arena, rest, "smaller object", "smaller objects");
    put_arrow(drawing, from, drawing->boxes, NULL, "style=dashed");
    put_folded(drawing, text, size_line(drawing, "retains", rest_bytes));
  }
  children_destroy(&children);
}

static void put_merged(Drawing *drawing, int from, const PathNode *node, const char *via,
                       uint64_t instances) {
  Arena *arena = &drawing->page->arena;
  int box = from;
  if (via && node->is_inner && !node->ending) {
    via = *via ? via : node->via;
  } else {
    if (via)
      put_arrow(drawing, from, drawing->boxes,
                *via ? arena_printf(arena, "%s ... %s", via, node->via) : node->via, "");
    box = begin_box(drawing, node->ending ? MARKED : via ? PLAIN : ROOT);
    put_line(drawing, CAPTION, via ? NULL : arena_printf(arena, "GC root: %s", node->via));
    put_line(drawing, BOLD, node->title);
    put_line(drawing, NORMAL,
             arena_printf(arena, "%s%s (%s)", node->ending ? "" : "leads to ",
                          counted(arena, node->objects, "instance", "instances"),
                          percent_text(arena, share_of(node->objects, instances))));
    end_box(drawing);
    via = "";
  }
  for (const PathNode *child = node->children; child && drawing->boxes < MAX_BOXES; child = child->sibling) {
    if (child->objects * 25 >= instances || (child == node->children && !node->ending))
      put_merged(drawing, box, child, via, instances);
  }
}

static void draw_classes(Drawing *drawing, const Target *target) {
  Page *page = drawing->page;
  MergedPaths merged = paths_merge(page->analysis, target->classes, target->class_count,
                                   page->query.exact ? UINT64_MAX : MERGED_PATHS_SAMPLE, &page->arena);
  begin_drawing(drawing, "TB");
  if (!merged.instances) put_folded(drawing, "no instances", NULL);
  for (const PathNode *root = merged.top->children; root && drawing->boxes < MAX_BOXES;
       root = root->sibling) {
    if (root == merged.top->children || root->objects * 25 >= merged.instances)
      put_merged(drawing, -1, root, NULL, merged.instances);
  }
}

static void draw_tree(Drawing *drawing, Position top) {
  Page *page = drawing->page;
  Heap *heap = page->analysis->heap;
  Object object = tree_object_at(heap, top);
  begin_drawing(drawing, "LR");
  int box = top ? put_object(drawing, &object, tree_retained(heap, top), MARKED, NULL)
                : put_folded(drawing, "the heap", bytes_text(&page->arena, heap->summary.bytes));
  put_subtree(drawing, box, top, page->query.depth ? page->query.depth : TREE_LEVELS,
              tree_retained(heap, top) / 50 + 1);
}

static void draw_object(Drawing *drawing, ObjectId object, Position position) {
  Page *page = drawing->page;
  uint64_t retained_bytes = tree_retained(page->analysis->heap, position);
  Path path = path_to(page->analysis, object, &page->arena);
  begin_drawing(drawing, "TB");
  int box = put_path(
      drawing, &path,
      arena_printf(&page->arena, "0x%llx", (unsigned long long)heap_address(page->analysis->heap, object)),
      retained_bytes);
  put_subtree(drawing, box, position, 1, retained_bytes / 20 + 1);
}

bool diagram_of_target(Page *page, Buffer *dot) {
  Drawing drawing = {page, dot, 0};
  Target target = {.object = NO_OBJECT};
  Position position = 0;
  if (page->query.target && !page_target(page, &target)) return false;
  bool is_tree = !page->query.target || page->query.depth;
  if (page->query.target && (is_tree || target.object != NO_OBJECT) && !page_position(page, &position))
    return false;
  if (is_tree) {
    draw_tree(&drawing, position);
  } else if (target_suspect(page->analysis, &target)) {
    diagram_of_suspect(page, target_suspect(page->analysis, &target), dot);
    return true;
  } else if (position) {
    draw_object(&drawing, target.object, position);
  } else {
    draw_classes(&drawing, &target);
  }
  buffer_puts(dot, "}\n");
  return true;
}
