// The first half of the search for suspects: finding where in the dominator tree memory piles up. The
// candidates may overlap, repeat each other, or be harmless.
#pragma once

#include "analyzer/analysis/suspects.h"

enum { SUSPECT_PERCENT = 10 };

typedef struct Candidate {
  SuspectKind kind;
  ObjectId point;
  uint64_t members;
  const JavaClass *member_class;
  Subtrees subtrees; // Not settled.
} Candidate;

typedef VEC(Candidate) Candidates;

// The caller destroys the vector, and each candidate's subtrees.
Candidates candidates_find(Analysis *analysis);
