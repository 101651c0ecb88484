// What changed between two dumps of a program. Addresses mean nothing across dumps, so things are matched by
// name.
#pragma once

#include "analyzer/analysis/paths.h"

typedef struct Change {
  const char *name;
  int64_t objects[2], bytes[2]; // Before and after.
  ObjectId example;             // In the later dump, for an owner.
  int64_t caused_bytes;         // Its growth with that of the fields in the objects that it holds.
} Change;

static inline int64_t change_bytes(const Change *change) { return change->bytes[1] - change->bytes[0]; }
static inline int64_t change_objects(const Change *change) { return change->objects[1] - change->objects[0]; }

// Those that changed, the most grown first.
typedef struct Changes {
  Change *items;
  size_t count;
} Changes;

typedef struct GrowthSuspect {
  const Owner *owner;
  int64_t growth_bytes;
  Path path; // In the later dump.
} GrowthSuspect;

typedef struct Growth {
  Changes classes, owners;
  const GrowthSuspect *suspects;
  size_t suspect_count;
} Growth;

Growth growth_between(Analysis *before, Analysis *after, Arena *arena);
