#include "analyzer/sql/binding.h"

#include "analyzer/sql/catalog.h"

// In an extension, this sends each call to the SQLite that loaded it. Elsewhere SQLITE_CORE makes it do
// nothing.
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

enum { MAX_ARGUMENTS = 2 };
// A plan is one more than the index of its lookup, or 0, and perhaps this bit.
enum { RANKED_PLAN = 0x100 };

// What SQLite hands back with each call.
typedef struct Binding {
  Analysis *analysis;
  const VirtualTable *table;
  const SqlFunction *function;
} Binding;

typedef struct BoundTable {
  sqlite3_vtab base;
  Binding binding;
} BoundTable;

typedef struct BoundCursor {
  sqlite3_vtab_cursor base;
  const VirtualTable *table;
  Scan scan;
  bool has_row;
} BoundCursor;

static Cell cell_of_argument(sqlite3_value *value, Arena *arena) {
  switch (sqlite3_value_type(value)) {
  case SQLITE_INTEGER: return cell_integer(sqlite3_value_int64(value));
  case SQLITE_FLOAT: return cell_real(sqlite3_value_double(value));
  case SQLITE_TEXT: return cell_text(arena_strdup(arena, (const char *)sqlite3_value_text(value)));
  default: return cell_null();
  }
}

static void set_result(sqlite3_context *context, const Analysis *analysis, Cell cell) {
  if (analysis->heap->database.failed) {
    sqlite3_result_error(context, analysis->heap->database.error.message, -1);
    return;
  }
  switch (cell.kind) {
  case CELL_NULL: break;
  case CELL_TEXT:
    sqlite3_result_text64(context, cell.text, cell.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    break;
  case CELL_BLOB: sqlite3_result_blob64(context, cell.text, cell.length, SQLITE_STATIC); break;
  case CELL_REAL: sqlite3_result_double(context, cell.real); break;
  default: sqlite3_result_int64(context, cell.integer);
  }
}

static int table_connect(sqlite3 *connection, void *context, int count UNUSED,
                         const char *const *arguments UNUSED, sqlite3_vtab **result, char **message UNUSED) {
  const Binding *binding = context;
  char *declaration = xasprintf("CREATE TABLE x (%s)", binding->table->schema);
  int status = sqlite3_declare_vtab(connection, declaration);
  free(declaration);
  if (status != SQLITE_OK) return status;
  BoundTable *table = xcalloc(1, sizeof *table);
  table->binding = *binding;
  *result = &table->base;
  return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table) {
  free(table);
  return SQLITE_OK;
}

static bool serves(const Lookup *lookup, sqlite3_index_info *info, int index) {
  if (info->aConstraint[index].iColumn != lookup->column) return false;
  switch (info->aConstraint[index].op) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
    return lookup->comparison == EQUALS &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") == 0;
  case SQLITE_INDEX_CONSTRAINT_ISNULL: return lookup->comparison == IS_NULL;
  case SQLITE_INDEX_CONSTRAINT_GT:
  case SQLITE_INDEX_CONSTRAINT_GE: return lookup->comparison == EXCEEDS;
  case SQLITE_INDEX_CONSTRAINT_LIKE: return lookup->comparison == RESEMBLES_LIKE;
  case SQLITE_INDEX_CONSTRAINT_GLOB: return lookup->comparison == RESEMBLES_GLOB;
  default: return false;
  }
}

static const Lookup *choose_lookup(const VirtualTable *table, sqlite3_index_info *info) {
  info->estimatedRows = 1e7;
  info->estimatedCost = 1e7;
  for (const Lookup *lookup = table->lookups; lookup < table->lookups + table->lookup_count; lookup++) {
    for (int i = 0; i < info->nConstraint; i++) {
      if (!info->aConstraint[i].usable || !serves(lookup, info, i)) continue;
      info->idxNum = 1 + (int)(lookup - table->lookups);
      info->aConstraintUsage[i].argvIndex = 1;
      info->aConstraintUsage[i].omit = table->is_function;
      info->estimatedRows = (sqlite3_int64)lookup->expected_rows;
      info->estimatedCost = lookup->expected_rows;
      return lookup;
    }
  }
  return NULL;
}

