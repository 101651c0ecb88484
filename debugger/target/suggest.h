// Finds the names nearest to one that was misspelled.
#pragma once

#include "common/arena.h"

enum { MAX_SUGGESTIONS = 3 };

// Zeroed apart from `wanted`, it is ready.
typedef struct Suggestions {
  const char *wanted;
  const char *best[MAX_SUGGESTIONS];
  size_t count, distance;
} Suggestions;

// The candidate must last as long as the suggestions.
void suggest_consider(Suggestions *suggestions, const char *candidate);
// Returns ". Did you mean a or b?", or "" if nothing came near.
const char *suggest_text(const Suggestions *suggestions, Arena *arena);

// Returns "a, b, c".
const char *join_texts(const char *const *texts, size_t count, Arena *arena);
