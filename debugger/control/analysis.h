// Questions about the heap that need the analyzer. Each takes a fresh dump, since calls and assignments at a
// stop change the heap too, and the dump is removed with the answer.
#pragma once

#include "analyzer/analyzer.h"
#include "debugger/control/debugger.h"

typedef struct HeapAnalysis {
  Analysis *analysis;
  uint64_t address; // In the dump, of the object asked about.
  const char *folder;
} HeapAnalysis;

// `object` has tag 0 unless the question is about one, which needs cjvm. Call heap_analysis_close either way.
bool heap_analysis_open(HeapAnalysis *heap, Debugger *debugger, Value object);
void heap_analysis_close(HeapAnalysis *heap);
