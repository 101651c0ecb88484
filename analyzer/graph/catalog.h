// What a dump's top-level records say: names, stack traces, and where the chosen snapshot's heap is.
#pragma once

#include "common/map.h"
#include "common/vec.h"
#include "heapdump/reader.h"

// A run of whole sub-records.
typedef struct Span {
  uint64_t begin, end;
} Span;

typedef VEC(Span) Spans;

typedef struct StackFrame {
  const char *class_name, *method, *file; // `file` is NULL if it is unknown.
  int32_t line;                           // See HPROF_LINE_NONE.
} StackFrame;

typedef struct Catalog {
  const HprofFile *file;
  unsigned snapshot, snapshot_count; // Counted from 1.
  Spans heap;
  bool truncated, last_span_cut_off;
  uint64_t sample_bytes; // See HPROF_SAMPLE_BYTES_PREFIX.
  // To the bodies of records.
  Map strings, classes_by_address, classes_by_serial, frames, traces;
} Catalog;

// `snapshot` is 0 for the last.
bool catalog_read(Catalog *catalog, const HprofFile *file, unsigned snapshot, Error *error);
void catalog_destroy(Catalog *catalog);

// These three return text that is safe to print, or a stand-in where the dump lacks a name.
const char *catalog_string(const Catalog *catalog, Arena *arena, uint64_t id);
const char *catalog_class_name(const Catalog *catalog, Arena *arena, uint64_t address);
StackFrame catalog_frame(const Catalog *catalog, Arena *arena, uint64_t id);
// Returns the number of frames, and where their identifiers are.
uint32_t catalog_trace(const Catalog *catalog, uint32_t serial, const uint8_t **frame_ids);
