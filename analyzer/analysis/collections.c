#include "analyzer/analysis/collections.h"

#include "common/text.h"

typedef enum Form {
  FORM_NONE,
  FORM_WRAPPER,   // `start` is another collection.
  FORM_KEY_SET,   // `start` is a map, whose keys are the elements.
  FORM_ARRAY,     // `start` is an array, used up to the size.
  FORM_RING,      // The same from the index in `next` on, and round the end.
  FORM_SCATTERED, // The same wherever it is not null.
  FORM_PAIRS,     // The same, with keys and values in turn.
  FORM_TABLE,     // `start` is an array of chains of nodes.
  FORM_CHAIN,     // `start` is the first node.
  FORM_QUEUE,     // The same, and nodes without a value do not count.
  FORM_TREE,
  FORM_INLINE, // `key` and `value` are fields of the collection.
} Form;

typedef struct Shape {
  const char *class_name; // After "java.".
  Form form;
  const char *start, *size, *next, *key, *value;
} Shape;

// A class has the first shape, of its own or a superclass, whose `start` is among its fields. That tells the
// JDK's releases apart.
// clang-format off
static const Shape shapes[] = {
  {"util.ArrayList",                        FORM_ARRAY,     "elementData", .size = "size"},
  {"util.Vector",                           FORM_ARRAY,     "elementData", .size = "elementCount"},
  {"util.PriorityQueue",                    FORM_ARRAY,     "queue",       .size = "size"},
  {"util.Arrays$ArrayList",                 FORM_ARRAY,     .start = "a"},
  {"util.ImmutableCollections$ListN",       FORM_ARRAY,     .start = "elements"},
  {"util.concurrent.CopyOnWriteArrayList",  FORM_ARRAY,     .start = "array"},
  {"util.concurrent.PriorityBlockingQueue", FORM_ARRAY,     "queue",       .size = "size"},
  {"util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", FORM_ARRAY, "queue", .size = "size"},
  {"util.ArrayDeque",                       FORM_RING,      "elements",    .next = "head"},
  {"util.concurrent.ArrayBlockingQueue",    FORM_RING,      "items",       "count", .next = "takeIndex"},
  {"util.ImmutableCollections$SetN",        FORM_SCATTERED, "elements",    .size = "size"},
  {"util.ImmutableCollections$MapN",        FORM_PAIRS,     "table",       .size = "size"},
  {"util.IdentityHashMap",                  FORM_PAIRS,     "table",       .size = "size"},
  {"util.Properties",                       FORM_WRAPPER,   .start = "map"},
  {"util.LinkedHashMap",                    FORM_CHAIN,     "head",  "size",  "after", "key",      "value"},
  {"util.HashMap",                          FORM_TABLE,     "table", "size",  "next",  "key",      "value"},
  {"util.Hashtable",                        FORM_TABLE,     "table", "count", "next",  "key",      "value"},
  {"util.WeakHashMap",                      FORM_TABLE,     "table", "size",  "next",  "referent", "value"},
  {"lang.ThreadLocal$ThreadLocalMap",       FORM_TABLE,     "table", "size",  NULL,    "referent", "value"},
  {"util.concurrent.ConcurrentHashMap",     FORM_TABLE,     "table", NULL,    "next",  "key",      "val"},
  {"util.concurrent.ConcurrentHashMap",     FORM_TABLE,     "segments", NULL, "next",  "key",      "value"},
  {"util.TreeMap",                          FORM_TREE,      "root",  "size",  NULL,    "key",      "value"},
  {"util.LinkedList",                       FORM_CHAIN,     "first", "size",  "next",  NULL,       "item"},
  {"util.LinkedList",                       FORM_QUEUE,     "header", "size", "next",  NULL,       "element"},
  {"util.concurrent.LinkedBlockingDeque",   FORM_QUEUE,     "first", "count", "next",  NULL,       "item"},
  {"util.concurrent.LinkedBlockingQueue",   FORM_QUEUE,     "head",  "count", "next",  NULL,       "item"},
  {"util.concurrent.ConcurrentLinkedQueue", FORM_QUEUE,     "head",  NULL,    "next",  NULL,       "item"},
  {"util.concurrent.ConcurrentLinkedDeque", FORM_QUEUE,     "head",  NULL,    "next",  NULL,       "item"},
  {"util.concurrent.LinkedTransferQueue",   FORM_QUEUE,     "head",  NULL,    "next",  NULL,       "item"},
  {"util.concurrent.ConcurrentSkipListMap", FORM_QUEUE,     "head",  NULL,    "next",  "key",      "val"},
  {"util.ImmutableCollections$List12",      FORM_INLINE,    "e0",      .value = "e0", .next = "e1"},
  {"util.ImmutableCollections$Set12",       FORM_INLINE,    "e0",      .value = "e0", .next = "e1"},
  {"util.ImmutableCollections$Map1",        FORM_INLINE,    "k0",      .key = "k0", .value = "v0"},
  {"util.Collections$SingletonList",        FORM_INLINE,    "element", .value = "element"},
  {"util.Collections$SingletonSet",         FORM_INLINE,    "element", .value = "element"},
  {"util.Collections$SingletonMap",         FORM_INLINE,    "k",       .key = "k", .value = "v"},
  {"util.HashSet",                          FORM_KEY_SET,   .start = "map"},
  {"util.TreeSet",                          FORM_KEY_SET,   .start = "m"},
  {"util.Collections$SetFromMap",           FORM_KEY_SET,   .start = "m"},
  {"util.concurrent.ConcurrentSkipListSet", FORM_KEY_SET,   .start = "m"},
  {"util.concurrent.ConcurrentHashMap$KeySetView", FORM_KEY_SET, .start = "map"},
  {"util.concurrent.CopyOnWriteArraySet",   FORM_WRAPPER,   .start = "al"},
  {"util.concurrent.DelayQueue",            FORM_WRAPPER,   .start = "q"},
  {"util.Collections$SynchronizedCollection", FORM_WRAPPER, .start = "c"},
  {"util.Collections$UnmodifiableCollection", FORM_WRAPPER, .start = "c"},
  {"util.Collections$SynchronizedMap",      FORM_WRAPPER,   .start = "m"},
  {"util.Collections$UnmodifiableMap",      FORM_WRAPPER,   .start = "m"},
};
// clang-format on

