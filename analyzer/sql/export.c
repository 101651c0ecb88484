#include "analyzer/sql/export.h"

#include "analyzer/sql/binding.h"
#include "analyzer/store/folder.h"
#include "analyzer/store/seal.h"

#include <sys/stat.h>

static const char copy_tables[] =
    "CREATE VIRTUAL TABLE temp.all_objects USING objects;"
    "CREATE VIRTUAL TABLE temp.all_refs USING refs;"
    "CREATE TABLE main.objects (address INTEGER PRIMARY KEY, class TEXT, shallow INTEGER, retained INTEGER,"
    " dominator INTEGER);"
    "INSERT INTO main.objects SELECT * FROM all_objects ORDER BY address;"
    "CREATE TABLE main.refs AS SELECT * FROM all_refs;"
    "CREATE TABLE main.summary AS SELECT * FROM analysis.summary WHERE name NOT LIKE '%identity';"
    "CREATE INDEX main.objects_by_class ON objects (class);"
    "CREATE INDEX main.objects_by_dominator ON objects (dominator);"
    "CREATE INDEX main.refs_by_source ON refs (source);"
    "CREATE INDEX main.refs_by_target ON refs (target);";

static const char copy_strings[] = "CREATE TABLE main.strings (address INTEGER PRIMARY KEY, text TEXT);"
                                   "INSERT INTO main.strings SELECT address, string(address) FROM "
                                   "main.objects WHERE class = 'java.lang.String'";

static void copy_all(Database *out, Analysis *analysis, bool values) {
  static const char *const plain_tables[] = {"classes", "packages", "loaders",      "roots",       "threads",
                                             "frames",  "suspects", "allocated_at", "trace_frames"};
  if (sql_bind(out->handle, analysis) != SQLITE_OK) database_fail(out, sqlite3_errmsg(out->handle));
  database_execute(
      out, "COMMIT; PRAGMA main.cache_size = -65536; PRAGMA threads = 4; PRAGMA locking_mode = NORMAL");
  sqlite3_stmt *attach = database_prepare(out, "ATTACH ? AS analysis");
  database_insert(out, attach, cell_text(heap_database_path(analysis->heap)));
  sqlite3_finalize(attach);
  if (!out->failed) seal_check_reads(out->handle, "analysis", &analysis->heap->database);
  database_execute(out, copy_tables);
  for (size_t i = 0; i < COUNT_OF(plain_tables); i++) {
    database_execute(out, arena_printf(&analysis->arena, "CREATE TABLE main.%s AS SELECT * FROM analysis.%s",
                                       plain_tables[i], plain_tables[i]));
  }
  if (values) database_execute(out, copy_strings);
}

bool export_database(Analysis *analysis, const char *path, bool values, Error *error) {
  struct stat info;
  if (lstat(path, &info) == 0) return error_set(error, "%s exists already", path);
  Draft draft = draft_begin(path);
  Database out;
  if (database_create(&out, draft.path, false)) copy_all(&out, analysis, values);
  bool ok = database_close(&out) || error_set(error, "cannot write %s: %s", path, out.error.message);
  return draft_end(&draft, heap_check(analysis->heap, error) && ok, error);
}
