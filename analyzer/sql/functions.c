#include "analyzer/sql/catalog.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/contents.h"
#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"

#define SQL_FUNCTION(name)                                                                        \
  static Cell name(Analysis *analysis UNUSED, const Object *object, const Cell *arguments UNUSED, \
                   Arena *arena UNUSED)

// Takes a name, names joined by dots, or an array's index.
SQL_FUNCTION(sql_field) {
  Heap *heap = analysis->heap;
  if (arguments[1].kind == CELL_INTEGER)
    return cell_of_value(object_element(heap, object, (uint64_t)arguments[1].integer));
  if (arguments[1].kind != CELL_TEXT) return cell_null();
  Object holder = *object;
  const char *name = arguments[1].text;
  for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
    holder = object_follow(heap, &holder, arena_strndup(arena, name, (size_t)(dot - name)));
  }
  return cell_of_value(*name == '[' ? object_element(heap, &holder, strtoull(name + 1, NULL, 10))
                                    : object_field(heap, &holder, name));
}

SQL_FUNCTION(sql_string) {
  Buffer text = {0};
  if (string_append(analysis->heap, object, SIZE_MAX, &text) < 0) return cell_null();
  Cell cell = {CELL_TEXT, .text = arena_strndup(arena, text.data, text.length), .length = text.length};
  buffer_destroy(&text);
  return cell;
}

SQL_FUNCTION(sql_bytes) {
  return cell_if(object->kind == OBJECT_ARRAY && object->element_type != HPROF_OBJECT && object->data,
                 cell_blob(object->data, object->data_bytes));
}

SQL_FUNCTION(sql_unbox) { return cell_of_value(box_value(analysis->heap, object)); }
SQL_FUNCTION(sql_preview) { return cell_text(object_preview(analysis, object, arena)); }
SQL_FUNCTION(sql_class_of) { return cell_text(object->class->name); }

SQL_FUNCTION(sql_instance_of) {
  return cell_if(arguments[1].kind == CELL_TEXT,
                 cell_integer(arguments[1].text && class_extends(object->class, arguments[1].text)));
}

SQL_FUNCTION(sql_size) {
  Collection collection;
  if (object->kind == OBJECT_ARRAY) return cell_count(object->length);
  if (collection_open(analysis, object, &collection))
    return cell_count(collection_size(analysis, &collection));
  Buffer nothing = {0};
  int64_t length = string_append(analysis->heap, object, 0, &nothing);
  buffer_destroy(&nothing);
  return cell_if(length >= 0, cell_count(length));
}

SQL_FUNCTION(sql_held_by) {
  return heap_position(analysis->heap, object->id) ? cell_text(owner_of(analysis, object->id)->label)
                                                   : cell_null();
}

SQL_FUNCTION(sql_allocated_at) {
  StackTrace trace = allocation_trace(analysis->heap, heap_position(analysis->heap, object->id));
  return trace.count ? cell_text(own_frame_text(arena, trace)) : cell_null();
}

const SqlFunction sql_functions[] = {
    {"field", 2, sql_field},
    {"string", 1, sql_string},
    {"bytes", 1, sql_bytes},
    {"unbox", 1, sql_unbox},
    {"preview", 1, sql_preview},
    {"class_of", 1, sql_class_of},
    {"instance_of", 2, sql_instance_of},
    {"size", 1, sql_size},
    {"held_by", 1, sql_held_by},
    {"allocated_at", 1, sql_allocated_at},
};

const size_t sql_function_count = COUNT_OF(sql_functions);
