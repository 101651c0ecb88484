#include "debugger/target/collections.h"

#include "common/text.h"
#include "debugger/jdwp/interrupt.h"

enum {
  MAX_WRAPPERS = 16,
  MAX_TREE_HEIGHT = 128,
  // Slots of a sparse table are read in chunks that double between these sizes.
  MIN_CHUNK_SLOTS = 64,
  MAX_CHUNK_SLOTS = 16384,
  // ConcurrentHashMap marks the special first nodes of a bin by their hash.
  HASH_MOVED = -1,
  HASH_TREE_BIN = -2,
};

typedef enum View { VIEW_ALL, VIEW_KEYS, VIEW_VALUES } View;

typedef struct Layout Layout;

typedef struct Reader {
  Target *target;
  Value object;
  const Layout *layout;
  View view;
  size_t to_skip, to_take;
  int64_t size;
  Values items;
  bool more;
} Reader;

struct Layout {
  const char *class_name; // Within java.util.
  ContentsKind kind;
  void (*read)(Reader *reader); // NULL for a wrapper around the collection in `root`.
  const char *root, *size;      // Paths of fields.
  // The fields of a node: its element or key, its value, the next node; or whatever else `read` takes.
  const char *item, *value, *next;
  View view;
};

static Value get(const Reader *reader, const char *path) {
  return object_get_path(reader->target, reader->object, path);
}

static bool wants_more(const Reader *reader) {
  return !reader->more && !interrupt_pending() && !reader->target->link.lost;
}

static void add_entry(Reader *reader, Value key, Value value) {
  if (reader->to_skip) {
    reader->to_skip--;
  } else if (!reader->to_take) {
    reader->more = true;
  } else {
    reader->to_take--;
    if (reader->view != VIEW_VALUES) vec_push(&reader->items, key);
    if (reader->view != VIEW_KEYS && reader->layout->kind == CONTENTS_MAP) vec_push(&reader->items, value);
  }
}

static void add(Reader *reader, Value element) { add_entry(reader, element, (Value){0}); }

static void add_range(Reader *reader, Value array, size_t start, size_t count) {
  size_t skipped = MIN(reader->to_skip, count), taken = MIN(reader->to_take, count - skipped);
  reader->to_skip -= skipped;
  ValueList elements = array_read(reader->target, array, start + skipped, taken);
  vec_each (element, &elements) add(reader, *element);
  reader->more |= skipped + taken < count;
}

static void read_array(Reader *reader) {
  Value array = reader->layout->root ? get(reader, reader->layout->root) : reader->object;
  if (reader->size < 0) reader->size = array_length(reader->target, array);
  add_range(reader, array, reader->layout->item ? get(reader, reader->layout->item).integer : 0,
            reader->size);
}

// A circular array that starts at the index in `item`, and has either a size or an end in `next`.
static void read_ring(Reader *reader) {
  Value array = get(reader, reader->layout->root);
  int64_t length = array_length(reader->target, array), head = get(reader, reader->layout->item).integer;
  if (head < 0 || head >= length) return;
  if (reader->size < 0)
    reader->size = MAX((get(reader, reader->layout->next).integer - head + length) % length, 0);
  int64_t before_wrap = MIN(reader->size, length - head);
  add_range(reader, array, head, before_wrap);
  add_range(reader, array, 0, reader->size - before_wrap);
}

static bool is_plain_object(const Reader *reader, Value value) {
  Type *type = object_type(reader->target, value);
  return type && text_equals(type->signature, SIGNATURE_OBJECT);
}

// Elements held in up to two fields. List.of marks an absent second one with a plain Object.
static void read_fields(Reader *reader) {
  const Layout *layout = reader->layout;
  reader->size = layout->item != NULL;
  if (layout->item)
    add_entry(reader, get(reader, layout->item), layout->value ? get(reader, layout->value) : (Value){0});
  if (!layout->next) return;
  Value second = get(reader, layout->next);
  if (!value_is_object(second) || is_plain_object(reader, second)) return;
  add(reader, second);
  reader->size++;
}

