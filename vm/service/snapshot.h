// Turns the stopped VM into HPROF records. It takes no lock that a stopped thread could hold, so a forked
// child may do it. snapshot.c has the classes and objects, and snapshot_stacks.c the threads, roots and
// allocation traces.
#pragma once

#include "common/map.h"
#include "common/vec.h"
#include "heapdump/writer.h"
#include "vm/runtime/object.h"

typedef struct DumpedField {
  uint32_t offset;
  uint8_t size_bytes; // In the object.
  bool is_reference;
} DumpedField;

typedef struct DumpedClass {
  const Class *cls;
  uint64_t id;
  uint32_t serial;
  uint32_t field_count, field_bytes; // Of an instance, inherited fields included.
  DumpedField *fields;
} DumpedClass;

typedef struct TracedObject {
  const Object *object;
  uint32_t trace_serial;
} TracedObject;

// It starts zeroed.
typedef struct Snapshot {
  // The caller sets these.
  HprofWriter *writer;
  bool marked_only;            // heap_mark_snapshot has run.
  const Thread *out_of_memory; // Or NULL.

  VEC(const Class *) candidates;
  const Method *error_constructor; // OutOfMemoryError's, if a thread ran out.
  Map classes;                     // DumpedClass by Class.
  uint32_t last_class_serial, last_trace_serial;
  uint64_t last_frame_id;
  Map symbols;              // Those already written.
  VEC(TracedObject) traced; // In address order.
  size_t next_traced;
  const DumpedClass *last_class;
  Arena arena;
} Snapshot;

// Before any fork.
void snapshot_list_classes(Snapshot *snapshot);
// Writes all but the file's header and end.
void snapshot_write(Snapshot *snapshot);
void snapshot_destroy(Snapshot *snapshot);

// Writes the symbol unless it has been, and returns its identifier. NULL stands for the empty one.
uint64_t snapshot_symbol(Snapshot *snapshot, const Symbol *symbol);
void snapshot_write_thread_stacks(Snapshot *snapshot);
// Fills `traced`.
void snapshot_write_allocation_traces(Snapshot *snapshot);
void snapshot_write_roots(Snapshot *snapshot);