static const Shape no_shape = {.form = FORM_NONE}, bare_array = {.form = FORM_ARRAY};

enum { MAX_WRAPPERS = 8, LONG_QUEUE = 1000 };

static const Shape *find_shape(const JavaClass *class) {
  for (; class; class = class->super) {
    if (!text_starts_with(class->name, "java.")) continue;
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
      uint64_t offset = 0;
      if (text_equals(class->name + strlen("java."), shape->class_name) &&
          class_find_field(class, shape->start, &offset)) {
        return shape;
      }
    }
  }
  return &no_shape;
}

static const Shape *shape_of(Analysis *analysis, const JavaClass *class) {
  if (!analysis->collections) {
    analysis->collections = arena_array(&analysis->arena, const Shape *, analysis->heap->classes.all.count);
  }
  const Shape **shape = &analysis->collections[class->number];
  if (!*shape) *shape = find_shape(class);
  return *shape;
}

bool class_is_collection(Analysis *analysis, const JavaClass *class) {
  return shape_of(analysis, class)->form;
}

bool class_is_wrapper(Analysis *analysis, const JavaClass *class) {
  Form form = shape_of(analysis, class)->form;
  return form == FORM_WRAPPER || form == FORM_KEY_SET;
}

bool collection_open(Analysis *analysis, const Object *object, Collection *collection) {
  *collection = (Collection){&bare_array, .core = *object};
  if (object->kind == OBJECT_ARRAY) return object->element_type == HPROF_OBJECT;
  for (int i = 0; i < MAX_WRAPPERS; i++) {
    collection->core = object_jdk_part(&collection->core);
    const Shape *shape = collection->shape = shape_of(analysis, collection->core.class);
    if (!class_is_wrapper(analysis, collection->core.class)) {
      collection->is_map = (shape->key || shape->form == FORM_PAIRS) && !collection->keys_only;
      return shape->form;
    }
    collection->keys_only |= shape->form == FORM_KEY_SET;
    collection->core = object_follow(analysis->heap, &collection->core, shape->start);
  }
  return false;
}

Object collection_storage(Analysis *analysis, const Collection *collection) {
  const Shape *shape = collection->shape;
  if (!shape->start) return collection->core;
  return object_follow(analysis->heap, &collection->core, shape->form <= FORM_TABLE ? shape->start : "table");
}

typedef struct Traversal {
  Heap *heap;
  const Collection *collection;
  ElementVisitor *visit;
  void *context;
  uint64_t nodes_left; // Ends a walk through nodes that were caught in a circle. 0 stops all.
} Traversal;