static size_t chunk_size(const Reader *reader, size_t slots_read) {
  size_t wanted = MIN(reader->to_take, MAX_CHUNK_SLOTS) + MIN(reader->to_skip, MAX_CHUNK_SLOTS);
  return align_up(MIN(MAX(MAX(wanted, slots_read), MIN_CHUNK_SLOTS), MAX_CHUNK_SLOTS), 2);
}

// An array with gaps, of elements or of alternating keys and values.
static void read_open_table(Reader *reader) {
  Value table = get(reader, reader->layout->root);
  size_t stride = reader->layout->kind == CONTENTS_MAP ? 2 : 1;
  ValueList slots;
  for (size_t at = 0;
       wants_more(reader) && (slots = array_read(reader->target, table, at, chunk_size(reader, at))).count;
       at += slots.count) {
    for (size_t i = 0; i + stride <= slots.count; i += stride)
      if (value_is_object(slots.items[i])) add_entry(reader, slots.items[i], slots.items[i + stride - 1]);
  }
}

enum { NODE_ITEM, NODE_NEXT, NODE_VALUE, NODE_HASH, NODE_FIELD_LIMIT };

typedef struct NodeFields {
  Field *fields[NODE_FIELD_LIMIT];
  size_t count;
} NodeFields;

// Only as many as are found, in order. They are declared by the base class of all of a collection's nodes.
static NodeFields node_fields(const Reader *reader, Value node, const char *hash) {
  const char *names[] = {reader->layout->item, reader->layout->next, reader->layout->value, hash};
  Type *type = object_type(reader->target, node);
  NodeFields found = {0};
  while (type && found.count < COUNT_OF(names) && names[found.count] &&
         (found.fields[found.count] = type_find_field(type, names[found.count])))
    found.count++;
  return found;
}

static void walk_chain(Reader *reader, Value node, bool skip_vacant) {
  NodeFields fields = node_fields(reader, node, NULL);
  Map seen = {0};
  while (fields.count > NODE_NEXT && value_is_object(node) && !map_get(&seen, node.object) &&
         wants_more(reader)) {
    map_put(&seen, node.object, reader);
    Value *row = objects_read_rows(reader->target, &node, 1, fields.fields, fields.count);
    Value payload = row[fields.count > NODE_VALUE ? NODE_VALUE : NODE_ITEM];
    if (!skip_vacant || value_is_object(payload)) add_entry(reader, row[NODE_ITEM], payload);
    node = row[NODE_NEXT];
  }
  map_destroy(&seen);
}

static void read_chain(Reader *reader) { walk_chain(reader, get(reader, reader->layout->root), false); }
// The concurrent collections hold no nulls: such nodes are dummies or deleted.
static void read_concurrent_chain(Reader *reader) {
  walk_chain(reader, get(reader, reader->layout->root), true);
}

// Reads all nodes of the chains that start at `nodes`, a link of every chain in each exchange.
static void read_chains(Reader *reader, Values *nodes, const NodeFields *fields, Map *rows_by_node) {
  while (nodes->count && wants_more(reader)) {
    Value *row = objects_read_rows(reader->target, nodes->items, nodes->count, fields->fields, fields->count);
    size_t continued = 0;
    for (size_t i = 0; i < nodes->count; i++, row += fields->count) {
      map_put(rows_by_node, nodes->items[i].object, row);
      if (fields->count > NODE_HASH && row[NODE_HASH].integer == HASH_TREE_BIN)
        row[NODE_NEXT] = object_get(reader->target, nodes->items[i], "first");
      if (value_is_object(row[NODE_NEXT]) && !map_get(rows_by_node, row[NODE_NEXT].object))
        nodes->items[continued++] = row[NODE_NEXT];
    }
    nodes->count = continued;
  }
}

// `hash` names the field that marks special nodes, if there can be any.
static void add_buckets(Reader *reader, ValueList buckets, size_t table_length, size_t first_index,
                        const char *hash);

// While a ConcurrentHashMap grows, a bin that has moved is in two bins of the next table.
static void add_moved_bin(Reader *reader, Value forwarder, size_t table_length, size_t index) {
  Value table = object_get(reader->target, forwarder, "nextTable");
  size_t length = array_length(reader->target, table);
  for (; length > table_length && index < length; index += table_length)
    add_buckets(reader, array_read(reader->target, table, index, 1), length, index, "hash");
}

