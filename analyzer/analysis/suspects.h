// What looks like a leak. The search starts from Eclipse MAT's rules: what retains over a tenth of the heap,
// alone or with others of its class, is a suspect, and the leak is where its size stops going to one child.
// On top of that it puts together a collection that local variables have split into several dominators, looks
// inside threads and classes for the thing that they hold, and names collections rather than their tables.
#pragma once

#include "analyzer/analysis/loaders.h"
#include "analyzer/analysis/paths.h"

typedef enum SuspectKind {
  SUSPECT_OBJECT,   // One object or collection.
  SUSPECT_CHAIN,    // `members` objects of one class that refer to each other; the point is their head.
  SUSPECT_GROUP,    // `members` separate things alike; the point is in the largest.
  SUSPECT_LOADERS,  // `members` class loaders that should be gone; the point is one of them.
  SUSPECT_OFF_HEAP, // `members` direct buffers; the point is what collects them, or one of them.
} SuspectKind;

typedef struct Suspect {
  SuspectKind kind;
  Object point; // The accumulation point.
  uint64_t members;
  const JavaClass *member_class; // Of a group.
  LoaderState loader_state;
  uint64_t retained_bytes, native_bytes;
  double share; // Of the heap.
  Path path;    // To the point.
  const Owner *owner;
  Contents contents;
} Suspect;

typedef struct Suspects {
  const Suspect *items; // The largest first.
  size_t count;
} Suspects;

const Suspects *suspects_of(Analysis *analysis);
const char *suspect_kind_name(SuspectKind kind);
