#include "analyzer/store/database.h"

#include "analyzer/store/seal.h"

#include <fcntl.h>
#include <unistd.h>

void database_fail(Database *database, const char *problem) {
  if (!database->failed) error_set(&database->error, "%s", problem);
  database->failed = true;
}

static bool check(Database *database, int status) {
  if (status == SQLITE_OK) return !database->failed;
  int system_error = status == SQLITE_IOERR ? sqlite3_system_errno(database->handle) : 0;
  database_fail(database, system_error ? strerror(system_error) : sqlite3_errmsg(database->handle));
  return false;
}

static bool open_with(Database *database, const char *path, int flags) {
  *database = (Database){0};
  return check(database, sqlite3_open_v2(path, &database->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
}

bool database_create(Database *database, const char *path, bool sealed) {
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); // SQLite would let others read it.
  if (fd < 0) {
    *database = (Database){.failed = true};
    return error_set_errno(&database->error, "cannot create it");
  }
  close(fd);
  if (!open_with(database, path, SQLITE_OPEN_READWRITE)) return false;
  _Static_assert(SEALED_PAGE_BYTES == 32768, "the page size is in the SQL below");
  database_execute(database, "PRAGMA page_size = 32768");
  if (sealed) seal_new_database(database);
  return database_execute(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                    "PRAGMA locking_mode = EXCLUSIVE; BEGIN");
}

bool database_open_to_read(Database *database, const char *path) {
  return open_with(database, path, SQLITE_OPEN_READONLY);
}

bool database_close(Database *database) {
  map_each (entry, &database->kept) sqlite3_finalize(entry->value);
  map_destroy(&database->kept);
  if (database->handle && !sqlite3_get_autocommit(database->handle)) database_execute(database, "COMMIT");
  sqlite3_close_v2(database->handle);
  database->handle = NULL;
  return !database->failed;
}

bool database_execute(Database *database, const char *sql) {
  return !database->failed && check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

sqlite3_stmt *database_prepare(Database *database, const char *sql) {
  sqlite3_stmt *statement = NULL;
  if (!database->failed) check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL));
  return statement;
}

sqlite3_stmt *database_ask(Database *database, const char *sql, const Cell *cells, size_t count) {
  sqlite3_stmt *statement = map_get(&database->kept, (uintptr_t)sql);
  if (!statement && (statement = database_prepare(database, sql)))
    map_put(&database->kept, (uintptr_t)sql, statement);
  database_bind(statement, cells, count);
  return statement;
}

void database_bind(sqlite3_stmt *statement, const Cell *cells, size_t count) {
  if (!statement) return;
  sqlite3_reset(statement);
  for (int i = 1; i <= (int)count; i++, cells++) {
    switch (cells->kind) {
    case CELL_NULL: sqlite3_bind_null(statement, i); break;
    case CELL_TEXT: sqlite3_bind_text(statement, i, cells->text, (int)cells->length, SQLITE_STATIC); break;
    case CELL_BLOB: sqlite3_bind_blob(statement, i, cells->text, (int)cells->length, SQLITE_STATIC); break;
    case CELL_REAL:
    case CELL_SHARE: sqlite3_bind_double(statement, i, cells->real); break;
    default: sqlite3_bind_int64(statement, i, cells->integer);
    }
  }
}

bool database_step(Database *database, sqlite3_stmt *statement) {
  if (database->failed) return false;
  int status = sqlite3_step(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE) check(database, status);
  return status == SQLITE_ROW;
}

int64_t database_integer(Database *database, const char *sql) {
  sqlite3_stmt *query = database_prepare(database, sql);
  int64_t value = database_step(database, query) ? sqlite3_column_int64(query, 0) : 0;
  sqlite3_finalize(query);
  return value;
}

Cell database_cell(sqlite3_stmt *statement, int column) {
  int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return cell_null();
  if (type == SQLITE_INTEGER) return cell_integer(sqlite3_column_int64(statement, column));
  if (type == SQLITE_FLOAT) return cell_real(sqlite3_column_double(statement, column));
  const char *data =
      type == SQLITE_TEXT ? database_text(statement, column) : sqlite3_column_blob(statement, column);
  return (Cell){type == SQLITE_TEXT ? CELL_TEXT : CELL_BLOB, .text = data,
                .length = (size_t)sqlite3_column_bytes(statement, column)};
}

const char *database_text(sqlite3_stmt *statement, int column) {
  const char *text = (const char *)sqlite3_column_text(statement, column);
  return text ? text : "";
}
