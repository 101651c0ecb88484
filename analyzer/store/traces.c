#include "analyzer/store/traces.h"

#include "common/buffer.h"

// HotSpot writes a frame record for every frame of every thread, but most of them say the same.
typedef struct Locations {
  Database *database;
  const Catalog *catalog;
  sqlite3_stmt *insert;
  Map by_content; // To Location.
  Arena arena;
  int64_t count;
} Locations;

typedef struct Location {
  const uint8_t *content;
  int64_t id;
} Location;

static int64_t location_of(Locations *locations, uint64_t frame_id) {
  size_t id_bytes = locations->catalog->file->id_bytes, content_bytes = 3 * id_bytes + 8;
  static const uint8_t unknown[4 * sizeof(uint64_t) + 8];
  const uint8_t *body = map_get(&locations->catalog->frames, frame_id),
                *content = (body ? body : unknown) + id_bytes;
  uint64_t hash = hash_bytes(content, content_bytes);
  Location *location = map_get(&locations->by_content, hash);
  if (location && memcmp(location->content, content, content_bytes) == 0) return location->id;
  location = arena_copy(&locations->arena, &(Location){content, locations->count++}, sizeof *location);
  map_put(&locations->by_content, hash, location);
  StackFrame frame = catalog_frame(locations->catalog, &locations->arena, frame_id);
  database_insert(locations->database, locations->insert, cell_integer(location->id),
                  cell_text(frame.class_name), cell_text(frame.method), cell_text(frame.file),
                  cell_integer(frame.line));
  return location->id;
}

void traces_save(Database *database, const Catalog *catalog) {
  Locations locations = {database, catalog,
                         .insert =
                             database_prepare(database, "INSERT INTO cj_locations VALUES (?, ?, ?, ?, ?)")};
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_traces VALUES (?, ?)");
  size_t id_bytes = catalog->file->id_bytes;
  Buffer list = {0};
  map_each (entry, &catalog->traces) {
    const uint8_t *ids;
    uint32_t count = catalog_trace(catalog, entry->key, &ids);
    list.length = 0;
    for (size_t i = 0; i < count; i++) {
      long long id = location_of(&locations, hprof_load_id(ids + i * id_bytes, id_bytes));
      buffer_printf(&list, "%s%lld%s", i ? "" : "[", id, i + 1 < count ? "," : "]");
    }
    if (count) database_insert(database, insert, cell_integer(entry->key), cell_text(buffer_text(&list)));
  }
  buffer_destroy(&list);
  sqlite3_finalize(insert);
  sqlite3_finalize(locations.insert);
  map_destroy(&locations.by_content);
  arena_destroy(&locations.arena);
}

static StackFrame read_location(Heap *heap, uint64_t id) {
  StackFrame *frame = map_get(&heap->locations, id);
  if (frame) return *frame;
  Arena *arena = &heap->arena;
  sqlite3_stmt *query =
      database_ask(&heap->database, "SELECT class, method, file, line FROM cj_locations WHERE id = ?",
                   CELLS(cell_integer(id)));
  if (!database_step(&heap->database, query)) return (StackFrame){UNKNOWN_CLASS_NAME, .method = ""};
  const char *file = database_text(query, 2);
  map_put(&heap->locations, id, frame = arena_new(arena, StackFrame));
  return *frame = (StackFrame){arena_strdup(arena, database_text(query, 0)),
                               arena_strdup(arena, database_text(query, 1)),
                               *file ? arena_strdup(arena, file) : NULL, sqlite3_column_int(query, 3)};
}

static StackTrace read_trace(Heap *heap, uint32_t serial) {
  sqlite3_stmt *query = database_ask(&heap->database, "SELECT locations FROM cj_traces WHERE serial = ?",
                                     CELLS(cell_integer(serial)));
  if (!database_step(&heap->database, query)) return (StackTrace){0};
  char *list = (char *)database_text(query, 0);
  uint32_t count = 1;
  for (const char *at = list; *at; at++) count += *at == ',';
  StackFrame *frames = arena_array(&heap->arena, StackFrame, count);
  for (uint32_t i = 0; i < count; i++) frames[i] = read_location(heap, strtoull(list + 1, &list, 10));
  uint32_t *own_frames = arena_array(&heap->arena, uint32_t, count);
  for (uint32_t i = count, own = count; i-- > 0;) {
    if (!class_name_is_library(frames[i].class_name)) own = i;
    own_frames[i] = own < count ? own : i;
  }
  return (StackTrace){frames, count, own_frames};
}

StackTrace heap_trace(Heap *heap, uint32_t serial) {
  StackTrace *trace = map_get(&heap->traces, serial);
  if (trace) return *trace;
  map_put(&heap->traces, serial, trace = arena_new(&heap->arena, StackTrace));
  return *trace = read_trace(heap, serial);
}
