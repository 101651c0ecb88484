#include "analyzer/sql/catalog.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/values.h"

void scan_reset(Scan *scan) {
  arena_destroy(&scan->arena);
  vec_destroy(&scan->classes);
  instance_cursor_destroy(&scan->instances);
  vec_destroy(&scan->pairs);
  vec_destroy(&scan->ranking.largest);
  *scan = (Scan){.analysis = scan->analysis, .row_id = -1};
}

ObjectId object_in_cell(Heap *heap, Cell address) {
  if (address.kind == CELL_INTEGER) return heap_find(heap, (uint64_t)address.integer);
  if (address.kind == CELL_REAL && address.real >= 0 && address.real < 0x1p63)
    return heap_find(heap, (uint64_t)address.real);
  if (address.kind != CELL_TEXT || !address.length) return NO_OBJECT;
  char *end;
  uint64_t number = strtoull(address.text, &end, 0);
  return *end ? NO_OBJECT : heap_find(heap, number);
}

Cell cell_of_value(Value value) {
  if (value.type == HPROF_FLOAT || value.type == HPROF_DOUBLE) return cell_real(value_real(value));
  if (value.type == HPROF_OBJECT) return cell_if(value.bits, cell_address(value.bits));
  return cell_if(value.type, cell_integer(value_integer(value)));
}

static Object argument_object(Scan *scan) {
  return heap_object(scan->analysis->heap, object_in_cell(scan->analysis->heap, scan->argument));
}

// objects and retained_set.

enum { OBJECT_ADDRESS, OBJECT_CLASS_NAME, OBJECT_SHALLOW, OBJECT_RETAINED, OBJECT_DOMINATOR, OBJECT_HIDDEN };

static const Lookup object_lookups[] = {{OBJECT_ADDRESS, EQUALS, 1, false},
                                        {OBJECT_DOMINATOR, EQUALS, 10, false},
                                        {OBJECT_CLASS_NAME, EQUALS, 1e4, true},
                                        {OBJECT_DOMINATOR, IS_NULL, 2e4, false},
                                        {OBJECT_CLASS_NAME, RESEMBLES_LIKE, 1e5, true},
                                        {OBJECT_CLASS_NAME, RESEMBLES_GLOB, 1e5, true},
                                        {OBJECT_RETAINED, EXCEEDS, 2e5, true}};
static const Lookup retained_set_lookups[] = {{OBJECT_HIDDEN, EQUALS, 1000, false}};

static bool class_passes(const Scan *scan, const JavaClass *class) {
  const char *pattern = scan->argument.text;
  if (!scan->lookup || scan->lookup->column != OBJECT_CLASS_NAME || scan->argument.kind != CELL_TEXT)
    return true;
  switch (scan->lookup->comparison) {
  case RESEMBLES_LIKE: return sqlite3_strlike(pattern, class->name, 0) == 0;
  case RESEMBLES_GLOB: return sqlite3_strglob(pattern, class->name) == 0;
  default: return strcmp(pattern, class->name) == 0;
  }
}

// Sets `position` to the first row's, or to `end`.
static void start_objects(Scan *scan) {
  Heap *heap = scan->analysis->heap;
  int column = scan->lookup ? scan->lookup->column : -1;
  scan->position = 1;
  scan->end = heap->position_count;
  Cell floor = column == OBJECT_RETAINED ? scan->argument : cell_null();
  if (floor.kind == CELL_INTEGER) scan->floor_bytes = MAX(floor.integer, 0);
  if (floor.kind == CELL_REAL && floor.real > 0) scan->floor_bytes = (uint64_t)MIN(floor.real, 0x1p62);
  if (scan->ranked || column == OBJECT_CLASS_NAME) {
    for (size_t i = heap->classes.all.count; i-- > 0;) {
      const JavaClass *class = heap->classes.all.items[i];
      if (class->reachable.objects && class_passes(scan, class)) vec_push(&scan->classes, class);
    }
    scan->end = 0;
  } else if (scan->lookup && scan->lookup->comparison == EQUALS) {
    Position top = heap_position(heap, object_in_cell(heap, scan->argument));
    scan->position = top + (column == OBJECT_DOMINATOR);
    scan->end = !top ? 0 : column == OBJECT_ADDRESS ? top + 1 : tree_end(heap, top);
  }
}

static bool next_instance(Scan *scan) {
  Heap *heap = scan->analysis->heap;
  while (!heap_next_instance(heap, &scan->instances)) {
    if (!scan->classes.count) return false;
    instance_cursor_destroy(&scan->instances);
    scan->instances = heap_instances(heap, vec_pop(&scan->classes));
  }
  scan->row_id = scan->instances.position;
  return true;
}

