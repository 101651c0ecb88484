// A snapshot of a heap on its way from a dump to a graph. That takes three passes over the dump, each on all
// processors, and nothing of it is copied in between:
//   survey.c  checks every record, numbers the objects, and reads classes and roots;
//   objects.c finds each object's class, size and number of references, and then the references themselves.
#pragma once

#include "analyzer/graph/layout.h"
#include "analyzer/graph/progress.h"
#include "analyzer/graph/stamps.h"

// The boot loader has no object in the JVM. It gets one here, at address 0.
enum { BOOT_LOADER = 0 };

typedef struct Root {
  HprofSubTag kind;
  ObjectId object;
  ObjectId thread; // For a local: the thread's object, from which it is an edge. Else NO_OBJECT.
  uint32_t thread_serial;
  uint32_t number; // A local's depth in the stack, or the serial of a thread's trace.
  uint64_t address;
} Root;

typedef struct Snapshot {
  const HprofFile *file;
  Scratch *scratch;
  Progress *progress;
  Catalog catalog;

  // From the survey.
  Spans spans; // Checked, and short enough to share out evenly.
  AddressIndex index;
  Classes classes;
  uint64_t *class_offsets; // Of each class's record, by number.
  Layout layout;
  VEC(Root) roots; // Those that are not locals, and then each thread's locals from its outermost frame on.
  bool has_duplicates, has_traces;

  // By object.
  uint64_t *offsets; // Of its record.
  Stamps stamps;
  uint32_t *trace_serials; // NULL unless objects have allocation traces.
  Graph graph;
} Snapshot;

// `number` counts from 1, or is 0 for the last snapshot in the file. Destroy the snapshot even after a
// failure.
bool snapshot_survey(Snapshot *snapshot, const HprofFile *file, unsigned number, Scratch *scratch,
                     Progress *progress, Error *error);
bool snapshot_read_objects(Snapshot *snapshot, Error *error);
// Leaves the large arrays to their scratch.
void snapshot_destroy(Snapshot *snapshot);

// Calls `visit` for runs of spans that make a few megabytes together, on up to `width` threads.
typedef void SpanVisitor(void *context, const Span *spans, size_t count);
void snapshot_each_span(Snapshot *snapshot, const Spans *spans, unsigned width, SpanVisitor *visit,
                        void *context);
