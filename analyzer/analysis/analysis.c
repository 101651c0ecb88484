#include "analyzer/analysis/analysis.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/owners.h"
#include "analyzer/analysis/suspects.h"
#include "analyzer/analysis/threads.h"

static void attach(Analysis *analysis, Heap *heap) {
  if (analysis->heap) return;
  analysis->heap = heap;
  enum { COLUMN_BYTES_PER_OBJECT = 8, ARRAY_BYTES_PER_OBJECT = 12 };
  uint64_t count = heap->object_count,
           column_bytes = MIN(count * COLUMN_BYTES_PER_OBJECT, heap->columns.budget_bytes);
  scratch_init(&analysis->scratch, heap->folder, heap->memory_bytes);
  scratch_expect(&analysis->scratch, column_bytes + count * ARRAY_BYTES_PER_OBJECT);
}

static void save_threads(Analysis *analysis, Database *database) {
  database_execute(
      database,
      "CREATE TABLE threads (address INTEGER, name TEXT, class TEXT, state TEXT, daemon INTEGER,"
      " out_of_memory INTEGER, retained INTEGER, trace INTEGER);"
      "CREATE VIEW frames AS SELECT address AS thread, depth, trace_frames.class, method, file, line"
      " FROM threads CROSS JOIN trace_frames USING (trace)");
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  const Threads *threads = threads_of(analysis);
  for (const JavaThread *thread = threads->items; thread < threads->items + threads->count; thread++) {
    database_insert(database, insert, cell_address(thread->object.address), cell_text(thread->name),
                    cell_text(thread->object.class->name), cell_text(thread->state),
                    cell_integer(thread->daemon), cell_integer(thread == threads->out_of_memory),
                    cell_bytes(thread->retained_bytes), cell_integer(thread->trace_serial));
  }
  sqlite3_finalize(insert);
}

static void save_suspects(Analysis *analysis, Database *database) {
  database_execute(
      database, "CREATE TABLE suspects (number INTEGER PRIMARY KEY, kind TEXT, address INTEGER, class TEXT,"
                " members INTEGER, retained INTEGER, share REAL, held_by TEXT);"
                "CREATE TABLE allocated_at (suspect INTEGER, share REAL, samples INTEGER, site TEXT,"
                " trace INTEGER)");
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO suspects VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  sqlite3_stmt *insert_site = database_prepare(database, "INSERT INTO allocated_at VALUES (?, ?, ?, ?, ?)");
  const Suspects *suspects = suspects_of(analysis);
  for (size_t i = 0; i < suspects->count; i++) {
    const Suspect *suspect = &suspects->items[i];
    database_insert(database, insert, cell_integer(i + 1), cell_text(suspect_kind_name(suspect->kind)),
                    cell_address(suspect->point.address), cell_text(suspect->point.class->name),
                    cell_count(suspect->members), cell_bytes(suspect->retained_bytes),
                    cell_share(suspect->share), cell_text(suspect->owner->label));
    const Contents *contents = &suspect->contents;
    for (const Site *site = contents->sites; site < contents->sites + contents->site_count; site++) {
      database_insert(database, insert_site, cell_integer(i + 1), cell_share(site->share),
                      cell_count(site->samples), cell_text(own_frame_text(&analysis->arena, site->trace)),
                      cell_integer(site->trace_serial));
    }
  }
  sqlite3_finalize(insert);
  sqlite3_finalize(insert_site);
}

static void complete_database(Heap *heap, void *analysis) {
  attach(analysis, heap);
  collections_save_sizes(analysis);
  save_threads(analysis, &heap->database);
  save_suspects(analysis, &heap->database);
}

Analysis *analysis_open(const HeapOptions *options, Error *error) {
  Analysis *analysis = xcalloc(1, sizeof *analysis);
  HeapOptions completing = *options;
  completing.complete = complete_database;
  completing.context = analysis;
  Heap *heap = heap_open(&completing, error);
  if (heap) {
    attach(analysis, heap);
    return analysis;
  }
  analysis->heap = NULL;
  analysis_close(analysis);
  return NULL;
}

void analysis_close(Analysis *analysis) {
  if (!analysis) return;
  database_close(&analysis->queries);
  owners_destroy(analysis);
  if (analysis->scratch.folder) scratch_destroy(&analysis->scratch);
  heap_close(analysis->heap);
  arena_destroy(&analysis->arena);
  free(analysis);
}

void *analysis_array(Analysis *analysis, uint64_t count, size_t item_bytes) {
  void *array = scratch_alloc(&analysis->scratch, count * item_bytes);
  return array ? array
               : arena_alloc(&analysis->arena, count * item_bytes); // With a full disk, memory must do.
}
