// Questions about the heap of the stopped program that the VM answers: dumps, instances and, on cjvm, where
// objects were allocated.
#pragma once

#include "debugger/control/debugger.h"

typedef struct TraceFrame {
  const char *class_name, *method, *file;
  int line; // Negative if unknown.
} TraceFrame;

typedef LIST(TraceFrame) Trace;

// What one line has allocated since the mark, and still lives. The figures are estimates unless every object
// was recorded.
typedef struct Growth {
  int64_t bytes, objects;
  const char *class_name; // Of the objects that take the most bytes.
  Trace trace;            // Theirs.
  size_t own_frame;       // The innermost frame of the program's own code in it.
} Growth;

typedef LIST(Growth) Growths;

// Writes an HPROF file of the live objects, never over an existing file. On cjvm it can also tell the address
// that an object has in the dump: `address` may be NULL.
bool heap_dump(Debugger *debugger, const char *path, Value object, uint64_t *address);
// Up to `limit` instances of the class and its subclasses, and how many there are in all.
bool heap_find_instances(Debugger *debugger, Type *type, size_t limit, Values *instances, uint64_t *total);
// The trace is empty if the object was not sampled. `sample_bytes` is the mean distance between samples, 0
// for every object and -1 if sampling is off.
bool heap_allocation_trace(Debugger *debugger, Value object, Trace *trace, int64_t *sample_bytes);
bool heap_mark(Debugger *debugger, int64_t sample_bytes);
// By allocating line of the program's own code, the largest first.
bool heap_growth(Debugger *debugger, Growths *growths);
size_t trace_own_frame(const Trace *trace);
