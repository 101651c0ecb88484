#include "analyzer/store/tables.h"

#include "common/buffer.h"

static const char schema[] =
    "CREATE TABLE summary (name TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    "CREATE TABLE cj_columns (name TEXT PRIMARY KEY, length INTEGER) WITHOUT ROWID;"
    "CREATE TABLE cj_chunks (name TEXT, number INTEGER, data BLOB, UNIQUE (name, number));"
    "CREATE TABLE cj_wide_nodes (position INTEGER PRIMARY KEY, children INTEGER, largest BLOB, groups BLOB);"
    "CREATE TABLE cj_classes (number INTEGER PRIMARY KEY, name TEXT, address INTEGER, super INTEGER,"
    " loader INTEGER, object INTEGER, instance_size INTEGER, objects INTEGER, shallow INTEGER,"
    " retained INTEGER, unreachable_objects INTEGER, unreachable_shallow INTEGER, fields BLOB);"
    "CREATE TABLE cj_instances (class INTEGER PRIMARY KEY, largest BLOB, regions BLOB);"
    "CREATE VIEW classes AS SELECT address, name, super, loader, instance_size, objects, shallow, retained,"
    " unreachable_objects, unreachable_shallow FROM cj_classes"
    " WHERE object != 0xffffffff OR objects OR unreachable_objects;"
    "CREATE TABLE packages (name TEXT, objects INTEGER, shallow INTEGER, retained INTEGER);"
    "CREATE TABLE loaders (address INTEGER, objects INTEGER, shallow INTEGER, retained INTEGER);"
    "CREATE TABLE cj_roots (tag INTEGER, object INTEGER, number INTEGER, address INTEGER, thread INTEGER);"
    "CREATE INDEX cj_roots_by_object ON cj_roots (object) WHERE thread IS NULL;"
    "CREATE TABLE cj_root_kinds (tag INTEGER PRIMARY KEY, kind TEXT);"
    "CREATE TABLE cj_stacks (thread INTEGER PRIMARY KEY, first_row INTEGER, row_count INTEGER);"
    "CREATE VIEW roots AS SELECT address, kind, thread,"
    " CASE WHEN thread IS NOT NULL AND number < 0x7fffffff THEN number END AS depth"
    " FROM cj_roots CROSS JOIN cj_root_kinds USING (tag);"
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

static void write_classes(Database *database, const Classes *classes) {
  sqlite3_stmt *insert =
      database_prepare(database, "INSERT INTO cj_classes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Buffer fields = {0};
  vec_each (each, &classes->all) {
    const JavaClass *class = *each;
    pack_fields(&fields, class);
    database_insert(database, insert, cell_integer(class->number), cell_text(class->name),
                    cell_if(class->address, cell_address(class->address)),
                    cell_if(class->super_address, cell_address(class->super_address)),
                    cell_address(class->loader_address), cell_integer(class->object),
                    cell_if(!class->is_array, cell_bytes(class->instance_bytes)),
                    cell_count(class->reachable.objects), cell_bytes(class->reachable.bytes),
                    cell_bytes(class->reachable.retained_bytes), cell_count(class->unreachable.objects),
                    cell_bytes(class->unreachable.bytes), cell_blob(fields.data, fields.length));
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
  write_classes(database, &snapshot->classes);
  write_groups(database, census, BY_PACKAGE, "INSERT INTO packages VALUES (?, ?, ?, ?)");
  write_groups(database, census, BY_LOADER, "INSERT INTO loaders VALUES (?, ?, ?, ?)");
  Summary summary = summarize(snapshot, tree);
#define X(name) tables_write_summary_value(database, #name, cell_integer((int64_t)summary.name));
  SUMMARY_NUMBERS(X)
#undef X
}
