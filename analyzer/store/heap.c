#include "analyzer/store/heap.h"

#include "common/text.h"

static void load_summary(Heap *heap) {
  sqlite3_stmt *query = database_prepare(&heap->database, "SELECT name, value FROM summary");
  while (database_step(&heap->database, query)) {
#define X(name)                                    \
  if (text_equals(database_text(query, 0), #name)) \
    heap->summary.name = (uint64_t)sqlite3_column_int64(query, 1);
    SUMMARY_NUMBERS(X)
#undef X
  }
  sqlite3_finalize(query);
}

// See pack_fields in tables.c.
static void unpack_fields(Heap *heap, JavaClass *class, Cell packed) {
  Cursor cursor = cursor_over(arena_strndup(&heap->classes.arena, packed.text, packed.length), packed.length);
  class->static_count = cursor_u32(&cursor);
  class->field_count = cursor_u32(&cursor);
  uint64_t count = (uint64_t) class->static_count + class->field_count;
  if (count > packed.length) count = class->static_count = class->field_count = 0;
  class->statics = arena_array(&heap->classes.arena, Field, count);
  class->fields = class->statics + class->static_count;
  for (Field *field = class->statics; field < class->statics + count; field++) {
    field->type = cursor_u8(&cursor);
    field->offset = cursor_u32(&cursor);
    field->name = (const char *)cursor.at;
    cursor_take(&cursor, strlen(field->name) + 1);
  }
  if (cursor.overrun || cursor_left(&cursor))
    database_fail(&heap->database, "a class's fields are unreadable");
}

static void load_classes(Heap *heap) {
  Classes *classes = &heap->classes;
  sqlite3_stmt *query = database_prepare(
      &heap->database,
      "SELECT name, address, super, loader, object, instance_size, objects, shallow, retained,"
      " unreachable_objects, unreachable_shallow, fields FROM cj_classes ORDER BY number");
  while (database_step(&heap->database, query)) {
    uint64_t numbers[11];
    for (int i = 1; i < (int)COUNT_OF(numbers); i++) numbers[i] = (uint64_t)sqlite3_column_int64(query, i);
    JavaClass *class =
        classes_add(classes, arena_strdup(&classes->arena, database_text(query, 0)), numbers[1]);
    class->super_address = numbers[2];
    class->loader_address = numbers[3];
    class->object = numbers[4];
    class->instance_bytes = numbers[5];
    class->reachable = (Totals){numbers[6], numbers[7], numbers[8]};
    class->unreachable = (Totals){numbers[9], numbers[10], 0};
    unpack_fields(heap, class, database_cell(query, 11));
  }
  sqlite3_finalize(query);
}

bool heap_load(Heap *heap, uint64_t memory_bytes) {
  load_summary(heap);
  load_classes(heap);
  if (heap->classes.all.count !=
      (uint64_t)database_integer(&heap->database, "SELECT value FROM summary WHERE name = 'class_rows'")) {
    database_fail(&heap->database, "classes are missing");
  }
  Error error;
  if (!classes_link(&heap->classes, heap->dump.id_bytes, &error))
    database_fail(&heap->database, error.message);
  columns_open(&heap->columns, &heap->database, memory_bytes / 2);
  heap->object_count = heap->columns.all[COLUMN_ADDRESS].count;
  heap->position_count = heap->columns.all[COLUMN_OBJECT].count;
  if (!heap->object_count || !heap->position_count) database_fail(&heap->database, "columns are missing");
  return !heap->database.failed;
}

void heap_unload(Heap *heap) {
  columns_close(&heap->columns);
  classes_destroy(&heap->classes);
  heap->classes = (Classes){0};
  vec_destroy(&heap->roots);
  map_destroy(&heap->roots_by_object);
  map_destroy(&heap->locals_by_thread);
  map_destroy(&heap->traces);
  map_destroy(&heap->array_indexes);
}

ObjectId heap_find(Heap *heap, uint64_t address) {
  enum { NEAR = 32 };
  // What an object refers to is often next to it.
  uint64_t first = heap->last_found - MIN(heap->last_found, NEAR),
           end = MIN(first + 2 * (uint64_t)NEAR, heap->object_count);
  if (address < heap_address(heap, first) || address > heap_address(heap, end - 1)) {
    first = 0;
    end = heap->object_count;
  }
  for (uint64_t left = end - first; left > 1; left -= left / 2) {
    if (heap_address(heap, first + left / 2) <= address) first += left / 2;
  }
  heap->last_found = first;
  return heap_address(heap, first) == address ? first : NO_OBJECT;
}

ReferrerCursor heap_referrers(Heap *heap, ObjectId target) {
  ReferrerCursor cursor = {column_get(&heap->columns, COLUMN_REFERRER_OFFSET, target),
                           column_get(&heap->columns, COLUMN_REFERRER_OFFSET, target + 1), NO_OBJECT};
  // An object that is not shared has no list, and at most the referrer on its path.
  if (cursor.at >= cursor.end) cursor = (ReferrerCursor){.at = 1, .object = heap_via(heap, target)};
  return cursor;
}

bool heap_next_referrer(Heap *heap, ReferrerCursor *cursor) {
  if (cursor->at > cursor->end) {
    cursor->at = cursor->end;
    return cursor->object != NO_OBJECT;
  }
  for (ObjectId last = cursor->object; cursor->at < cursor->end;) {
    cursor->object = column_get(&heap->columns, COLUMN_REFERRER, cursor->at++);
    if (cursor->object != last) return true;
  }
  return false;
}

InstanceCursor heap_instances(Heap *heap, const JavaClass *class) {
  InstanceCursor cursor = {.class_number = class->number};
  if (!class->reachable.objects) return cursor;
  sqlite3_stmt *query = database_prepare(&heap->database, "SELECT regions FROM cj_classes WHERE number = ?");
  database_bind(query, CELLS(cell_integer(class->number)));
  Cell regions = database_step(&heap->database, query) ? database_cell(query, 0) : cell_null();
  if (regions.length) {
    cursor.regions.count = regions.length / sizeof(uint32_t);
    memcpy(vec_reserve(&cursor.regions, cursor.regions.count + 1), regions.text, regions.length);
  }
  sqlite3_finalize(query);
  return cursor;
}

void instance_cursor_thin(InstanceCursor *cursor, size_t region_count) {
  Numbers *regions = &cursor->regions;
  if (regions->count <= region_count) return;
  for (size_t i = 0; i < region_count; i++)
    regions->items[i] = regions->items[(2 * i + 1) * regions->count / (2 * region_count)];
  regions->count = region_count;
}

bool heap_next_instance(Heap *heap, InstanceCursor *cursor) {
  for (uint64_t position = (uint64_t)cursor->position + 1;;) {
    for (; position < cursor->end; position++) {
      if (column_get(&heap->columns, COLUMN_CLASS, position) != cursor->class_number) continue;
      cursor->position = position;
      return true;
    }
    if (cursor->next_region == cursor->regions.count) return false;
    uint64_t first = (uint64_t)cursor->regions.items[cursor->next_region++] << REGION_BITS;
    position = MAX(first, 1);
    cursor->end = MIN(first + (1 << REGION_BITS), heap->position_count);
  }
}

RootList heap_roots(Heap *heap) {
  if (heap->has_roots) return (RootList){heap->roots.items, heap->roots.count};
  heap->has_roots = true;
  sqlite3_stmt *query = database_prepare(
      &heap->database,
      "SELECT tag, object, thread_object, thread_serial, number, address FROM cj_roots ORDER BY rowid");
  while (database_step(&heap->database, query)) {
    uint64_t numbers[6];
    for (int i = 0; i < (int)COUNT_OF(numbers); i++) numbers[i] = (uint64_t)sqlite3_column_int64(query, i);
    uint8_t tag = hprof_root_kinds[(uint8_t)numbers[0]].description ? numbers[0] : HPROF_ROOT_UNKNOWN;
    vec_push(&heap->roots, (Root){tag, numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]});
  }
  sqlite3_finalize(query);
  vec_each (root, &heap->roots) {
    Map *map = root->thread == NO_OBJECT ? &heap->roots_by_object : &heap->locals_by_thread;
    ObjectId key = root->thread == NO_OBJECT ? root->object : root->thread;
    if (!map_get(map, key) || root->kind == HPROF_ROOT_THREAD_OBJECT) map_put(map, key, root);
  }
  return (RootList){heap->roots.items, heap->roots.count};
}

const Root *heap_root_of(Heap *heap, ObjectId object) {
  heap_roots(heap);
  return map_get(&heap->roots_by_object, object);
}

RootList heap_locals(Heap *heap, ObjectId thread) {
  RootList all = heap_roots(heap), locals = {map_get(&heap->locals_by_thread, thread), 0};
  while (locals.items && locals.items + locals.count < all.items + all.count &&
         locals.items[locals.count].thread == thread) {
    locals.count++;
  }
  return locals;
}

StackTrace heap_trace(Heap *heap, uint32_t serial) {
  StackTrace *trace = map_get(&heap->traces, serial);
  if (trace) return *trace;
  Arena *arena = &heap->arena;
  sqlite3_stmt *query = database_prepare(
      &heap->database, "SELECT class, method, file, line FROM trace_frames WHERE trace = ? ORDER BY depth");
  database_bind(query, CELLS(cell_integer(serial)));
  VEC(StackFrame) frames = {0};
  while (database_step(&heap->database, query)) {
    const char *file = database_text(query, 2);
    vec_push(&frames, (StackFrame){arena_strdup(arena, database_text(query, 0)),
                                   arena_strdup(arena, database_text(query, 1)),
                                   *file ? arena_strdup(arena, file) : NULL, sqlite3_column_int(query, 3)});
  }
  sqlite3_finalize(query);
  trace = arena_new(arena, StackTrace);
  *trace = (StackTrace){arena_copy(arena, frames.items, frames.count * sizeof(StackFrame)), frames.count};
  vec_destroy(&frames);
  map_put(&heap->traces, serial, trace);
  return *trace;
}