static int table_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  const VirtualTable *table = ((BoundTable *)base)->binding.table;
  const Lookup *lookup = choose_lookup(table, info);
  info->orderByConsumed = table->ranked_column && (!lookup || lookup->can_rank) && info->nOrderBy == 1 &&
                          info->aOrderBy[0].iColumn == table->ranked_column && info->aOrderBy[0].desc;
  if (info->orderByConsumed) info->idxNum |= RANKED_PLAN;
  return table->is_function && !lookup ? SQLITE_CONSTRAINT : SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
  const Binding *binding = &((BoundTable *)base)->binding;
  BoundCursor *cursor = xcalloc(1, sizeof *cursor);
  cursor->table = binding->table;
  cursor->scan.analysis = binding->analysis;
  *result = &cursor->base;
  return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base) {
  scan_reset(&((BoundCursor *)base)->scan);
  free(base);
  return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base) {
  BoundCursor *cursor = (BoundCursor *)base;
  cursor->has_row = cursor->table->next(&cursor->scan);
  return cursor->scan.analysis->heap->database.failed ? SQLITE_CORRUPT_VTAB : SQLITE_OK;
}

static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *text UNUSED, int count,
                        sqlite3_value **arguments) {
  BoundCursor *cursor = (BoundCursor *)base;
  Scan *scan = &cursor->scan;
  scan_reset(scan);
  scan->ranked = plan & RANKED_PLAN;
  plan &= ~RANKED_PLAN;
  if (plan) scan->lookup = &cursor->table->lookups[plan - 1];
  if (count) scan->argument = cell_of_argument(arguments[0], &scan->arena);
  cursor->table->start(scan);
  return cursor_next(base);
}

static int cursor_ended(sqlite3_vtab_cursor *base) { return !((BoundCursor *)base)->has_row; }

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  BoundCursor *cursor = (BoundCursor *)base;
  set_result(context, cursor->scan.analysis, cursor->table->cell(&cursor->scan, column));
  return SQLITE_OK;
}

static int cursor_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *row_id) {
  *row_id = ((BoundCursor *)base)->scan.row_id;
  return SQLITE_OK;
}

static void call_function(sqlite3_context *context, int count, sqlite3_value **values) {
  const Binding *binding = sqlite3_user_data(context);
  Heap *heap = binding->analysis->heap;
  Arena arena = {0};
  Cell arguments[MAX_ARGUMENTS] = {0};
  for (int i = 0; i < count; i++) arguments[i] = cell_of_argument(values[i], &arena);
  Object object = heap_object(heap, object_in_cell(heap, arguments[0]));
  set_result(context, binding->analysis,
             object.kind ? binding->function->call(binding->analysis, &object, arguments, &arena)
                         : cell_null());
  arena_destroy(&arena);
}

int sql_bind(sqlite3 *connection, Analysis *analysis) {
  static const sqlite3_module module = {.xCreate = table_connect,
                                        .xConnect = table_connect,
                                        .xBestIndex = table_plan,
                                        .xDisconnect = table_disconnect,
                                        .xDestroy = table_disconnect,
                                        .xOpen = cursor_open,
                                        .xClose = cursor_close,
                                        .xFilter = cursor_start,
                                        .xNext = cursor_next,
                                        .xEof = cursor_ended,
                                        .xColumn = cursor_column,
                                        .xRowid = cursor_row_id};
  int status = SQLITE_OK;
  for (size_t i = 0; i < virtual_table_count && status == SQLITE_OK; i++) {
    Binding *binding =
        arena_copy(&analysis->arena, &(Binding){analysis, .table = &virtual_tables[i]}, sizeof *binding);
    status = sqlite3_create_module(connection, binding->table->name, &module, binding);
  }
  for (size_t i = 0; i < sql_function_count && status == SQLITE_OK; i++) {
    const SqlFunction *function = &sql_functions[i];
    Binding *binding =
        arena_copy(&analysis->arena, &(Binding){analysis, .function = function}, sizeof *binding);
    status = sqlite3_create_function(connection, function->name, function->argument_count,
                                     SQLITE_UTF8 | SQLITE_DETERMINISTIC, binding, call_function, NULL, NULL);
  }
  return status;
}