static uint64_t address_in(const Heap *heap, const Object *object, const char *field) {
  Value value = field ? object_field(heap, object, field) : (Value){0};
  return value.type == HPROF_OBJECT ? value.bits : 0;
}

static void yield(Traversal *traversal, uint64_t key, uint64_t value) {
  bool keys_only = traversal->collection->keys_only;
  if (traversal->nodes_left &&
      !traversal->visit(traversal->context, keys_only ? 0 : key, keys_only ? key : value)) {
    traversal->nodes_left = 0;
  }
}

static void yield_node(Traversal *traversal, const Object *node) {
  const Shape *shape = traversal->collection->shape;
  uint64_t value = address_in(traversal->heap, node, shape->value);
  if (value || shape->form != FORM_QUEUE)
    yield(traversal, address_in(traversal->heap, node, shape->key), value);
  if (traversal->nodes_left) traversal->nodes_left--;
}

static void walk_chain(Traversal *traversal, Object node) {
  const char *next = traversal->collection->shape->next;
  for (ObjectId first = node.id; node.kind && traversal->nodes_left;) {
    yield_node(traversal, &node);
    ObjectId last = node.id;
    node = heap_object_at(traversal->heap, address_in(traversal->heap, &node, next));
    if (node.id == first || node.id == last) return;
  }
}

static void walk_table(Traversal *traversal, const Object *table, bool nested) {
  Heap *heap = traversal->heap;
  for (uint32_t i = 0; i < table->length && traversal->nodes_left; i++) {
    uint64_t address = object_element(heap, table, i).bits;
    if (!address) continue;
    Object node = heap_object_at(heap, address);
    const char *name = node.class->name;
    if (text_ends_with(name, "$Segment")) {
      Object inner = object_follow(heap, &node, "table");
      if (!nested) walk_table(traversal, &inner, true);
    } else if (text_ends_with(name,
                              "$ForwardingNode")) { // The bin has moved to two in a table twice as long.
      Object larger = object_follow(heap, &node, "nextTable");
      for (uint64_t bin = i; bin < larger.length; bin += table->length) {
        Object moved = heap_object_at(heap, object_element(heap, &larger, bin).bits);
        walk_chain(traversal, text_ends_with(moved.class->name, "$TreeBin")
                                  ? object_follow(heap, &moved, "first")
                                  : moved);
      }
    } else {
      walk_chain(traversal, text_ends_with(name, "$TreeBin") ? object_follow(heap, &node, "first") : node);
    }
  }
}

static void walk_tree(Traversal *traversal, Object node) {
  enum { MAX_DEPTH = 128 }; // Twice what a red-black tree of 4 billion nodes may have.
  Object above[MAX_DEPTH];
  for (size_t depth = 0; traversal->nodes_left && (node.kind || depth);) {
    if (node.kind && depth < MAX_DEPTH) {
      above[depth++] = node;
      node = object_follow(traversal->heap, &node, "left");
    } else {
      yield_node(traversal, &above[--depth]);
      node = object_follow(traversal->heap, &above[depth], "right");
    }
  }
}

// The number in a field, which may be an AtomicInteger, or -1.
static int64_t number_in(Heap *heap, const Object *object, const char *field) {
  Value value = field ? object_field(heap, object, field) : (Value){0};
  if (value.type == HPROF_OBJECT) {
    Object atomic = heap_object_at(heap, value.bits);
    value = object_field(heap, &atomic, "value");
  }
  return value.type ? value_integer(value) : -1;
}

static void walk_array(Traversal *traversal, const Object *array) {
  Heap *heap = traversal->heap;
  const Shape *shape = traversal->collection->shape;
  const Object *core = &traversal->collection->core;
  uint64_t count = array->length,
           first = shape->form == FORM_RING ? (uint64_t)number_in(heap, core, shape->next) : 0;
  if (shape->form == FORM_ARRAY) count = MIN(count, (uint64_t)number_in(heap, core, shape->size));
  for (uint64_t i = 0; i < count && traversal->nodes_left; i++) {
    uint64_t element = object_element(heap, array, (first + i) % array->length).bits;
    if (shape->form == FORM_PAIRS) {
      uint64_t value = object_element(heap, array, ++i).bits;
      if (element) yield(traversal, element, value);
    } else if (element || shape->form == FORM_ARRAY) {
      yield(traversal, 0, element);
    }
  }
}

