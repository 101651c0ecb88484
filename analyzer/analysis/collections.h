// The JDK's collections, seen as their users see them: a size and elements, rather than tables and nodes.
#pragma once

#include "analyzer/analysis/analysis.h"

typedef struct Collection {
  const struct Shape *shape;
  Object core; // The collection itself, or the one that it wraps.
  bool is_map, keys_only;
} Collection;

bool class_is_collection(Analysis *analysis, const JavaClass *class);
// Whether it only passes calls on to another, as a HashSet does to its HashMap.
bool class_is_wrapper(Analysis *analysis, const JavaClass *class);

// Returns false if the object is not a collection of a known kind. An array of references is one.
bool collection_open(Analysis *analysis, const Object *object, Collection *collection);
int64_t collection_size(Analysis *analysis, const Collection *collection);
// The array that the collection stores its contents in, if it has one.
Object collection_storage(Analysis *analysis, const Collection *collection);

// Gets addresses, 0 for null; `key` is 0 unless it is a map's. Returns whether to go on.
typedef bool ElementVisitor(void *context, uint64_t key, uint64_t value);
void collection_each(Analysis *analysis, const Collection *collection, ElementVisitor *visit, void *context);

// For a new database: counts the long queues that do not know their own size.
void collections_save_sizes(Analysis *analysis);
