// The elements of arrays and of the JDK's collections, read from their fields without running any code.
// Subclasses of those collections work too. The cost follows the number of elements asked for, plus those
// skipped where the structure has no index.
#pragma once

#include "debugger/target/objects.h"

typedef enum ContentsKind { CONTENTS_LIST, CONTENTS_SET, CONTENTS_MAP } ContentsKind;

typedef struct Contents {
  ContentsKind kind;
  int64_t size;    // Of the whole collection, or -1 if only a walk over all of it could tell.
  ValueList items; // For a map, keys and values alternate.
  bool more;       // Whether elements follow those that were read.
} Contents;

// Reads up to `limit` elements, in the order of iteration, after skipping `first`. Returns false if the
// object is no array or known collection.
bool contents_read(Target *target, Value object, size_t first, size_t limit, Contents *contents);

static inline size_t contents_count(const Contents *contents) {
  return contents->kind == CONTENTS_MAP ? contents->items.count / 2 : contents->items.count;
}
