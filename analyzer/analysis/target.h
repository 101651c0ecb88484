// What a user names on the command line: an object, or classes.
#pragma once

#include "analyzer/analysis/suspects.h"

typedef struct Target {
  ObjectId object;       // Or NO_OBJECT, if it names classes.
  size_t suspect_number; // From 1, if it names the object that way.
  const JavaClass **classes;
  size_t class_count;
} Target;

// `text` is an address, suspect-N, a static field such as Cache.entries, or a pattern for classes.
bool target_resolve(Analysis *analysis, const char *text, Target *target, Arena *arena, Error *error);
// Returns NULL unless the target was named as a suspect. The first call takes as long as finding them all.
const Suspect *target_suspect(Analysis *analysis, const Target *target);
// Turns a single class into its object, and fails if there are several.
bool target_as_object(Target *target, Error *error);
// Fails if the object is unreachable.
bool target_position(Heap *heap, const Target *target, Position *position, Error *error);

// A pattern is a class's name, with or without its package, in which * matches anything.
bool class_name_matches(const char *name, const char *pattern);
