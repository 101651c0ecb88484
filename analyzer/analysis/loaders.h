// Class loaders, and which of them should have been collected.
#pragma once

#include "analyzer/analysis/contents.h"

typedef enum LoaderState {
  LOADER_LIVE,
  LOADER_GENERATED, // One of very many of its class that define a few classes each, as for scripts.
  LOADER_TWIN,      // Most of its classes are also defined by another loader.
  LOADER_STOPPED,   // It was closed, or its web application stopped.
} LoaderState;

typedef struct Loader {
  Object object;
  LoaderState state;
  bool strongly_held; // False if it is live.
  const JavaClass **classes;
  uint32_t class_count, duplicate_count;
  uint64_t instances;
  uint64_t retained_bytes; // By it and its classes together.
} Loader;

typedef struct DuplicateClass {
  const char *name;
  uint32_t copies;
  uint64_t instances;
} DuplicateClass;

typedef struct Loaders {
  const Loader *items; // The reachable ones that define a class; those that retain most come first.
  size_t count;
  const DuplicateClass *duplicates; // Those with most copies first.
  size_t duplicate_count;
} Loaders;

const Loaders *loaders_of(Analysis *analysis);
// LOADER_LIVE, with no classes, if the object is not among those.
Loader loader_at(Analysis *analysis, ObjectId object);
// Adds the loader and its classes.
void loader_add_subtrees(Heap *heap, const Loader *loader, Subtrees *subtrees);
const char *loader_state_name(LoaderState state);
