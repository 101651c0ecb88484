// Finds things by a word of their name, so that resolving a name costs no more in a program of 100,000
// classes than in a small one. A zeroed NameIndex is empty and ready.
#pragma once

#include "common/map.h"

typedef struct IndexEntry {
  void *item;
  struct IndexEntry *next;
} IndexEntry;

typedef struct IndexList {
  IndexEntry *first, *last;
  size_t count;
} IndexList;

typedef struct NameIndex {
  TextMap lists;
} NameIndex;

void name_index_add(NameIndex *index, const char *key, void *item);
// In the order in which they were added. Never NULL.
const IndexList *name_index_get(const NameIndex *index, const char *key);
// Adds a class under its own simple name and those of the classes around it.
void name_index_add_class(NameIndex *index, const char *binary_name, void *item);
// Has all the classes that a name can mean (see name_matches), those nested in them, and perhaps others.
const IndexList *name_index_get_classes(const NameIndex *index, const char *written);
void name_index_destroy(NameIndex *index);

// Declares `entry`, each entry of a list in turn.
#define each_indexed(entry, list) for (const IndexEntry *entry = (list)->first; entry; entry = entry->next)
