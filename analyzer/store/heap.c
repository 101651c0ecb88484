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
  Error error;
  if (!classes_link(&heap->classes, heap->dump.id_bytes, &error))
    database_fail(&heap->database, error.message);
  heap->memory_bytes = memory_bytes;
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
  heap->root_queries = 0;
  map_destroy(&heap->roots);
  map_destroy(&heap->locals);
  map_destroy(&heap->locations);
  map_destroy(&heap->traces);
  map_destroy(&heap->array_indexes);
}

// The last of the column's rising values from `first` to before `end` that is at most `value`; or `first`.
static uint64_t search_column(Heap *heap, ColumnId id, uint64_t first, uint64_t end, uint64_t value) {
  for (uint64_t left = end - first; left > 1; left -= left / 2) {
    if (column_get(&heap->columns, id, first + left / 2) <= value) first += left / 2;
  }
  return first;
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
  heap->last_found = search_column(heap, COLUMN_ADDRESS, first, end, address);
  return heap_address(heap, heap->last_found) == address ? heap->last_found : NO_OBJECT;
}

Shortcut heap_shortcut(Heap *heap, ObjectId object, ShortcutKind kind) {
  uint64_t index = search_column(heap, COLUMN_LANDMARK, 0, heap->columns.all[COLUMN_LANDMARK].count, object);
  if (column_get(&heap->columns, COLUMN_LANDMARK, index) != object) return (Shortcut){0};
  uint64_t stored = column_get(&heap->columns, COLUMN_SHORTCUT, index * SHORTCUT_KIND_COUNT + kind);
  return (Shortcut){(ObjectId)stored, stored >> 32};
}

ObjectId heap_climb(Heap *heap, ObjectId object, uint64_t steps, ShortcutKind kind) {
  enum { SHORT_CLIMB = 32 };
  Shortcut shortcut = steps > SHORT_CLIMB ? heap_shortcut(heap, object, kind) : (Shortcut){0};
  return shortcut.steps ? shortcut.to : heap_via(heap, object);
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
