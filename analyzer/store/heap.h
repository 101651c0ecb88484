// An analysed dump, open for questions. Everything computed comes from the database, and values of fields and
// arrays from the dump. No question can fail: a damaged database yields zeros and is remembered, so whoever
// passes answers on calls heap_check first. Not thread-safe.
#pragma once

#include "analyzer/graph/landmarks.h"
#include "analyzer/graph/totals.h"
#include "analyzer/store/column.h"

// The numbers in the table `summary`, under these names.
// clang-format off
#define SUMMARY_NUMBERS(X) \
  X(objects) X(bytes) X(classes) X(roots) X(unreachable_objects) X(unreachable_bytes) X(truncated) \
  X(snapshot) X(snapshots) X(time_millis) X(file_bytes) \
  X(id_bytes) X(header_bytes) X(reference_bytes) X(alignment) \
  X(has_allocation_traces) X(sample_bytes)
// clang-format on

typedef struct Summary {
#define X(name) uint64_t name;
  SUMMARY_NUMBERS(X)
#undef X
} Summary;

typedef struct Heap {
  const char *folder, *dump_path; // `dump_path` is the user's file, even if the dump was unpacked from it.
  bool kept_older_database;       // This run has set one aside, since the user had changed it.
  Database database;
  HprofFile dump;
  Summary summary;
  Classes classes;
  Columns columns;
  uint32_t object_count, position_count;
  ObjectId last_found;
  uint64_t memory_bytes; // What the process may use.

  // Read on first use.
  Arena arena;
  unsigned root_queries;
  Map roots, locals;     // See roots.c,
  Map traces, locations; // traces.c
  Map array_indexes;     // and object.c.
} Heap;

// Reads the summary and the classes. The database and the dump are open.
bool heap_load(Heap *heap, uint64_t memory_bytes);
// Frees what heap_load and later questions made.
void heap_unload(Heap *heap);

static inline uint64_t heap_address(Heap *heap, ObjectId object) {
  return column_get(&heap->columns, COLUMN_ADDRESS, object);
}

// Returns NO_OBJECT if there is none at the address. BOOT_LOADER is at 0.
ObjectId heap_find(Heap *heap, uint64_t address);

// Returns 0 for an unreachable object.
static inline Position heap_position(Heap *heap, ObjectId object) {
  return column_get(&heap->columns, COLUMN_POSITION, object);
}

// The object before this one on its path from the roots, or NO_OBJECT.
static inline ObjectId heap_via(Heap *heap, ObjectId object) {
  return column_get(&heap->columns, COLUMN_VIA, object) - 1;
}

// The weakest edge on that path if it is SOFT or weaker, and else STRONG.
static inline Strength heap_weakness(Heap *heap, ObjectId object) {
  return column_get(&heap->columns, COLUMN_WEAKNESS, object);
}

// Has no steps unless the object is a landmark with such a shortcut.
Shortcut heap_shortcut(Heap *heap, ObjectId object, ShortcutKind kind);
// Like heap_via, for a climb that has made `steps` so far; but on a long one, it may take a shortcut.
ObjectId heap_climb(Heap *heap, ObjectId object, uint64_t steps, ShortcutKind kind);

static inline ObjectId tree_object(Heap *heap, Position position) {
  return column_get(&heap->columns, COLUMN_OBJECT, position);
}

static inline Position tree_parent(Heap *heap, Position position) {
  uint64_t stored = column_get(&heap->columns, COLUMN_PARENT, position);
  return stored ? stored - 1 : heap_position(heap, heap_via(heap, tree_object(heap, position)));
}

// The position after all that this one retains. Its first child, if any, is right after it, and each child's
// end is the next child.
static inline Position tree_end(Heap *heap, Position position) {
  return position + 1 + column_get(&heap->columns, COLUMN_DESCENDANTS, position);
}

static inline const JavaClass *tree_class(Heap *heap, Position position) {
  return heap->classes.all.items[column_get(&heap->columns, COLUMN_CLASS, position)];
}

static inline uint64_t tree_range_bytes(Heap *heap, Position begin, Position end) {
  return column_get(&heap->columns, COLUMN_BYTES_BEFORE, end) -
         column_get(&heap->columns, COLUMN_BYTES_BEFORE, begin);
}

static inline uint64_t tree_shallow(Heap *heap, Position position) {
  return tree_range_bytes(heap, position, position + 1);
}

static inline uint64_t tree_retained(Heap *heap, Position position) {
  return tree_range_bytes(heap, position, tree_end(heap, position));
}

// Returns 0 for an unreachable object.
static inline uint64_t heap_retained(Heap *heap, ObjectId object) {
  Position position = heap_position(heap, object);
  return position ? tree_retained(heap, position) : 0;
}

// Walks the reachable objects that refer to one, each once. Being an instance of a class
// does not count, unless the class has no other referrer.
typedef struct ReferrerCursor {
  uint64_t at, end;
  ObjectId object;
} ReferrerCursor;

ReferrerCursor heap_referrers(Heap *heap, ObjectId target);
bool heap_next_referrer(Heap *heap, ReferrerCursor *cursor);
