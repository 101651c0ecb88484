// The findings in plain words, for the terminal, the HTML report and the diagrams alike.
#pragma once

#include "analyzer/analysis/suspects.h"

// "the static field Cache.entries"
const char *owner_phrase(const Owner *owner, Arena *arena);
// "The static field Cache.entries holds 17.9 MiB, 93% of the heap"
const char *suspect_headline(const Suspect *suspect, Arena *arena);
// "It is a java.util.HashMap with 54,000 entries."
const char *suspect_explanation(Analysis *analysis, const Suspect *suspect, Arena *arena);
// Says which thread ran out of memory and where, or returns NULL.
const char *out_of_memory_sentence(Analysis *analysis, Arena *arena);
// "93%", never rounded to all or nothing.
const char *percent_text(Arena *arena, double share);
