// The entry point of the loadable extension, for a connection whose main database is a heap.db.
#include "analyzer/sql/binding.h"

#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT1

static void close_analysis(void *analysis) { analysis_close(analysis); }

static void dump_path(sqlite3_context *context, int count UNUSED, sqlite3_value **arguments UNUSED) {
  const Analysis *analysis = sqlite3_user_data(context);
  sqlite3_result_text(context, analysis->heap->dump_path, -1, SQLITE_STATIC);
}

__attribute__((visibility("default"))) int sqlite3_cjmat_init(sqlite3 *connection, char **message,
                                                              const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  const char *path = sqlite3_db_filename(connection, "main");
  Error error = {"open an analysis's heap.db before loading cjmat"};
  Analysis *analysis = path && strcmp(basename(path), "heap.db") == 0
                           ? analysis_open(&(HeapOptions){.path = path}, &error)
                           : NULL;
  if (!analysis) {
    *message = sqlite3_mprintf("%s", error.message);
    return SQLITE_ERROR;
  }
  // This function also ties the analysis's life to the connection's.
  int status = sqlite3_create_function_v2(connection, "dump_path", 0, SQLITE_UTF8, analysis, dump_path, NULL,
                                          NULL, close_analysis);
  return status == SQLITE_OK ? sql_bind(connection, analysis) : status;
}
