#include "analyzer/store/tables.h"

#include "common/buffer.h"

static const char schema[] =
    "CREATE TABLE summary (name TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    "CREATE TABLE cj_columns (name TEXT PRIMARY KEY, length INTEGER) WITHOUT ROWID;"
    "CREATE TABLE cj_chunks (name TEXT, number INTEGER, checksum INTEGER, data BLOB, UNIQUE (name, number));"
    "CREATE TABLE cj_wide_nodes (position INTEGER PRIMARY KEY, children INTEGER, largest BLOB, groups BLOB);"
    "CREATE TABLE cj_classes (number INTEGER PRIMARY KEY, name TEXT, address INTEGER, super INTEGER,"
    " loader INTEGER, object INTEGER, instance_size INTEGER, objects INTEGER, shallow INTEGER, retained "
    "INTEGER,"
    " unreachable_objects INTEGER, unreachable_shallow INTEGER, fields BLOB, regions BLOB);"
    "CREATE VIEW classes AS SELECT address, name, super, loader, instance_size, objects, shallow, retained,"
    " unreachable_objects, unreachable_shallow FROM cj_classes"
    " WHERE object != 0xffffffff OR objects OR unreachable_objects;"
    "CREATE TABLE packages (name TEXT, objects INTEGER, shallow INTEGER, retained INTEGER);"
    "CREATE TABLE loaders (address INTEGER, objects INTEGER, shallow INTEGER, retained INTEGER);"
    "CREATE TABLE cj_roots (address INTEGER, kind TEXT, thread INTEGER, tag INTEGER, object INTEGER,"
    " thread_object INTEGER, thread_serial INTEGER, number INTEGER);"
    "CREATE VIEW roots AS SELECT address, kind, thread,"
    " CASE WHEN thread IS NOT NULL AND number < 0x7fffffff THEN number END AS depth FROM cj_roots;"
    "CREATE TABLE cj_locations (id INTEGER PRIMARY KEY, class TEXT, method TEXT, file TEXT, line INTEGER);"
    "CREATE TABLE cj_traces (serial INTEGER PRIMARY KEY, locations TEXT);"
    "CREATE VIEW trace_frames AS SELECT serial AS trace, step.key AS depth, class, method, file, line"
    " FROM cj_traces, json_each(locations) AS step CROSS JOIN cj_locations ON cj_locations.id = step.value;";

void tables_create(Database *database) {
  char *marks = xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", DATABASE_APPLICATION_ID,
                          DATABASE_FORMAT);
  database_execute(database, marks);
  free(marks);
  database_execute(database, schema);
}

void tables_write_summary_value(Database *database, const char *name, Cell value) {
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO summary VALUES (?, ?)");
  database_insert(database, insert, cell_text(name), value);
  sqlite3_finalize(insert);
}

static void write_roots(Database *database, const Snapshot *snapshot) {
  Map threads = {0};
  vec_each (root, &snapshot->roots) {
    if (root->kind == HPROF_ROOT_THREAD_OBJECT) map_put(&threads, root->object, root);
  }
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_roots VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  vec_each (root, &snapshot->roots) {
    const Root *thread = map_get(&threads, root->thread);
    database_insert(database, insert, cell_address(root->address),
                    cell_text(hprof_root_kinds[root->kind].description),
                    thread ? cell_address(thread->address) : cell_null(), cell_integer(root->kind),
                    cell_integer(root->object), cell_integer(root->thread), cell_integer(root->thread_serial),
                    cell_integer(root->number));
  }
  sqlite3_finalize(insert);
  map_destroy(&threads);
}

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

