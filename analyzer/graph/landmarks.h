// Shortcuts along paths from the roots, so that a question about an object millions of links down a chain
// takes a few hundred steps. Whoever climbs a long path meets a landmark within a few times OUTPOST_STEPS,
// and can go from there straight to the furthest landmark up to which nothing of interest happens.
#pragma once

#include "analyzer/graph/reach.h"
#include "analyzer/graph/snapshot.h"

// What a shortcut may pass over.
typedef enum ShortcutKind {
  OVER_ANYTHING,
  OVER_NO_OWNER,  // References for which class_may_own is false.
  OVER_ONE_CLASS, // Objects of the landmark's own class, which is no hub.
  SHORTCUT_KIND_COUNT
} ShortcutKind;

typedef struct Shortcut {
  ObjectId to;
  uint32_t steps; // 0 if there is none.
} Shortcut;

typedef struct Landmark {
  ObjectId object;
  Shortcut shortcuts[SHORTCUT_KIND_COUNT];
} Landmark;

typedef VEC(Landmark) Landmarks;

// Finds them in the order of their objects. The caller destroys the vector, even after a failure.
bool landmarks_find(Landmarks *landmarks, const Reach *reach, const Snapshot *snapshot);