// The first few hundred are saved with the classes. A query that reads on has ever longer rankings made.
static bool next_ranked(Scan *scan) {
  enum { GROWTH = 256 };
  Ranking *ranking = &scan->ranking;
  if (scan->next_rank == ranking->limit) {
    vec_destroy(&ranking->largest);
    *ranking = (Ranking){.limit = ranking->limit ? ranking->limit * GROWTH : SAVED_RANKS,
                         .floor = {scan->floor_bytes, 0}};
    vec_each (class, &scan->classes) heap_rank_instances(scan->analysis->heap, *class, ranking);
    ranking_finish(ranking);
  }
  if (scan->next_rank >= ranking->largest.count) return false;
  scan->row_id = (int64_t)ranking->largest.items[scan->next_rank++].position;
  return true;
}

static bool next_object(Scan *scan) {
  Heap *heap = scan->analysis->heap;
  if (scan->ranked) return next_ranked(scan);
  if (!scan->end) return next_instance(scan);
  while (scan->floor_bytes && scan->position < scan->end &&
         tree_retained(heap, scan->position) < scan->floor_bytes) {
    scan->position = tree_end(heap, scan->position);
  }
  if (scan->position >= scan->end) return false;
  scan->row_id = scan->position;
  scan->position = scan->lookup && scan->lookup->column == OBJECT_DOMINATOR ? tree_end(heap, scan->position)
                                                                            : scan->position + 1;
  return true;
}

static Cell object_cell(Scan *scan, int column) {
  Heap *heap = scan->analysis->heap;
  Position position = scan->row_id;
  switch (column) {
  case OBJECT_CLASS_NAME: return cell_text(tree_class(heap, position)->name);
  case OBJECT_SHALLOW: return cell_bytes(tree_shallow(heap, position));
  case OBJECT_RETAINED: return cell_bytes(tree_retained(heap, position));
  case OBJECT_DOMINATOR: position = tree_parent(heap, position); break;
  case OBJECT_HIDDEN: return scan->argument;
  default: break;
  }
  return position ? cell_address(heap_address(heap, tree_object(heap, position))) : cell_null();
}

// refs.

enum { REF_SOURCE, REF_TARGET, REF_FIELD };

static const Lookup ref_lookups[] = {{REF_SOURCE, EQUALS, 3, false}, {REF_TARGET, EQUALS, 4, false}};

static void start_refs(Scan *scan) {
  Heap *heap = scan->analysis->heap;
  Object first = scan->lookup ? argument_object(scan) : heap_object(heap, NO_OBJECT);
  // An object is not listed among its own referrers, so a search by target starts with the target.
  if (!heap_position(heap, first.id)) first = heap_object(heap, NO_OBJECT);
  scan->slots = object_slots(&first);
  scan->target = first.address;
  scan->end = scan->lookup ? 0 : heap->object_count;
  scan->referrers =
      heap_referrers(heap, scan->lookup && scan->lookup->column == REF_TARGET ? first.id : NO_OBJECT);
}

static bool next_source(Scan *scan) {
  Heap *heap = scan->analysis->heap;
  while (scan->position < scan->end && !heap_position(heap, scan->position)) scan->position++;
  ObjectId source = scan->position < scan->end                   ? scan->position++
                    : heap_next_referrer(heap, &scan->referrers) ? scan->referrers.object
                                                                 : NO_OBJECT;
  Object object = heap_object(heap, source);
  scan->slots = object_slots(&object);
  return source != NO_OBJECT;
}

// SQLite merges the rows of `a OR b` by their identifiers, so a reference has the same in every scan.
static uint32_t slot_number(const SlotCursor *cursor) {
  enum { LOCALS = 0x80000000, OTHERS = 0xffffff00 };
  if (cursor->kind == LINK_LOCAL) return LOCALS + cursor->index;
  return cursor->kind > LINK_LOCAL ? OTHERS + cursor->kind : cursor->offset + cursor->index;
}

static bool next_ref(Scan *scan) {
  Heap *heap = scan->analysis->heap;
  bool by_target = scan->lookup && scan->lookup->column == REF_TARGET;
  do {
    while (by_target ? object_next_reference_to(heap, &scan->slots, scan->target, &scan->slot)
                     : object_next_reference(heap, &scan->slots, &scan->slot)) {
      if (scan->slot.kind == LINK_CLASS ||
          (!by_target && heap_find(heap, scan->slot.value.bits) == NO_OBJECT))
        continue;
      scan->row_id = (int64_t)((uint64_t)scan->slots.object.id << 32 | slot_number(&scan->slots));
      return true;
    }
  } while (next_source(scan));
  return false;
}

static Cell ref_cell(Scan *scan, int column) {
  if (column == REF_FIELD) return cell_text(slot_name(&scan->slot, scan->name));
  return cell_address(column == REF_SOURCE ? scan->slots.object.address : scan->slot.value.bits);
}

// fields.

enum { FIELD_NAME, FIELD_TYPE, FIELD_VALUE, FIELD_HIDDEN };