static void add_buckets(Reader *reader, ValueList buckets, size_t table_length, size_t first_index,
                        const char *hash) {
  Values nodes = {0};
  vec_each (bucket, &buckets)
    if (value_is_object(*bucket)) vec_push(&nodes, *bucket);
  NodeFields fields = nodes.count ? node_fields(reader, nodes.items[0], hash) : (NodeFields){0};
  Map rows = {0};
  if (fields.count > NODE_VALUE) read_chains(reader, &nodes, &fields, &rows);
  for (size_t i = 0; i < buckets.count; i++) {
    for (Value node = buckets.items[i], *row; (row = map_remove(&rows, node.object)); node = row[NODE_NEXT]) {
      int64_t mark = fields.count > NODE_HASH ? row[NODE_HASH].integer : 0;
      if (mark == HASH_MOVED) add_moved_bin(reader, node, table_length, first_index + i);
      if (mark >= 0) add_entry(reader, row[NODE_ITEM], row[NODE_VALUE]);
    }
  }
  map_destroy(&rows);
  vec_destroy(&nodes);
}

static void walk_hash_table(Reader *reader, const char *hash) {
  Value table = get(reader, reader->layout->root);
  ValueList buckets;
  for (size_t at = 0;
       wants_more(reader) && (buckets = array_read(reader->target, table, at, chunk_size(reader, at))).count;
       at += buckets.count)
    add_buckets(reader, buckets, array_length(reader->target, table), at, hash);
}

static void read_hash_table(Reader *reader) { walk_hash_table(reader, NULL); }

static void read_concurrent_hash_table(Reader *reader) {
  ValueList cells = array_read(reader->target, get(reader, "counterCells"), 0, SIZE_MAX);
  vec_each (cell, &cells) reader->size += object_get(reader->target, *cell, "value").integer;
  walk_hash_table(reader, "hash");
}

static void walk_tree(Reader *reader, Value node, int height) {
  if (!value_is_object(node) || height > MAX_TREE_HEIGHT || !wants_more(reader)) return;
  Target *target = reader->target;
  Value children[] = {object_get(target, node, "left"), object_get(target, node, "right")};
  objects_prefetch(target, children, COUNT_OF(children));
  walk_tree(reader, children[0], height + 1);
  add_entry(reader, object_get(target, node, "key"), object_get(target, node, "value"));
  walk_tree(reader, children[1], height + 1);
}

static void read_tree(Reader *reader) { walk_tree(reader, get(reader, reader->layout->root), 0); }

static void read_enum_map(Reader *reader) {
  ValueList keys = array_read(reader->target, get(reader, "keyUniverse"), 0, SIZE_MAX);
  ValueList values = array_read(reader->target, get(reader, "vals"), 0, SIZE_MAX);
  for (size_t i = 0; i < MIN(keys.count, values.count); i++) {
    Type *type = object_type(reader->target, values.items[i]);
    bool stands_for_null = type && text_starts_with(type->name, "java.util.EnumMap$");
    if (type) add_entry(reader, keys.items[i], stands_for_null ? value_object(0) : values.items[i]);
  }
}

static void read_enum_set(Reader *reader) {
  ValueList universe = array_read(reader->target, get(reader, "universe"), 0, SIZE_MAX);
  Value bits = get(reader, "elements");
  ValueList words =
      value_is_reference(bits) ? array_read(reader->target, bits, 0, SIZE_MAX) : (ValueList){&bits, 1};
  reader->size = 0;
  for (size_t i = 0; i < MIN(universe.count, words.count * 64); i++) {
    if (!(value_bits(words.items[i / 64]) >> i % 64 & 1)) continue;
    add(reader, universe.items[i]);
    reader->size++;
  }
}

#define LIST_OF(name, ...) \
  { name, CONTENTS_LIST, .read = __VA_ARGS__ }
#define SET_OF(name, ...) \
  { name, CONTENTS_SET, .read = __VA_ARGS__ }
#define MAP_OF(name, ...) \
  { name, CONTENTS_MAP, .read = __VA_ARGS__ }