static void write_traces(Database *database, const Catalog *catalog) {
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

void tables_write_roots_and_traces(Database *database, const Snapshot *snapshot) {
  write_roots(database, snapshot);
  write_traces(database, &snapshot->catalog);
}

// Every command reads all fields of all classes, and as rows they would take most of its time.
static void pack_fields(Buffer *packed, const JavaClass *class) {
  packed->length = 0;
  buffer_u32(packed, class->static_count);
  buffer_u32(packed, class->field_count);
  for (uint32_t i = 0; i < class->static_count + class->field_count; i++) {
    const Field *field =
        i < class->static_count ? &class->statics[i] : &class->fields[i - class->static_count];
    buffer_u8(packed, field->type);
    buffer_u32(packed, field->offset);
    buffer_append(packed, field->name, strlen(field->name) + 1);
  }
}

static void write_classes(Database *database, const Classes *classes, const Census *census) {
  sqlite3_stmt *insert =
      database_prepare(database, "INSERT INTO cj_classes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Buffer fields = {0};
  vec_each (each, &classes->all) {
    const JavaClass *class = *each;
    const Numbers *regions = &census->regions[class->number];
    pack_fields(&fields, class);
    database_insert(database, insert, cell_integer(class->number), cell_text(class->name),
                    cell_if(class->address, cell_address(class->address)),
                    cell_if(class->super_address, cell_address(class->super_address)),
                    cell_address(class->loader_address), cell_integer(class->object),
                    cell_if(!class->is_array, cell_bytes(class->instance_bytes)),
                    cell_count(class->reachable.objects), cell_bytes(class->reachable.bytes),
                    cell_bytes(class->reachable.retained_bytes), cell_count(class->unreachable.objects),
                    cell_bytes(class->unreachable.bytes), cell_blob(fields.data, fields.length),
                    cell_blob(regions->items, regions->count * sizeof(uint32_t)));
  }
  buffer_destroy(&fields);
  sqlite3_finalize(insert);
}

static void write_groups(Database *database, const Census *census, GroupKind kind, const char *sql) {
  sqlite3_stmt *insert = database_prepare(database, sql);
  vec_each (group, &census->groups[kind]) {
    if (!group->totals.objects) continue;
    database_insert(database, insert,
                    kind == BY_PACKAGE ? cell_text(group->package) : cell_address(group->loader_address),
                    cell_count(group->totals.objects), cell_bytes(group->totals.bytes),
                    cell_bytes(group->totals.retained_bytes));
  }
  sqlite3_finalize(insert);
}

static Summary summarize(const Snapshot *snapshot, const Tree *tree) {
  const Catalog *catalog = &snapshot->catalog;
  Summary summary = {.roots = snapshot->graph.root_count,
                     .truncated = catalog->truncated,
                     .snapshot = catalog->snapshot,
                     .snapshots = catalog->snapshot_count,
                     .time_millis = snapshot->file->time_millis,
                     .file_bytes = snapshot->file->size_bytes,
                     .id_bytes = snapshot->file->id_bytes,
                     .header_bytes = snapshot->file->android ? 8 : snapshot->layout.header_bytes,
                     .reference_bytes = snapshot->layout.reference_bytes,
                     .alignment = snapshot->layout.alignment,
                     .has_allocation_traces = snapshot->has_traces,
                     .sample_bytes = catalog->sample_bytes};
  vec_each (class, &snapshot->classes.all) {
    summary.objects += (*class)->reachable.objects;
    summary.bytes += (*class)->reachable.bytes;
    summary.unreachable_objects += (*class)->unreachable.objects;
    summary.unreachable_bytes += (*class)->unreachable.bytes;
    summary.classes += (*class)->object != NO_OBJECT && tree->positions[(*class)->object];
  }
  return summary;
}

void tables_write_totals(Database *database, const Snapshot *snapshot, const Tree *tree,
                         const Census *census) {
  write_classes(database, &snapshot->classes, census);
  write_groups(database, census, BY_PACKAGE, "INSERT INTO packages VALUES (?, ?, ?, ?)");
  write_groups(database, census, BY_LOADER, "INSERT INTO loaders VALUES (?, ?, ?, ?)");
  Summary summary = summarize(snapshot, tree);
#define X(name) tables_write_summary_value(database, #name, cell_integer((int64_t)summary.name));
  SUMMARY_NUMBERS(X)
#undef X
  tables_write_summary_value(database, "class_rows", cell_count(snapshot->classes.all.count));
}