static const Lookup field_lookups[] = {{FIELD_HIDDEN, EQUALS, 8, false}};

static void start_fields(Scan *scan) {
  Object object = argument_object(scan);
  scan->slots = object_slots(&object);
}

static bool next_field(Scan *scan) {
  scan->row_id++;
  return object_next_slot(scan->analysis->heap, &scan->slots, &scan->slot) && scan->slot.kind <= LINK_ELEMENT;
}

static Cell field_cell(Scan *scan, int column) {
  switch (column) {
  case FIELD_NAME: return cell_text(slot_name(&scan->slot, scan->name));
  case FIELD_TYPE: return cell_text(hprof_type_name(scan->slot.value.type));
  case FIELD_VALUE: return cell_of_value(scan->slot.value);
  default: return scan->argument;
  }
}

// elements and entries.

enum { PAIR_KEY, PAIR_VALUE, PAIR_HIDDEN };

static const Lookup pair_lookups[] = {{PAIR_HIDDEN, EQUALS, 20, false}};

static bool add_pair(void *context, uint64_t key, uint64_t value) {
  Scan *scan = context;
  vec_push(&scan->pairs, (Pair){key, value});
  return true;
}

static void start_pairs(Scan *scan, bool of_map) {
  Object object = argument_object(scan);
  Collection collection;
  if (collection_open(scan->analysis, &object, &collection) && (collection.is_map || !of_map)) {
    collection_each(scan->analysis, &collection, add_pair, scan);
  }
}

static void start_elements(Scan *scan) { start_pairs(scan, false); }
static void start_entries(Scan *scan) { start_pairs(scan, true); }
static bool next_pair(Scan *scan) { return (size_t)++scan->row_id < scan->pairs.count; }

static Cell entry_cell(Scan *scan, int column) {
  const Pair *pair = &scan->pairs.items[scan->row_id];
  return column == PAIR_HIDDEN
             ? scan->argument
             : cell_of_value((Value){HPROF_OBJECT, column == PAIR_KEY ? pair->key : pair->value});
}

static Cell element_cell(Scan *scan, int column) {
  return column == PAIR_KEY ? cell_integer(scan->row_id) : entry_cell(scan, column);
}

// root_path.

enum { STEP_DEPTH, STEP_ADDRESS, STEP_CLASS, STEP_VIA, STEP_SKIPPED, STEP_HIDDEN };

static const Lookup path_lookups[] = {{STEP_HIDDEN, EQUALS, 10, false}};

static void start_path(Scan *scan) {
  ObjectId object = argument_object(scan).id;
  if (heap_position(scan->analysis->heap, object)) scan->path = path_to(scan->analysis, object, &scan->arena);
}

static bool next_step(Scan *scan) { return (size_t)++scan->row_id < scan->path.count; }

static Cell step_cell(Scan *scan, int column) {
  const Step *step = &scan->path.steps[scan->row_id];
  switch (column) {
  case STEP_DEPTH: return cell_integer(scan->row_id);
  case STEP_ADDRESS: return cell_address(step->object.address);
  case STEP_CLASS: return cell_text(step->object.class->name);
  case STEP_VIA: return cell_text(step->via);
  case STEP_SKIPPED: return cell_count(step->skipped);
  default: return scan->argument;
  }
}

#define OBJECT_COLUMNS "address INTEGER, class TEXT, shallow INTEGER, retained INTEGER, dominator INTEGER"
#define LOOKUPS(array) array, COUNT_OF(array)

const VirtualTable virtual_tables[] = {
    {"objects", OBJECT_COLUMNS, false, LOOKUPS(object_lookups), start_objects, next_object, object_cell,
     OBJECT_RETAINED},
    {"refs", "source INTEGER, target INTEGER, field TEXT", false, LOOKUPS(ref_lookups), start_refs, next_ref,
     ref_cell, 0},
    {"retained_set", OBJECT_COLUMNS ", top HIDDEN", true, LOOKUPS(retained_set_lookups), start_objects,
     next_object, object_cell, 0},
    {"fields", "name TEXT, type TEXT, value, object HIDDEN", true, LOOKUPS(field_lookups), start_fields,
     next_field, field_cell, 0},
    {"elements", "position INTEGER, element INTEGER, collection HIDDEN", true, LOOKUPS(pair_lookups),
     start_elements, next_pair, element_cell, 0},
    {"entries", "key INTEGER, value INTEGER, map HIDDEN", true, LOOKUPS(pair_lookups), start_entries,
     next_pair, entry_cell, 0},
    {"root_path", "depth INTEGER, address INTEGER, class TEXT, via TEXT, skipped INTEGER, object HIDDEN",
     true, LOOKUPS(path_lookups), start_path, next_step, step_cell, 0},
};

const size_t virtual_table_count = COUNT_OF(virtual_tables);
