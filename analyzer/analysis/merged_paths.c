#include "analyzer/analysis/merged_paths.h"

#include "analyzer/analysis/memo.h"
#include "analyzer/analysis/paths.h"
#include "analyzer/analysis/values.h"
#include "common/text.h"

enum { FOLDED_PERIOD = 4, MAX_MERGED_DEPTH = 48 };

typedef struct Merge {
  Analysis *analysis;
  Arena *arena;
  VEC(PathNode *) nodes;
  Memo node_numbers; // 0, which is the top's, until known.
  Map by_key;
  VEC(ObjectId) pending;
} Merge;

typedef struct KeyedNode {
  PathNode node;
  uint32_t number;
} KeyedNode;

static uint32_t node_below(Merge *merge, uint32_t parent_number, ObjectId holder_id, ObjectId id) {
  Heap *heap = merge->analysis->heap;
  PathNode *parent = merge->nodes.items[parent_number];
  const JavaClass *class = reachable_class(heap, id);
  if (class == parent->class && class != heap->classes.class_class && holder_id != NO_OBJECT)
    return parent_number;
  Object held = heap_object(heap, id), holder = heap_object(heap, holder_id);
  bool is_class = held.kind == OBJECT_CLASS;
  Slot slot = holder.kind == OBJECT_ARRAY || !holder.kind ? (Slot){.kind = LINK_ELEMENT}
                                                          : best_slot(heap, &holder, &held);
  const char *via = !holder.kind                ? root_label(heap, id)
                    : slot.kind == LINK_ELEMENT ? "[*]"
                    : slot.field                ? slot.field->name
                                                : via_text(heap, &slot, merge->arena);
  // A path that comes round to a link it has just taken is running along a chain of several classes.
  PathNode *earlier = parent;
  for (int i = 0; i < FOLDED_PERIOD && earlier->parent && !is_class && !(class->traits & TRAIT_LIBRARY);
       i++, earlier = earlier->parent) {
    if (earlier->class == class && text_equals(earlier->via, via)) return ((KeyedNode *)earlier)->number;
  }
  if (parent->depth == MAX_MERGED_DEPTH) return parent_number;
  uint64_t key = hash_u64((uint64_t)parent_number << 32 | (is_class ? held.mirrored : class)->number) ^
                 hash_bytes(via, strlen(via));
  KeyedNode *keyed = map_get(&merge->by_key, key + is_class);
  if (keyed) return keyed->number;
  keyed = arena_new(merge->arena, KeyedNode);
  *keyed = (KeyedNode){{parent, .title = object_title(&held, merge->arena), .via = via, .class = class,
                        .example_address = held.address, .depth = parent->depth + 1,
                        .is_inner = is_inner_part(merge->analysis, &holder, &held, via)},
                       merge->nodes.count};
  vec_push(&merge->nodes, &keyed->node);
  map_put(&merge->by_key, key + is_class, keyed);
  return keyed->number;
}

// A chain of one class is a single node, so a shortcut along it changes nothing.
static PathNode *node_of(Merge *merge, ObjectId object) {
  ObjectId known = object;
  uint32_t number = 0;
  while (known != NO_OBJECT && !(number = memo_get(&merge->node_numbers, known))) {
    vec_push(&merge->pending, known);
    known = heap_climb(merge->analysis->heap, known, merge->pending.count, OVER_ONE_CLASS);
  }
  while (merge->pending.count) {
    ObjectId next = vec_pop(&merge->pending);
    number = node_below(merge, number, known, next);
    memo_put(&merge->node_numbers, merge->analysis, next, number);
    known = next;
  }
  return merge->nodes.items[number];
}

// Returns how many instances it examined. A sample is every so-manyth instance in a few regions of the tree.
static uint64_t merge_class(Merge *merge, const JavaClass *class, uint64_t limit) {
  Heap *heap = merge->analysis->heap;
  InstanceCursor cursor = heap_some_instances(heap, class, limit);
  uint64_t total = class->reachable.objects;
  VEC(Position) positions = {0};
  while (heap_next_instance(heap, &cursor)) vec_push(&positions, cursor.position);
  instance_cursor_destroy(&cursor);
  uint64_t count = MIN(positions.count, limit);
  for (uint64_t i = 0; i < count; i++) {
    Position position = positions.items[i * positions.count / count];
    uint64_t weight = total * (i + 1) / count - total * i / count;
    node_of(merge, tree_object(heap, position))->ending += weight;
  }
  vec_destroy(&positions);
  return count;
}

static int compare_nodes(const void *left, const void *right) {
  const KeyedNode *a = *(KeyedNode *const *)left, *b = *(KeyedNode *const *)right;
  return a->node.objects != b->node.objects ? COMPARE(a->node.objects, b->node.objects)
                                            : COMPARE(b->number, a->number);
}

MergedPaths paths_merge(Analysis *analysis, const JavaClass *const *classes, size_t count, uint64_t limit,
                        Arena *arena) {
  Merge merge = {analysis, .arena = arena};
  MergedPaths merged = {.top = &arena_new(arena, KeyedNode)->node};
  vec_push(&merge.nodes, merged.top);
  for (size_t i = 0; i < count; i++) {
    merged.instances += classes[i]->reachable.objects;
    merged.examined += merge_class(&merge, classes[i], limit);
  }
  for (size_t i = merge.nodes.count; i-- > 1;) { // A node is made after its parent.
    PathNode *node = merge.nodes.items[i];
    node->objects += node->ending;
    node->parent->objects += node->objects;
  }
  vec_sort(&merge.nodes, compare_nodes);
  vec_each (node, &merge.nodes) {
    if (!(*node)->parent || !(*node)->objects) continue;
    (*node)->sibling = (*node)->parent->children;
    (*node)->parent->children = *node;
  }
  memo_destroy(&merge.node_numbers, analysis);
  vec_destroy(&merge.nodes);
  vec_destroy(&merge.pending);
  map_destroy(&merge.by_key);
  return merged;
}