#define WRAPS(name, field, part) \
  { name, .root = field, .view = part }

// clang-format off
static const Layout ARRAY_LAYOUT = LIST_OF("", read_array);
static const Layout LAYOUTS[] = {
    LIST_OF("ArrayList",                             read_array, "elementData", "size"),
    LIST_OF("ArrayList$SubList",                     read_array, "root.elementData", "size", "offset"),
    LIST_OF("Vector",                                read_array, "elementData", "elementCount"),
    LIST_OF("Arrays$ArrayList",                      read_array, "a"),
    LIST_OF("PriorityQueue",                         read_array, "queue", "size"),
    LIST_OF("ImmutableCollections$ListN",            read_array, "elements"),
    LIST_OF("concurrent.CopyOnWriteArrayList",       read_array, "array"),
    LIST_OF("concurrent.PriorityBlockingQueue",      read_array, "queue", "size"),
    LIST_OF("concurrent.atomic.AtomicIntegerArray",  read_array, "array"),
    LIST_OF("concurrent.atomic.AtomicLongArray",     read_array, "array"),
    LIST_OF("concurrent.atomic.AtomicReferenceArray",read_array, "array"),
    LIST_OF("ArrayDeque",                            read_ring, "elements", NULL, "head", NULL, "tail"),
    LIST_OF("concurrent.ArrayBlockingQueue",         read_ring, "items", "count", "takeIndex"),
    LIST_OF("LinkedList",                            read_chain, "first", "size", "item", NULL, "next"),
    LIST_OF("concurrent.LinkedBlockingDeque",        read_chain, "first", "count", "item", NULL, "next"),
    LIST_OF("concurrent.LinkedBlockingQueue",        read_concurrent_chain, "head", "count.value", "item", NULL, "next"),
    LIST_OF("concurrent.ConcurrentLinkedQueue",      read_concurrent_chain, "head", NULL, "item", NULL, "next"),
    LIST_OF("concurrent.ConcurrentLinkedDeque",      read_concurrent_chain, "head", NULL, "item", NULL, "next"),
    LIST_OF("ImmutableCollections$List12",           read_fields, NULL, NULL, "e0", NULL, "e1"),
    LIST_OF("Collections$SingletonList",             read_fields, NULL, NULL, "element"),
    LIST_OF("Collections$EmptyList",                 read_fields),
    SET_OF("ImmutableCollections$Set12",             read_fields, NULL, NULL, "e0", NULL, "e1"),
    SET_OF("ImmutableCollections$SetN",              read_open_table, "elements", "size"),
    SET_OF("Collections$SingletonSet",               read_fields, NULL, NULL, "element"),
    SET_OF("Collections$EmptySet",                   read_fields),
    SET_OF("EnumSet",                                read_enum_set),
    MAP_OF("HashMap",                                read_hash_table, "table", "size", "key", "value", "next"),
    MAP_OF("Hashtable",                              read_hash_table, "table", "count", "key", "value", "next"),
    MAP_OF("WeakHashMap",                            read_hash_table, "table", "size", "referent", "value", "next"),
    MAP_OF("LinkedHashMap",                          read_chain, "head", "size", "key", "value", "after"),
    MAP_OF("TreeMap",                                read_tree, "root", "size"),
    MAP_OF("EnumMap",                                read_enum_map, NULL, "size"),
    MAP_OF("IdentityHashMap",                        read_open_table, "table", "size"),
    MAP_OF("ImmutableCollections$MapN",              read_open_table, "table", "size"),
    MAP_OF("ImmutableCollections$Map1",              read_fields, NULL, NULL, "k0", "v0"),
    MAP_OF("Collections$SingletonMap",               read_fields, NULL, NULL, "k", "v"),
    MAP_OF("Collections$EmptyMap",                   read_fields),
    MAP_OF("concurrent.ConcurrentHashMap",           read_concurrent_hash_table, "table", "baseCount", "key", "val", "next"),
    MAP_OF("concurrent.ConcurrentSkipListMap",       read_concurrent_chain, "head.node", NULL, "key", "val", "next"),
    WRAPS("HashSet",                                 "map", VIEW_KEYS),
    WRAPS("TreeSet",                                 "m", VIEW_KEYS),
    WRAPS("Properties",                              "map", VIEW_ALL),
    WRAPS("HashMap$KeySet",                          "this$0", VIEW_KEYS),
    WRAPS("HashMap$Values",                          "this$0", VIEW_VALUES),
    WRAPS("HashMap$EntrySet",                        "this$0", VIEW_ALL),
    WRAPS("LinkedHashMap$LinkedKeySet",              "this$0", VIEW_KEYS),
    WRAPS("LinkedHashMap$LinkedValues",              "this$0", VIEW_VALUES),
    WRAPS("LinkedHashMap$LinkedEntrySet",            "this$0", VIEW_ALL),
    WRAPS("TreeMap$KeySet",                          "m", VIEW_KEYS),
    WRAPS("TreeMap$Values",                          "this$0", VIEW_VALUES),
    WRAPS("TreeMap$EntrySet",                        "this$0", VIEW_ALL),
    WRAPS("Collections$SetFromMap",                  "m", VIEW_KEYS),
    WRAPS("Collections$UnmodifiableCollection",      "c", VIEW_ALL),
    WRAPS("Collections$SynchronizedCollection",      "c", VIEW_ALL),
    WRAPS("Collections$CheckedCollection",           "c", VIEW_ALL),
    WRAPS("Collections$UnmodifiableMap",             "m", VIEW_ALL),
    WRAPS("Collections$SynchronizedMap",             "m", VIEW_ALL),
    WRAPS("Collections$CheckedMap",                  "m", VIEW_ALL),
    WRAPS("concurrent.ConcurrentHashMap$KeySetView", "map", VIEW_KEYS),
    WRAPS("concurrent.ConcurrentHashMap$ValuesView", "map", VIEW_VALUES),
    WRAPS("concurrent.ConcurrentSkipListSet",        "m", VIEW_KEYS),
    WRAPS("concurrent.CopyOnWriteArraySet",          "al", VIEW_ALL),
    WRAPS("concurrent.DelayQueue",                   "q", VIEW_ALL),
};
// clang-format on

