// An analysed dump, open for questions. Everything computed comes from the database, and values of fields and
// arrays from the dump. No question can fail: a damaged database yields zeros and is remembered, so whoever
// passes answers on calls heap_check first. Not thread-safe.
#pragma once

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

typedef struct StackTrace {
  const StackFrame *frames; // The innermost first.
  uint32_t count;
} StackTrace;

typedef struct RootList {
  const Root *items;
  size_t count;
} RootList;

typedef struct Heap {
  const char *folder, *dump_path; // `dump_path` is the user's file, even if the dump was unpacked from it.
  Database database;
  HprofFile dump;
  Summary summary;
  Classes classes;
  Columns columns;
  uint32_t object_count, position_count;
  ObjectId last_found;

  // Read on first use.
  Arena arena;
  bool has_roots;
  VEC(Root) roots;
  Map roots_by_object, locals_by_thread, traces;
  Map array_indexes; // See object.c.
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

// Walks the reachable objects that refer to one, each once. Instances of a system class are not among its
// referrers.
typedef struct ReferrerCursor {
  uint64_t at, end;
  ObjectId object;
} ReferrerCursor;

ReferrerCursor heap_referrers(Heap *heap, ObjectId target);
bool heap_next_referrer(Heap *heap, ReferrerCursor *cursor);

// Walks the reachable instances of exactly one class. Stop at any time, and destroy it.
typedef struct InstanceCursor {
  uint32_t class_number;
  Numbers regions;
  size_t next_region;
  Position position;
  uint64_t end;
} InstanceCursor;

InstanceCursor heap_instances(Heap *heap, const JavaClass *class);
// Before the first instance: keeps at most so many regions, evenly spread.
void instance_cursor_thin(InstanceCursor *cursor, size_t region_count);
bool heap_next_instance(Heap *heap, InstanceCursor *cursor);
static inline void instance_cursor_destroy(InstanceCursor *cursor) { vec_destroy(&cursor->regions); }

// In the order of Snapshot.roots.
RootList heap_roots(Heap *heap);
// Returns NULL unless the object is a root. In a truncated dump, an object that starts its path may be none.
const Root *heap_root_of(Heap *heap, ObjectId object);
RootList heap_locals(Heap *heap, ObjectId thread);
// An unknown trace is empty.
StackTrace heap_trace(Heap *heap, uint32_t serial);
