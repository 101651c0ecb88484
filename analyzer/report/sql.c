#include "analyzer/report/views.h"

#include "analyzer/sql/binding.h"
#include "analyzer/store/seal.h"

enum { STEPS_BETWEEN_CHECKS = 10000 };

// A user's SQL has a connection of its own, so that nothing it does can disturb the heap's.
static sqlite3 *connection_for(Analysis *analysis, Error *error) {
  Database *database = &analysis->queries;
  if (database->handle) return database->handle;
  if (database_open_to_read(database, heap_database_path(analysis->heap))) {
    seal_check_reads(database->handle, "main", &analysis->heap->database);
    if (sql_bind(database->handle, analysis) == SQLITE_OK) return database->handle;
  }
  error_set(error, "cannot open %s: %s", heap_database_path(analysis->heap),
            sqlite3_errmsg(database->handle));
  database_close(database);
  return NULL;
}

// The server takes queries from a browser, where they must not reach other files.
static int refuse_other_files(void *context UNUSED, int action, const char *a UNUSED, const char *b UNUSED,
                              const char *c UNUSED, const char *d UNUSED) {
  return action == SQLITE_ATTACH || action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

static bool names_addresses(const char *column) {
  static const char *const names[] = {"address", "dominator", "source", "target", "element",
                                      "key",     "value",     "thread", "loader", "super"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(column, names[i]) == 0) return true;
  }
  return false;
}

static bool show_rows(Page *page, sqlite3_stmt *statement) {
  int count = sqlite3_column_count(statement), status = sqlite3_step(statement);
  if (!count || (status != SQLITE_ROW && status != SQLITE_DONE)) return status == SQLITE_DONE;
  output_table(page->out, "rows", NULL, TABLE_VERBATIM, "");
  for (int i = 0; i < count; i++) output_add_column(page->out, sqlite3_column_name(statement, i));
  Cell *cells = arena_array(&page->arena, Cell, count);
  size_t limit = page_limit(page, SIZE_MAX, SIZE_MAX);
  for (; status == SQLITE_ROW && limit && !ferror(page->out->file);
       status = sqlite3_step(statement), limit--) {
    for (int i = 0; i < count; i++) {
      cells[i] = database_cell(statement, i);
      bool is_address = page->out->links && cells[i].kind == CELL_INTEGER && cells[i].integer > UINT16_MAX &&
                        names_addresses(sqlite3_column_name(statement, i));
      if (is_address && heap_find(page->analysis->heap, (uint64_t)cells[i].integer) != NO_OBJECT)
        cells[i].kind = CELL_ADDRESS;
    }
    output_cells(page->out, cells, (size_t)count);
  }
  if (status == SQLITE_ROW && !limit) output_warning(page->out, "There are more rows than the limit.");
  return status == SQLITE_ROW || status == SQLITE_DONE;
}

bool view_sql(Page *page) {
  sqlite3 *connection = connection_for(page->analysis, page->error);
  if (!connection) return false;
  sqlite3_progress_handler(connection, STEPS_BETWEEN_CHECKS, page->interrupted, NULL);
  sqlite3_set_authorizer(connection, page->out->format == FORMAT_HTML ? refuse_other_files : NULL, NULL);
  bool ok = true;
  for (const char *rest = page->query.target; ok && *rest;) {
    sqlite3_stmt *statement = NULL;
    ok = sqlite3_prepare_v2(connection, rest, -1, &statement, &rest) == SQLITE_OK &&
         (!statement || show_rows(page, statement));
    if (!ok) error_set(page->error, "SQL: %s", sqlite3_errmsg(connection));
    sqlite3_finalize(statement);
  }
  return ok;
}