static const Layout *layout_of(Type *type) {
  static const char PACKAGE[] = "java.util.";
  if (type && type_is_array(type)) return &ARRAY_LAYOUT;
  for (; type; type = type_super(type)) {
    if (!text_starts_with(type->name, PACKAGE)) continue;
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++)
      if (text_equals(type->name + strlen(PACKAGE), LAYOUTS[i].class_name)) return &LAYOUTS[i];
  }
  return NULL;
}

static bool unwrap(Reader *reader) {
  for (int depth = 0; depth < MAX_WRAPPERS; depth++) {
    reader->layout = layout_of(object_type(reader->target, reader->object));
    if (!reader->layout || reader->layout->read) return reader->layout;
    if (reader->layout->view != VIEW_ALL) reader->view = reader->layout->view;
    reader->object = get(reader, reader->layout->root);
  }
  return false;
}

bool contents_read(Target *target, Value object, size_t first, size_t limit, Contents *contents) {
  Reader reader = {target, object, .to_skip = first, .to_take = limit, .size = -1};
  if (!unwrap(&reader)) return false;
  if (reader.layout->size) {
    Value size = get(&reader, reader.layout->size);
    if (size.tag != JDWP_TAG_INT && size.tag != JDWP_TAG_LONG) return false; // Another release's layout.
    reader.size = size.integer;
  }
  reader.layout->read(&reader);
  reader.more |= interrupt_pending();
  if (reader.size < 0 && !reader.more)
    reader.size = (int64_t)(first - reader.to_skip + limit - reader.to_take);
  ContentsKind kind = reader.view == VIEW_KEYS     ? CONTENTS_SET
                      : reader.view == VIEW_VALUES ? CONTENTS_LIST
                                                   : reader.layout->kind;
  *contents = (Contents){kind, reader.size, .more = reader.more};
  if (reader.items.count)
    contents->items =
        (ValueList){arena_copy(&target->scratch, reader.items.items, reader.items.count * sizeof(Value)),
                    reader.items.count};
  vec_destroy(&reader.items);
  return true;
}