static void walk_inline(Traversal *traversal) {
  const Object *core = &traversal->collection->core;
  yield_node(traversal, core);
  Object second =
      heap_object_at(traversal->heap, address_in(traversal->heap, core, traversal->collection->shape->next));
  // A bare Object stands for "no second element".
  if (second.kind && !text_equals(second.class->name, "java.lang.Object"))
    yield(traversal, 0, second.address);
}

void collection_each(Analysis *analysis, const Collection *collection, ElementVisitor *visit, void *context) {
  Heap *heap = analysis->heap;
  Traversal traversal = {heap, collection, visit, context, (uint64_t)heap->object_count + 1};
  const Shape *shape = collection->shape;
  Object start = shape->start ? object_follow(heap, &collection->core, shape->start) : collection->core;
  switch (shape->form) {
  case FORM_TABLE: walk_table(&traversal, &start, false); break;
  case FORM_TREE: walk_tree(&traversal, start); break;
  case FORM_INLINE: walk_inline(&traversal); break;
  case FORM_CHAIN:
  case FORM_QUEUE: // A skip list starts with an index node.
    walk_chain(&traversal,
               text_ends_with(start.class->name, "Index") ? object_follow(heap, &start, "node") : start);
    break;
  default: walk_array(&traversal, &start);
  }
}

typedef struct Count {
  int64_t elements, limit;
} Count;

static bool count_element(void *context, uint64_t key UNUSED, uint64_t value UNUSED) {
  Count *count = context;
  return ++count->elements < count->limit;
}

static int64_t count_up_to(Analysis *analysis, const Collection *collection, int64_t limit) {
  Count count = {0, limit};
  collection_each(analysis, collection, count_element, &count);
  return count.elements;
}

static int64_t count_elements(Analysis *analysis, const Collection *collection) {
  int64_t size = count_up_to(analysis, collection, LONG_QUEUE);
  if (size < LONG_QUEUE) return size;
  Database *database = &analysis->heap->database;
  sqlite3_stmt *query = database_ask(database, "SELECT size FROM cj_queues WHERE object = ?",
                                     CELLS(cell_integer(collection->core.id)));
  return database_step(database, query) ? sqlite3_column_int64(query, 0)
                                        : count_up_to(analysis, collection, INT64_MAX);
}

// A ConcurrentHashMap spreads its count over cells.
static int64_t striped_count(Heap *heap, const Object *map) {
  int64_t count = number_in(heap, map, "baseCount");
  Object cells = object_follow(heap, map, "counterCells");
  for (uint32_t i = 0; i < cells.length; i++) {
    Object cell = heap_object_at(heap, object_element(heap, &cells, i).bits);
    count += value_integer(object_field(heap, &cell, "value"));
  }
  return count;
}

int64_t collection_size(Analysis *analysis, const Collection *collection) {
  const Shape *shape = collection->shape;
  int64_t size = number_in(analysis->heap, &collection->core, shape->size);
  if (size < 0 && shape->form == FORM_ARRAY) return collection_storage(analysis, collection).length;
  if (size < 0 && shape->form == FORM_TABLE) size = striped_count(analysis->heap, &collection->core);
  return size >= 0 ? size : count_elements(analysis, collection);
}

// A queue whose nodes others refer to may retain little, so all are tried unless there are very many.
static void save_sizes_of(Analysis *analysis, const JavaClass *class, sqlite3_stmt *insert) {
  Heap *heap = analysis->heap;
  InstanceCursor cursor = heap_instances(heap, class);
  while (heap_next_instance(heap, &cursor)) {
    if (class->reachable.objects > LONG_QUEUE &&
        tree_end(heap, cursor.position) - cursor.position < LONG_QUEUE)
      continue;
    Object queue = tree_object_at(heap, cursor.position);
    Collection collection;
    int64_t size =
        collection_open(analysis, &queue, &collection) ? count_up_to(analysis, &collection, INT64_MAX) : 0;
    if (size >= LONG_QUEUE)
      database_insert(&heap->database, insert, cell_integer(queue.id), cell_count(size));
  }
  instance_cursor_destroy(&cursor);
}

void collections_save_sizes(Analysis *analysis) {
  Database *database = &analysis->heap->database;
  database_execute(database, "CREATE TABLE cj_queues (object INTEGER PRIMARY KEY, size INTEGER)");
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_queues VALUES (?, ?)");
  vec_each (class, &analysis->heap->classes.all) {
    const Shape *shape = (*class)->reachable.objects ? shape_of(analysis, *class) : &no_shape;
    if (shape->form == FORM_QUEUE && !shape->size) save_sizes_of(analysis, *class, insert);
  }
  sqlite3_finalize(insert);
}
