// The threads of a dump and their stacks.
#pragma once

#include "analyzer/analysis/analysis.h"

typedef struct JavaThread {
  Object object;
  const char *name, *state; // `state` is NULL if unknown.
  bool daemon;
  uint32_t trace_serial;
  uint64_t retained_bytes;
} JavaThread;

typedef struct Threads {
  const JavaThread *items; // The one that ran out of memory comes first, and then those that retain most.
  size_t count;
  const JavaThread *out_of_memory; // The one that was throwing an OutOfMemoryError, or NULL.
} Threads;

const Threads *threads_of(Analysis *analysis);
// Safe to print.
const char *thread_name(Heap *heap, const Object *thread, Arena *arena);
StackTrace thread_stack(Heap *heap, ObjectId thread);

// Cache.load(Cache.java:31)
const char *frame_text(Arena *arena, const StackFrame *frame);
// The same for the innermost frame of the user's own code. The trace must not be empty.
const char *own_frame_text(Arena *arena, StackTrace trace);
