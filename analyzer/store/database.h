// A connection to an analysis's SQLite file. The first failure is remembered and later calls do nothing, so
// callers check `failed` once, before they trust what they have read or written.
#pragma once

#include "analyzer/store/cell.h"
#include "common/error.h"
#include "common/map.h"

#include <pthread.h>
#include <sqlite3.h>

enum { DATABASE_APPLICATION_ID = 0x636a6d74, DATABASE_FORMAT = 3 };

typedef struct Database {
  sqlite3 *handle;
  bool failed;
  Error error;
  Map kept; // From the address of a text of SQL to its statement.
} Database;

// Starts the one transaction in which the file is written. There is no journal: a file is either completed or
// thrown away. See seal.h for `sealed`.
bool database_create(Database *database, const char *path, bool sealed);
bool database_open_to_read(Database *database, const char *path);
bool database_close(Database *database);

void database_fail(Database *database, const char *problem);
bool database_execute(Database *database, const char *sql);
// Returns NULL after a failure, which the functions below and sqlite3_finalize accept.
sqlite3_stmt *database_prepare(Database *database, const char *sql);
// For a query that is asked often, whose `sql` is a constant. The statement is reset, and stays the
// database's.
sqlite3_stmt *database_ask(Database *database, const char *sql, const Cell *cells, size_t count);
// Resets the statement and sets its parameters.
void database_bind(sqlite3_stmt *statement, const Cell *cells, size_t count);
// Whether there is another row.
bool database_step(Database *database, sqlite3_stmt *statement);
#define database_insert(database, statement, ...) \
  (database_bind(statement, CELLS(__VA_ARGS__)), (void)database_step(database, statement))

// The first column of the query's first row, or 0.
int64_t database_integer(Database *database, const char *sql);
// Lends a column of the current row.
Cell database_cell(sqlite3_stmt *statement, int column);
// Never NULL.
const char *database_text(sqlite3_stmt *statement, int column);
